"""backtest.html: how far to trust the lists."""

from pathlib import Path

import numpy as np

from stopout.core.tables import take
from stopout.evaluation.fairness import FEWEST_LEARNERS, FEWEST_WITH_EACH_OUTCOME
from stopout.evaluation.findings import Findings
from stopout.evaluation.metrics import calibration, scored_rows
from stopout.evaluation.replay import Replay
from stopout.report import absence_summary, backtest_summary, dropout_summary, fairness_summary
from stopout.report.backtest_plots import auc_by_week, calibration_plot
from stopout.report.page import CHART_ASSETS, HERE, write_page

MOST_ROWS = 300
"""The page lists no more courses or weeks than this, to stay light."""


def write_backtest_report(path: Path, replayed: Replay, found: Findings, warnings: list[str], notes: list[str]) -> None:
    """Write the page. `warnings` stand above the figures, and `notes` below them."""
    charts = {}
    if backtest_summary.can_judge(found.absences):
        bins = calibration(scored_rows(replayed, "active"))
        bins = take(bins, ~np.isnan(bins["low"]))
        charts = {
            "by_week": auc_by_week(found.absences["week"]),
            "calibration": calibration_plot(bins) if len(bins["risk"]) else None,
            "bins": backtest_summary.records(bins),
        }
    write_page(
        path,
        HERE / "templates/backtest.html",
        assets=[*CHART_ASSETS, HERE / "styles/backtest.css"],
        found=found,
        charts=charts,
        summary=backtest_summary,
        absence=absence_summary,
        dropout=dropout_summary,
        fairness=fairness_summary,
        fewest=(FEWEST_LEARNERS, FEWEST_WITH_EACH_OUTCOME),
        most_rows=MOST_ROWS,
        warnings=warnings,
        notes=notes,
    )
