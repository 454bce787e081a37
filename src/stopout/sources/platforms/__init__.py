"""One module for each format. To add one, write its `NAME`, `match` and `plan` (`export.Platform`), and list it."""

from stopout.sources.export import Platform
from stopout.sources.platforms import (
    caliper,
    caliper_table,
    canvas_activity,
    canvas_logs,
    futurelearn,
    kdd,
    moodle_legacy,
    moodle_report,
    moodle_table,
    openedx,
    oulad,
    table,
    xapi,
    xuetangx,
)

PLATFORMS: tuple[Platform, ...] = (
    *(kdd, oulad, xuetangx, moodle_table, moodle_report, moodle_legacy, canvas_logs, canvas_activity),
    *(openedx, xapi, caliper, caliper_table, futurelearn, table),
)
"""In the order in which they are tried. `table` takes whatever is left that has a learner and a time."""
