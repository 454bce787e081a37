"""What `predict` would have said each week, scored."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stopout.activity.days import day_date, day_number, parse_day
from stopout.activity.source import open_activity
from stopout.errors import StopoutError
from stopout.evaluation.fairness import Fairness, compare_groups
from stopout.evaluation.groups import find_column, groups_of
from stopout.evaluation.metrics import measure, scored_rows
from stopout.evaluation.replay import replay
from stopout.forecast.shortlist import check_top
from stopout.inputs import input_files
from stopout.keywords import options_from
from stopout.outputs import Table, earlier_table, replacing, write_csv
from stopout.progress import Progress, silent
from stopout.report.backtest import write_backtest_report
from stopout.tables import stack

if TYPE_CHECKING:
    import pandas as pd

STARTER_KNOWS_OULAD = "The starter model learned from OULAD, so this is no fair test: add --no-starter."


@dataclass(frozen=True)
class Backtest:
    predictions: Table
    """The columns of predictions.csv."""
    metrics: Table
    """The columns of metrics.csv."""
    fairness: list[Fairness]
    notes: list[str]

    def to_pandas(self) -> "pd.DataFrame":
        """The metrics."""
        import pandas as pd

        return pd.DataFrame(self.metrics)


def backtest(
    log: Any,
    *,
    as_of: date | str | None = None,
    out: Path | str | None = None,
    weeks: int | None = None,
    top: int | None = None,
    fairness: str | Sequence[str] = (),
    starter: bool = True,
    progress: Progress = silent,
    **options: Any,
) -> Backtest:
    """Replay `predict` every seven days back from `as_of`, and score each list against the week that followed.

    `weeks` keeps to that many of the latest. `fairness` names columns of the roster whose groups are compared. The
    other arguments are those of `predict`.
    """
    settings = options_from(options, backtest)
    check_top(top)
    if weeks is not None and weeks < 1:
        raise StopoutError(f"--weeks must be at least 1, not {weeks}.")
    day = None if as_of is None else parse_day(as_of, "--as-of")
    with open_activity(log, settings, day, progress) as source:
        wanted = [fairness] if isinstance(fairness, str) else fairness
        columns = dict.fromkeys(find_column(source.log, name) for name in wanted)
        last_day = source.last_complete_day() if day is None else day_number(day)
        replayed = replay(source, last_day, weeks=weeks, top=top, starter=starter, progress=progress)
        notes = source.reading_notes(last_day)

    progress("Scoring the lists", None)
    metrics, compared = measure(replayed, top), []
    for roster, column in columns:
        groups = groups_of(replayed.learners, roster, column, day_date(last_day))
        compared.append(compare_groups(scored_rows(replayed, "active"), groups, column))
    warnings = [STARTER_KNOWS_OULAD] if starter and "oulad" in source.log.formats else []
    if out is not None:
        progress("Writing the results", None)
        stale = earlier_table(Path(out, "fairness.csv"), "column", "group", "learners")
        with replacing(Path(out), input_files(log, source.log, settings), stale) as folder:
            write_csv(folder / "predictions.csv", replayed.predictions)
            write_csv(folder / "metrics.csv", metrics)
            if compared:
                write_csv(folder / "fairness.csv", stack([each.table for each in compared]))
            write_backtest_report(folder / "backtest.html", replayed, metrics, compared, warnings, notes)
    return Backtest(replayed.predictions, metrics, compared, notes + warnings)
