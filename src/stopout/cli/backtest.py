from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from stopout.cli.terminal import DEFAULTS, Logs, Shared, print_table, progress_bar, with_flags
from stopout.core.words import printable

if TYPE_CHECKING:
    from stopout.commands.backtest import Backtest


def backtest(
    log: Logs,
    /,
    *,
    as_of: str | None = None,
    out: Path = Path("stopout-backtest"),
    weeks: int | None = None,
    top: int | None = None,
    target: str = "dropout",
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
        The folder for backtest.html and its tables.
    weeks
        Replay only this many of the latest weeks (default: all).
    top
        How many are put forward in each course, as in predict.
    target
        Put forward by the risk of dropout, or of absence in the next week, as in predict.
    fairness
        Compare the groups in this column of the roster. Repeat for more.
    starter
        Lean on the built-in starter model while the log has few outcomes of its own.
    """
    from stopout.commands.backtest import backtest

    with progress_bar() as progress:
        result = backtest(
            log,
            as_of=as_of,
            out=out,
            weeks=weeks,
            top=top,
            target=target,
            fairness=fairness or (),
            starter=starter,
            progress=progress,
            **vars(options),
        )
    for note in result.notes:
        print(with_flags(note))
    _print_figures(result)
    print(f"Wrote the tables to {printable(out)}")
    print(f"Open {printable(out / 'backtest.html')} in a browser.")


def _print_figures(result: "Backtest") -> None:
    from stopout.report import absence_summary as absence
    from stopout.report import backtest_summary as summary
    from stopout.report import dropout_summary as dropout
    from stopout.report import fairness_summary

    dropouts, absences, by_dropout = result.dropouts, result.absences, result.by_dropout
    print()
    _say(summary.replayed_what(result.predictions), with_flags(result.options))
    print()
    _say(dropout.meaning(dropouts), dropout.answer(dropouts))
    _print_rows("Who dropped out, at the same number of contacts", dropout.rows(dropouts))
    _say(dropout.verdict(dropouts), dropout.repeats(dropouts), summary.weakest(dropouts.tallies))
    print()
    _say(absence.answer(absences, by_dropout))
    _print_rows("Next week's absence among active learners", absence.rows(result.metrics, absences, by_dropout))
    _say(absence.verdict(absences, by_dropout), summary.weakest(absences))
    for question, compared in (("Dropping out", result.dropout_fairness), ("Absence", result.fairness)):
        _say(*(f"{question}, by {each.column}: {fairness_summary.verdict(each)}" for each in compared))


def _say(*paragraphs: str) -> None:
    for paragraph in filter(None, paragraphs):
        print(printable(paragraph))


def _print_rows(title: str, rows: list[dict]) -> None:
    if rows:
        cells = [(row["label"], row["model"], row["rule"], row["meaning"]) for row in rows]
        print_table(f"{title} (95% intervals in brackets)", ("", "stopout", "Days-absent rule", "Meaning"), cells)
