"""A whole run, from the labelled weeks of a log to its results."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from stopout.core.errors import StopoutError
from stopout.core.progress import Progress
from stopout.core.results import Result
from stopout.core.words import counted
from stopout.paper.algorithms import Algorithm
from stopout.paper.cells import Cell, cut_cells, labels
from stopout.paper.claims import DT_ELM, Claims, check_claims
from stopout.paper.courses import choose_courses
from stopout.paper.labelled import Labelled
from stopout.paper.notes import notes_on
from stopout.paper.protocol import FEWEST_OF_A_CLASS, can_be_scored
from stopout.paper.results import Results
from stopout.paper.running import run_trials


@dataclass(frozen=True, repr=False)
class Study(Result):
    """The result of `experiment`: every trial's scores, and the paper's claims judged by them."""

    results: Results
    cells: list[Cell]
    """All of them, even those too small to score."""
    notes: list[str]

    @cached_property
    def claims(self) -> Claims:
        """The paper's claims, beside what this run measured."""
        return check_claims(self.results)

    def headline(self) -> str:
        """How many algorithms, courses, weeks and seeds were run."""
        distinct = self.results.table.rename(columns={"course_id": "course"}).nunique()
        return ", ".join(counted(distinct[noun], noun) for noun in ("algorithm", "course", "week", "seed"))

    def to_pandas(self) -> pd.DataFrame:
        """The rows of results.csv."""
        return self.results.table.copy()


def run_study(
    labelled: Labelled,
    algorithms: Sequence[Algorithm],
    courses: Sequence[str],
    weeks: int,
    seeds: int,
    threads: int | None,
    progress: Progress,
) -> Study:
    """Choose the courses, cut them into cells, and run every trial."""
    activity = labelled.snapshot.activity
    groups = choose_courses(dict(zip(activity.courses, np.bincount(activity.learners.course), strict=True)), courses)
    cells = list(cut_cells(labelled, groups, weeks))
    chosen = np.isin(activity.courses, list(groups))[activity.learners.course[labelled.weeks.learner]]
    last_week = int(labelled.weeks.week[chosen & ~np.isnan(labels(labelled))].max(initial=0))
    scored = list(filter(can_be_scored, cells))
    if not last_week:
        raise StopoutError(
            "No week of these courses has a known outcome: the log must cover a week and all of the next."
        )
    if not scored:
        raise StopoutError(
            f"No course has a week up to week {weeks} after which at least {FEWEST_OF_A_CLASS} learners stayed and "
            f"{FEWEST_OF_A_CLASS} were absent, so there is nothing to train and test on."
            + (f" Try `weeks` {last_week}." if last_week > weeks else "")
        )
    trials = run_trials(algorithms, scored, seeds, threads, progress)
    shares = [trial.importances for trial in trials if trial.row["algorithm"] in DT_ELM]
    importances = pd.DataFrame(shares, columns=cells[0].feature_names, dtype=float).mean()
    results = Results(pd.DataFrame([trial.row for trial in trials]), importances.sort_values(ascending=False))
    return Study(results, cells, list(notes_on(cells, groups, last_week - weeks)))
