"""The charts of a backtest's page."""

import numpy as np

from stopout.core.days import WEEK
from stopout.core.tables import Table
from stopout.report.page import Figure

MODEL, MODEL_BAND, RULE = "#17626e", "rgba(23,98,110,0.14)", "#a8690a"


def auc_by_week(weeks: Table) -> Figure:
    """Lines break where weeks are missing, as they are between terms."""
    gaps = np.flatnonzero(np.diff(weeks["as_of"]).astype(int) > WEEK) + 1
    x = np.insert(weeks["as_of"], gaps, weeks["as_of"][gaps] - np.timedelta64(1, "D"))
    y = {name: np.insert(weeks[name], gaps, np.nan) for name in ("model", "model_low", "model_high", "rule")}
    shared = {"x": x, "mode": "lines+markers", "hovertemplate": "%{y:.3f}"}
    size = 4 if len(x) > 40 else 7
    data = [
        {"name": "stopout", "y": y["model"], "error_y": _whiskers(y, "model", MODEL_BAND, 4), **shared}
        | {"line": {"color": MODEL}, "marker": {"size": size}},
        {"name": "Days-absent rule", "y": y["rule"], **shared}
        | {"line": {"color": RULE, "dash": "dot", "width": 1.5}, "marker": {"symbol": "diamond-open", "size": size}},
    ]
    lowest = np.nanmin([0.45, *y["model"], *y["rule"]])
    layout = {
        "height": 340,
        "hovermode": "x unified",
        "xaxis": {"title": {"text": "Day of the list"}, "hoverformat": "%-d %b %Y"}
        | ({"tickvals": x, "tickformat": "%-d %b"} if len(x) < 8 else {}),
        "yaxis": {"title": {"text": "AUC"}, "range": [lowest - 0.03, 1.02]},
    }
    return {"data": data, "layout": layout}


def calibration_plot(bins: Table) -> Figure:
    figures = {"absent": bins["absent"], "absent_low": bins["low"], "absent_high": bins["high"]}
    data = [
        {"name": "Perfect", "x": [0, 1], "y": [0, 1], "mode": "lines", "hoverinfo": "skip"}
        | {"line": {"color": "#9aa1a9", "dash": "dash", "width": 1}},
        {
            "name": "stopout",
            "x": bins["risk"],
            "y": bins["absent"],
            "customdata": bins["predictions"],
            "mode": "lines+markers",
            "line": {"color": MODEL},
            "error_y": _whiskers(figures, "absent", MODEL, 1),
            "hovertemplate": "Said %{x:.0%}; %{y:.0%} of %{customdata:,} were absent<extra></extra>",
        },
    ]
    axis = {"tickformat": ".0%", "range": [-0.02, 1.02], "zeroline": False}
    layout = {
        "height": 340,
        "xaxis": axis | {"title": {"text": "Risk given"}},
        "yaxis": axis | {"title": {"text": "Share who were absent"}},
    }
    return {"data": data, "layout": layout}


def _whiskers(table: Table, name: str, colour: str, thickness: int) -> dict:
    up, down = table[f"{name}_high"] - table[name], table[name] - table[f"{name}_low"]
    return {"array": up, "arrayminus": down, "symmetric": False, "width": 0, "thickness": thickness, "color": colour}
