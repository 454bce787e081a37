"""The files that a run writes."""

from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, Template

from stopout.engine.csv_tables import write_csv
from stopout.paper import plots
from stopout.paper.algorithms import ALGORITHMS
from stopout.paper.claims import DT_ELM, TIE_IN_SCORE, TOO_NOISY, TRADITIONAL
from stopout.paper.intervals import FEWEST_MEANS
from stopout.paper.marks import LARGE, MARKS, SMALL, TRADITIONAL_MEAN
from stopout.paper.plotly_assets import PLOTLY_ASSETS
from stopout.paper.protocol import FOLDS, METRICS, TEST_SHARE, can_be_scored
from stopout.paper.results import Results
from stopout.paper.study import Study
from stopout.report.page import write_page

TEMPLATES = Path(__file__).with_name("templates")
TITLES = dict(zip(METRICS, ("Accuracy", "AUC", "F1"), strict=True))
WEEKS_ACROSS = 7
"""As many weeks as fit across a sheet of paper. Later ones go in another table."""


def write_study(folder: Path, study: Study) -> None:
    """Write results.csv, report.html and claims.md."""
    write_csv(folder / "results.csv", {name: column.to_numpy() for name, column in study.results.table.items()})
    context = _context(study)
    assets = [*PLOTLY_ASSETS, TEMPLATES / "experiment.css"]
    write_page(folder / "report.html", TEMPLATES / "experiment.html", assets=assets, **context)
    text = Template((TEMPLATES / "claims.md").read_text("utf-8"), trim_blocks=True, undefined=StrictUndefined)
    (folder / "claims.md").write_text(text.render(context), "utf-8")


def _context(study: Study) -> dict[str, Any]:
    results, table = study.results, study.results.table
    scored = list(filter(can_be_scored, study.cells))
    covered = results.where(label="next week")
    courses = table.assign(learners=table["train_learners"] + table["test_learners"]).groupby("course_id")
    by_size: plots.Series = {
        LARGE: (results.where(group="large"), DT_ELM),
        SMALL: (results.where(group="small"), DT_ELM),
    }
    return {
        "results": results,
        "claims": study.claims,
        "notes": study.notes,
        "cells": study.cells,
        "drawn": max(scored, key=lambda cell: cell.active.sum()),
        "covered": covered if 0 < len(covered.table) < len(table) else None,
        "courses": courses.agg({"group": "first", "learners": "max", "week": "nunique"}).sort_values("learners"),
        "seeds": table["seed"].nunique(),
        "unit": "courses" if courses.ngroups >= FEWEST_MEANS else "seeds",
        "reference": "dt-elm" if results.has(DT_ELM) else results.algorithms[0],
        "overall": _overall(results),
        "selection": _run(_singly(results, "dt-elm", "elm", "ga-elm")),
        "ablations": _run(_singly(results, "dt-elm", "without-fe", "without-ic")),
        "sizes": _run(by_size),
        "algorithms": ALGORITHMS,
        "titles": TITLES,
        "plots": plots,
        "marks": MARKS,
        "tie": TIE_IN_SCORE,
        "too_noisy": TOO_NOISY,
        "weeks_across": WEEKS_ACROSS,
        "folds": FOLDS,
        "test_share": TEST_SHARE,
    }


def _overall(results: Results) -> plots.Series:
    """The paper's families and ours, or every algorithm of a narrowed run."""
    if len(results.algorithms) < len(ALGORITHMS):
        return _singly(results, *results.algorithms)
    one_each = _singly(results, "dt-elm", "lstm", "ga-elm", "dt-elm-plus", "days-absent")
    return one_each | {TRADITIONAL_MEAN: (results, TRADITIONAL)}


def _singly(results: Results, *names: str) -> plots.Series:
    return {name: (results, [name]) for name in names}


def _run(series: plots.Series) -> plots.Series:
    """Those lines for which there are results."""
    return {title: (results, names) for title, (results, names) in series.items() if results.has(names)}
