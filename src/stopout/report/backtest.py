"""backtest.html: how far to trust the lists."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from stopout.core.tables import Table, take
from stopout.evaluation.dropouts import Dropouts
from stopout.evaluation.fairness import FEWEST_LEARNERS, FEWEST_WITH_EACH_OUTCOME, Fairness
from stopout.evaluation.metrics import POPULATIONS, calibration, scored_rows
from stopout.evaluation.replay import Replay
from stopout.report import backtest_summary as summary
from stopout.report import dropout_summary
from stopout.report.backtest_plots import auc_by_week, calibration_plot
from stopout.report.page import CHART_ASSETS, HERE, write_page

MOST_ROWS = 300
"""The page lists no more courses or weeks than this, to stay light. metrics.csv has them all."""


def write_backtest_report(
    path: Path,
    replayed: Replay,
    metrics: Table,
    dropouts: Dropouts,
    fairness: Mapping[str, Sequence[Fairness]],
    warnings: list[str],
    notes: list[str],
) -> None:
    """Write the page. `fairness` is by target. `warnings` stand above the figures, and `notes` below them."""
    write_page(
        path,
        HERE / "templates/backtest.html",
        assets=[*CHART_ASSETS, HERE / "styles/backtest.css"],
        by_dropout=replayed.by_dropout,
        meaning=dropout_summary.meaning(dropouts),
        answer=dropout_summary.answer(dropouts),
        dropout_verdict=dropout_summary.verdict(dropouts),
        dropout_rows=dropout_summary.rows(dropouts),
        absence_verdict=summary.verdict(metrics),
        days=np.unique(replayed.predictions["as_of"]).tolist(),
        populations=[_population(replayed, metrics, name) for name in POPULATIONS if name in metrics["population"]],
        metrics=summary.METRICS,
        fairness={
            target: [(each.column, summary.fairness_verdict(each), summary.records(each.table)) for each in compared]
            for target, compared in fairness.items()
        },
        significant=summary.SIGNIFICANT,
        fewest=(FEWEST_LEARNERS, FEWEST_WITH_EACH_OUTCOME),
        most_rows=MOST_ROWS,
        warnings=warnings,
        notes=notes,
    )


def _population(replayed: Replay, metrics: Table, name: str) -> dict:
    bins = calibration(scored_rows(replayed, name))
    bins = take(bins, ~np.isnan(bins["low"]))
    return {
        "name": name,
        "overall": summary.overall(metrics, name),
        "by_week": auc_by_week(summary.select(metrics, name, "week", "auc")),
        "calibration": calibration_plot(bins) if len(bins["risk"]) else None,
        "bins": summary.records(bins),
        "breakdowns": {scope: summary.breakdown(metrics, name, scope, MOST_ROWS) for scope in ("course", "week")},
    }
