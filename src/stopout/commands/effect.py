"""Whether contact helped, from the lists of a home that held some learners back."""

from dataclasses import dataclass, fields
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from stopout.core.days import day_number
from stopout.core.options import Options
from stopout.core.progress import Progress, silent
from stopout.core.results import Result
from stopout.core.tables import Table, as_frame
from stopout.engine.csv_tables import write_csv
from stopout.engine.outputs import replacing
from stopout.evaluation.effect import DRAWS, Comparison, Trial, judge_trial
from stopout.evaluation.effect_outcomes import FOLLOW_UP_DAYS, follow_up
from stopout.report import effect_summary as summary
from stopout.report.effect import effect_page
from stopout.store.home import open_home
from stopout.store.kept_history import open_kept_history
from stopout.store.kept_log import KeptLog
from stopout.store.models import Assignment, Contact

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Effect(Result):
    """How those who were put forward fared beside those who were held back."""

    trial: Trial

    @property
    def table(self) -> Table:
        """The columns of effect.csv."""
        rows = self.trial.comparisons
        table = {field.name: np.array([getattr(row, field.name) for row in rows]) for field in fields(Comparison)}
        return {name: cells.round(4) + 0 if cells.dtype == float else cells for name, cells in table.items()}

    @property
    def notes(self) -> list[str]:
        """Each outcome in words, what a clear answer needs, and who is counted."""
        findings = (summary.in_counts(each) for each in self.trial.comparisons if each.weeks)
        return list(filter(None, [*findings, summary.next_step(self.trial), *summary.notes(self.trial)]))

    def headline(self) -> str:
        return summary.verdict(self.trial)

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each outcome."""
        return as_frame(self.table)

    def page(self) -> str:
        """The text of effect.html."""
        return effect_page(self.trial)


def effect(*, home: Path | str | None = None, out: Path | str | None = None, progress: Progress = silent) -> Effect:
    """Compare the learners whom `run` put forward with those whom it held back by chance.

    Where nobody was held back, no difference is given. With `out`, effect.csv and effect.html are written there.
    """
    with open_home(home, create=False) as opened, opened.alone():
        draws, contacted = _draws()
        outcomes = {"returned": np.zeros(0)}
        if len(contacted):
            with open_kept_history(KeptLog(opened), Options(), None, progress, load_all=True) as history:
                outcomes = follow_up(history, draws, day_number(date.today()))
    result = Effect(judge_trial(draws, outcomes, contacted))
    if out is not None:
        with replacing(Path(out)) as folder:
            write_csv(folder / "effect.csv", result.table)
            (folder / "effect.html").write_text(result.page(), encoding="utf-8")
    return result


def _draws() -> tuple[Table, np.ndarray]:
    """The home's `DRAWS`, and whether each learner was contacted before their two weeks were over."""
    drawn = Assignment.objects.filter(share__gt=0).order_by("pk")
    columns = ("learner", "day", "learner__course_id", "learner__learner_id", "share", "held_back")
    rows = [(learner, day_number(day), *rest) for learner, day, *rest in drawn.values_list(*columns)]
    contacts = {(learner, day_number(day)) for learner, day in Contact.objects.values_list("learner", "date")}
    contacted = [any((learner, day + days) in contacts for days in range(FOLLOW_UP_DAYS)) for learner, day, *_ in rows]
    draws = {name: np.array([row[place] for row in rows], kind) for place, (name, kind) in enumerate(DRAWS.items(), 1)}
    return draws, np.array(contacted, bool)
