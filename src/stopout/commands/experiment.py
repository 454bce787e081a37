"""The paper's experiments, on any log."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from stopout.core.errors import StopoutError
from stopout.core.keywords import options_from
from stopout.core.progress import Progress, silent
from stopout.engine.outputs import replacing
from stopout.paper.algorithms import choose_algorithms
from stopout.paper.labelled import labelled_weeks
from stopout.paper.report import write_study
from stopout.paper.study import Study, run_study
from stopout.sources.event_source import is_frame
from stopout.sources.inputs import input_files


def experiment(
    log: Any,
    *,
    out: Path | str | None = None,
    algorithms: Sequence[str] | str | None = None,
    courses: Any = None,
    weeks: int = 5,
    seeds: int = 5,
    progress: Progress = silent,
    **options: Any,
) -> Study:
    """Tune and score each algorithm on each course and week, once for each seed.

    `courses` is course ids, or a number of courses to take from the smallest and the largest (default: 10), or the
    file or frame of course dates that other commands take, or a list of these. With `out`, results.csv, report.html
    and claims.md are written to that folder. Other keywords are the fields of `Options`.
    """
    for option, value in (("`weeks`", weeks), ("`seeds`", seeds)):
        if value < 1:
            raise StopoutError(f"{option} must be at least 1, not {value}.")
    dates = [value for value in _listed(courses) if _is_table(value)]
    if len(dates) > 1:
        raise StopoutError("`courses` names more than one file: put the dates of all courses in one.")
    wanted = [str(value) for value in _listed(courses) if not _is_table(value)]
    settings = options_from(options | {"courses": next(iter(dates), None)}, experiment)
    chosen = choose_algorithms(_listed(algorithms))
    labelled = labelled_weeks(log, settings, progress=progress)
    if out is None:
        return run_study(labelled, chosen, wanted, weeks, seeds, settings.threads, progress)
    # The folder is opened first, so that a run of many minutes cannot end with nowhere to write.
    with replacing(Path(out), input_files(log, labelled.log, settings)) as folder:
        study = run_study(labelled, chosen, wanted, weeks, seeds, settings.threads, progress)
        progress("Writing the results", None)
        write_study(folder, study)
    return study


def _listed(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, list | tuple | set) else [value]


def _is_table(value: Any) -> bool:
    # Path.is_file raises an error where a list of ids is too long to be a file's name.
    return isinstance(value, Path) or is_frame(value) or os.path.isfile(str(value))  # noqa: PTH113
