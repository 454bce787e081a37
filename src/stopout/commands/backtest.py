"""What `predict` would have said each week, scored."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stopout.activity.history import open_history
from stopout.core.days import day_date, day_number, parse_day
from stopout.core.errors import StopoutError
from stopout.core.keywords import options_from
from stopout.core.progress import Progress, silent
from stopout.core.tables import Table, stack
from stopout.engine.csv_tables import earlier_table, write_csv
from stopout.engine.outputs import replacing
from stopout.evaluation.fairness import Fairness, compare_groups
from stopout.evaluation.groups import find_column, groups_of
from stopout.evaluation.metrics import measure, scored_rows
from stopout.evaluation.replay import replay
from stopout.outreach.shortlist import check_top
from stopout.report.backtest import write_backtest_report
from stopout.sources.inputs import input_files

if TYPE_CHECKING:
    import pandas as pd

STARTER_KNOWS_OULAD = "The starter model learned from OULAD, so this is no fair test: add `starter=False`."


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
        raise StopoutError(f"`weeks` must be at least 1, not {weeks}.")
    day = None if as_of is None else parse_day(as_of, "`as_of`")
    with open_history(log, settings, day, progress) as history:
        wanted = [fairness] if isinstance(fairness, str) else fairness
        columns = dict.fromkeys(find_column(history.log, name) for name in wanted)
        last_day = history.last_complete_day() if day is None else day_number(day)
        replayed = replay(history, last_day, weeks=weeks, top=top, starter=starter, progress=progress)
        notes = history.reading_notes(last_day)

    progress("Scoring the lists", None)
    metrics, compared = measure(replayed, top), []
    for roster, column in columns:
        groups = groups_of(replayed.learners, roster, column, day_date(last_day))
        compared.append(compare_groups(scored_rows(replayed, "active"), groups, column))
    warnings = [STARTER_KNOWS_OULAD] if starter and "oulad" in history.log.formats else []
    if out is not None:
        progress("Writing the results", None)
        stale = earlier_table(Path(out, "fairness.csv"), "column", "group", "learners")
        with replacing(Path(out), input_files(log, history.log, settings), stale) as folder:
            write_csv(folder / "predictions.csv", replayed.predictions)
            write_csv(folder / "metrics.csv", metrics)
            if compared:
                write_csv(folder / "fairness.csv", stack([each.table for each in compared]))
            write_backtest_report(folder / "backtest.html", replayed, metrics, compared, warnings, notes)
    return Backtest(replayed.predictions, metrics, compared, notes + warnings)
