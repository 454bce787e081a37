from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from stopout.cli.terminal import Logs, print_table, progress_bar, with_flags
from stopout.core.options import Options
from stopout.core.words import printable

Several = Annotated[list[str] | None, Parameter(negative=(), consume_multiple=1)]


@dataclass(frozen=True, kw_only=True)
class ExperimentOptions(Options):
    courses: Several = None  # type: ignore[assignment]
    """Course ids, or how many to take from the smallest and largest (default: 10). A file is a table of their dates."""


DEFAULTS = ExperimentOptions()


def experiment(
    log: Logs,
    /,
    *,
    out: Path = Path("stopout-experiment"),
    algorithms: Several = None,
    weeks: int = 5,
    seeds: int = 5,
    options: Annotated[ExperimentOptions, Parameter(name="*", group="Reading and resources", negative=())] = DEFAULTS,
) -> None:
    """Run the experiments of the DT-ELM paper, and report which of its claims hold.

    Parameters
    ----------
    out
        The folder for results.csv, report.html and claims.md.
    algorithms
        Some of lr, svm, tree, bp, entropy-net, lstm, ga-elm, elm, dt-elm, without-fe, without-ic, dt-elm-plus,
        lightgbm and days-absent (default: all).
    weeks
        The last week of each course to score.
    seeds
        How many times to split the learners anew.
    """
    from stopout.commands.experiment import experiment

    with progress_bar() as progress:
        study = experiment(
            log, out=out, algorithms=algorithms, weeks=weeks, seeds=seeds, progress=progress, **vars(options)
        )
    for note in study.notes:
        print(with_flags(note))
    results = study.results
    columns = ("accuracy", "auc", "f1", "active_auc")
    rows = [(name, *(results.mean([name], column).points() for column in columns)) for name in results.algorithms]
    header = ("Algorithm", "Accuracy", "AUC", "F1", "Active AUC")
    print_table("Mean scores of all started learners, with 95% intervals", header, rows)
    print(f"Wrote {len(results.table):,} results. The paper's claims are judged in {printable(out / 'report.html')}")
