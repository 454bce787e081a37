"""One module for each format. To add one, write its `NAME`, `match` and `plan` (see `reading.Platform`) and list it."""

from stopout.readers.platforms import kdd, oulad, table
from stopout.readers.reading import Platform

PLATFORMS: tuple[Platform, ...] = (kdd, oulad, table)
"""In the order in which they are tried. `table` takes whatever is left that has a learner and a time."""
