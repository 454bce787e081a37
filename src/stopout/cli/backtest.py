from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from stopout.cli.terminal import DEFAULTS, Logs, Shared, print_table, printable, progress_bar, with_flags


def backtest(
    log: Logs,
    /,
    *,
    as_of: str | None = None,
    out: Path = Path("stopout-backtest"),
    weeks: int | None = None,
    top: int | None = None,
    fairness: Annotated[list[str] | None, Parameter(negative=())] = None,
    starter: bool = True,
    options: Shared = DEFAULTS,
) -> None:
    """Score what predict would have said each week.

    Parameters
    ----------
    as_of
        The last day to use. Weeks are counted back from it (default: the log's last complete day).
    out
        The folder for predictions.csv, metrics.csv and backtest.html.
    weeks
        Replay only this many of the latest weeks (default: all).
    top
        How many are put forward in each course, as in predict.
    fairness
        Compare the groups in this column of the roster. Repeat for more.
    starter
        Lean on the built-in starter model while the log has few outcomes of its own.
    """
    from stopout.commands.backtest import backtest
    from stopout.report.backtest_summary import fairness_verdict, overall, verdict

    with progress_bar() as progress:
        result = backtest(
            log,
            as_of=as_of,
            out=out,
            weeks=weeks,
            top=top,
            fairness=fairness or (),
            starter=starter,
            progress=progress,
            **vars(options),
        )
    for note in result.notes:
        print(with_flags(note))
    rows = [(row["label"], row["model"], row["rule"]) for row in overall(result.metrics, "active")]
    print_table("Among active learners, with 95% intervals", ("Measure", "stopout", "Days-absent rule"), rows)
    print(verdict(result.metrics))
    for each in result.fairness:
        print(printable(f"By {each.column}: {fairness_verdict(each)}"))
    print(f"Wrote predictions.csv and metrics.csv to {printable(out)}")
    print(f"Open {printable(out / 'backtest.html')} in a browser.")
