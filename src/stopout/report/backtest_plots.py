"""The charts of a backtest's page, as the figures that scripts/charts.js draws."""

import numpy as np

from stopout.core.days import WEEK
from stopout.core.tables import Table
from stopout.report.page import Figure

JUST_BELOW_CHANCE = 0.45
"""The axis of AUC reaches down to here at least, so that a small lead does not look large."""
MARGIN = 0.02
"""Room at the ends of an axis, so that no point lies on the edge."""
MODEL = {"label": "stopout", "colour": "accent", "style": "line"}


def auc_by_week(weeks: Table) -> Figure:
    """Each week's AUC for the model and the rule. Lines break where weeks are missing, as they are between terms."""
    days = weeks["label"].astype(np.int64)
    gaps = np.flatnonzero(np.diff(days) > WEEK) + 1
    auc = {name: np.insert(weeks[name], gaps, np.nan) for name in ("model", "model_low", "model_high", "rule")}
    lowest = np.nanmin([JUST_BELOW_CHANCE, *auc["model"], *auc["rule"]])
    return {
        "x": {"label": "Day of the list", "format": "day", "values": np.insert(days, gaps, days[gaps] - WEEK)},
        "y": {"label": "AUC", "format": "decimal", "range": [lowest - MARGIN, 1 + MARGIN]},
        "series": [
            MODEL | {"values": auc["model"], "low": auc["model_low"], "high": auc["model_high"]},
            {"label": "Days-absent rule", "colour": "amber", "style": "dashed", "values": auc["rule"]},
        ],
    }


def calibration_plot(bins: Table) -> Figure:
    """The share who were absent at each level of risk, beside the line on which the two are equal."""
    scale = {"format": "percent", "range": [-MARGIN, 1 + MARGIN]}
    risk = np.r_[0, bins["risk"], 1]
    absent, low, high = (np.r_[np.nan, bins[name], np.nan] for name in ("absent", "low", "high"))
    return {
        "x": scale | {"label": "Risk given", "values": risk},
        "y": scale | {"label": "Share who were absent"},
        "series": [
            {"label": "Perfect", "colour": "muted", "style": "guide", "values": risk},
            MODEL | {"values": absent, "low": low, "high": high},
        ],
    }
