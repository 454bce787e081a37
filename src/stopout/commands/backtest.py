"""What `predict` would have said each week, scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stopout.activity.history import open_history
from stopout.core.days import day_date, day_number, parse_day
from stopout.core.errors import StopoutError
from stopout.core.keywords import options_from
from stopout.core.options import Options
from stopout.core.progress import Progress, silent
from stopout.core.results import Result
from stopout.core.tables import as_frame, stack, take
from stopout.core.words import counted
from stopout.engine.csv_tables import earlier_table, write_csv
from stopout.engine.outputs import replacing
from stopout.engine.workspace import Limits
from stopout.evaluation.comparison import compare_models
from stopout.evaluation.dropouts import dropout_rows, find_dropouts
from stopout.evaluation.fairness import compare_groups
from stopout.evaluation.findings import Findings
from stopout.evaluation.groups import find_column, groups_of
from stopout.evaluation.metrics import measure, scored_rows
from stopout.evaluation.replay import replay
from stopout.evaluation.tallies import tally
from stopout.feature_groups.group import FeatureGroup
from stopout.models.risk_model import ClassifierModel
from stopout.outreach.recipe import Recipe
from stopout.report.backtest import write_backtest_report
from stopout.sources.inputs import input_files
from stopout.targets.dropout import find_target
from stopout.targets.target import Target

if TYPE_CHECKING:
    import pandas as pd

STARTER_KNOWS_OULAD = (
    "The starter learned from OULAD's modules AAA, BBB, DDD and FFF, so for those this is no fair test: "
    "add `starter=False`."
)
NOTHING_TO_COMPARE = (
    "No model is compared, since it is too early to say who dropped out. "
    "Replay more `weeks`, or set `target` to absence."
)
FIRST_COLUMNS = {
    "dropouts.csv": ("list", "dropout_means"),
    **dict.fromkeys(("fairness.csv", "dropout_fairness.csv"), ("column", "group", "learners")),
}
"""The tables that not every backtest writes. An earlier one is known by these, and removed."""


@dataclass(frozen=True, repr=False)
class Backtest(Findings, Result):
    """How the lists of past weeks turned out."""

    def headline(self) -> str:
        auc = take(self.comparison, self.comparison["metric"] == "auc")
        figures = ", ".join(f"{name} {value:.3f}" for name, value in zip(auc["name"], auc["value"], strict=True))
        weeks = counted(len(set(self.predictions["as_of"].tolist())), "week")
        return f"{weeks}; AUC of {figures}" if figures else f"{weeks}; too early to say who dropped out"

    def to_pandas(self) -> "pd.DataFrame":
        """The metrics."""
        return as_frame(self.metrics)


def backtest(
    log: Any,
    *,
    as_of: date | str | None = None,
    out: Path | str | None = None,
    weeks: int | None = None,
    top: int | None = None,
    fairness: str | Sequence[str] = (),
    starter: bool = True,
    target: Target | str = "dropout",
    models: Mapping[str, Any] | None = None,
    feature_groups: Sequence[FeatureGroup] = (),
    progress: Progress = silent,
    **options: Any,
) -> Backtest:
    """Replay `predict` every seven days back from `as_of`, and score each list against what followed.

    `weeks` keeps to that many of the latest. `fairness` names columns of the roster whose groups are compared.
    `models` are scikit-learn classifiers or risk models, by name, to score beside ours. They also get the features of
    `feature_groups`, as does a second copy of our model. The other arguments are those of `predict`.
    """
    settings = options_from(options, backtest)
    recipe = Recipe(top, starter, target=find_target(target), extra_groups=feature_groups)
    rivals = {name: each if hasattr(each, "scores") else ClassifierModel(each) for name, each in (models or {}).items()}
    recipe = replace(recipe, rivals=({"stopout with extra features": recipe.model} if feature_groups else {}) | rivals)
    if weeks is not None and weeks < 1:
        raise StopoutError(f"`weeks` must be at least 1, not {weeks}.")
    day = None if as_of is None else parse_day(as_of, "`as_of`")
    with open_history(log, settings, day, progress) as history:
        wanted = [fairness] if isinstance(fairness, str) else fairness
        columns = dict.fromkeys(find_column(history.log, name) for name in wanted)
        last_day = history.last_complete_day() if day is None else day_number(day)
        replayed = replay(history, last_day, recipe, weeks, Limits.of(settings).memory, progress)
        notes, read = history.reading_notes(last_day), history.log
    del history  # the measures need the memory that its activity takes

    progress("Scoring the lists", None)
    metrics, dropouts = measure(replayed, top), find_dropouts(replayed)
    for_absence, for_dropout = [], []
    for roster, column in columns:
        groups = groups_of(replayed.learners, roster, column, day_date(last_day))
        for_absence.append(compare_groups(scored_rows(replayed, "active"), groups, column))
        for_dropout.append(compare_groups(dropout_rows(replayed), groups, column))
    warnings = [STARTER_KNOWS_OULAD] if starter and "oulad" in read.formats else []
    comparison = compare_models(replayed, recipe.rivals)
    uncompared = [NOTHING_TO_COMPARE] if recipe.rivals and not len(comparison["name"]) else []
    result = Backtest(
        predictions=replayed.predictions,
        metrics=metrics,
        comparison=comparison,
        fairness=for_absence,
        notes=notes + warnings + uncompared,
        dropouts=dropouts,
        dropout_fairness=for_dropout,
        absences=tally(scored_rows(replayed, "active")),
        by_dropout=replayed.by_dropout,
        options=_options_in_words(replayed.by_dropout, top, starter, weeks, day, settings),
    )
    if out is not None:
        progress("Writing the results", None)
        tables = {"predictions.csv": replayed.predictions, "metrics.csv": metrics, "dropouts.csv": dropouts.counts}
        if columns:
            tables["fairness.csv"] = stack([each.table for each in for_absence])
            tables["dropout_fairness.csv"] = stack([each.table for each in for_dropout])
        stale = [path for name, first in FIRST_COLUMNS.items() for path in earlier_table(Path(out, name), *first)]
        with replacing(Path(out), input_files(log, read, settings), stale) as folder:
            for name, table in tables.items():
                if table:
                    write_csv(folder / name, table)
            write_backtest_report(folder / "backtest.html", replayed, result, warnings, notes)
    return result


def _options_in_words(
    by_dropout: bool, top: int | None, starter: bool, weeks: int | None, day: date | None, settings: Options
) -> str:
    size = "as many as predict would" if top is None else f"up to {top:,} in each course (`top`)"
    risk = "dropping out" if by_dropout else "absence in the next week (`target`)"
    model = "with the starter model" if starter else "without the starter model (`starter=False`)"
    given = [f"`{name}` {value}" for name, value in (("weeks", weeks), ("as_of", day)) if value]
    given += [f"`timezone` {settings.timezone}"] if settings.timezone else []
    given += [f"`{name}`" for name in ("roster", "courses", "kinds", "work") if getattr(settings, name) is not None]
    others = f" Other options: {', '.join(given)}." if given else ""
    return f"Each list put forward {size}, by the risk of {risk}, {model}.{others}"
