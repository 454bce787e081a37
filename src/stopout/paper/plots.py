"""The paper's figures, as the plain dicts that the page draws."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from stopout.estimators.classifiers import DTELMClassifier
from stopout.estimators.drawing import draw_mapping
from stopout.paper.cells import Cell
from stopout.paper.intervals import Estimate
from stopout.paper.marks import GREY, MARKS, TEAL
from stopout.paper.results import Names, Results
from stopout.report.page import Figure

LEAVES_DRAWN = 7
FEATURES_SHOWN = 15

Series = dict[str, tuple[Results, Names]]
"""The lines of a plot, by their names in its key."""


def _rows(count: int, x_axis: dict[str, Any]) -> dict[str, Any]:
    """The layout of a plot with a named row for each item."""
    y_axis = {"autorange": "reversed", "type": "category", "dtick": 1, "ticksuffix": " "}
    return {"height": 90 + 24 * count, "xaxis": {"showgrid": True, **x_axis}, "yaxis": y_axis}


def _weeks(weeks: Sequence[int], title: str) -> dict[str, Any]:
    x_axis = {"title": {"text": "Week"}, "dtick": 1 + len(weeks) // 12, "zeroline": False}
    return {"height": 330, "xaxis": x_axis, "yaxis": {"title": {"text": title}}}


def _in_points(estimates: Sequence[Estimate]) -> tuple[np.ndarray, np.ndarray]:
    means, margins = (100 * np.array([(each.mean, each.margin) for each in estimates])).round(2).T
    return means, margins


def leads(results: Results, reference: str, column: str, title: str) -> Figure:
    """Each algorithm's paired difference from `reference`, with its interval."""
    means, margins = _in_points([results.lead([name], [reference], column) for name in results.algorithms])
    dots = [
        {
            "name": name,
            "x": [mean],
            "y": [name],
            "mode": "markers",
            "marker": _marker(name),
            "error_x": {"array": [margin], "thickness": 1.5, "width": 3, "color": MARKS[name].colour},
            "hoverinfo": "x+y",
        }
        for name, mean, margin in zip(results.algorithms, means, margins, strict=True)
    ]
    axis = {"title": {"text": f"{title}: points above {reference}"}, "zerolinewidth": 2}
    return {"data": dots, "layout": _rows(len(means), axis) | {"showlegend": False}}


def by_week(series: Series, column: str, title: str) -> Figure:
    """A line of weekly means for each of `series`, with dt-elm's drawn last and so on top. The page gives the key."""
    lines = [
        {
            "name": name,
            "x": results.weeks,
            "y": _in_points(results.weekly(names, column))[0],
            "mode": "lines+markers",
            "line": {"color": MARKS[name].colour, "dash": MARKS[name].dash, "width": 3 if name == "dt-elm" else 1.25},
            "marker": _marker(name),
        }
        for name, (results, names) in sorted(series.items(), key=lambda item: item[0] == "dt-elm")
    ]
    weeks = max((results.weeks for results, _ in series.values()), key=len)
    return {"data": lines, "layout": _weeks(weeks, title) | {"hovermode": "x unified", "showlegend": False}}


def _marker(name: str) -> dict[str, Any]:
    return {"color": MARKS[name].colour, "symbol": MARKS[name].symbol, "size": 8}


def importances(results: Results) -> Figure:
    """The features that gain most information in DT-ELM's trees."""
    shares = (100 * results.importances[:FEATURES_SHOWN]).round(1)
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": shares.tolist(),
        "y": shares.index.tolist(),
        "marker": {"color": TEAL},
    }
    return {"data": [bars], "layout": _rows(len(shares), {"title": {"text": "Information gained, %"}})}


def dropout(cells: Sequence[Cell], active_only: bool) -> Figure:
    """The weekly dropout rate: a faint line for each course, under their mean."""
    counted = ((cell, cell.absent[cell.active] if active_only else cell.absent) for cell in cells)
    rates = pd.Series({(cell.course, cell.week): 100 * absent.mean() for cell, absent in counted if len(absent)})
    table = rates.unstack(0).sort_index() if len(rates) else pd.DataFrame()
    weeks = table.index.tolist()
    faint = {"mode": "lines", "line": {"color": GREY, "width": 1}, "opacity": 0.4, "showlegend": False}
    lines = [{"name": course, "x": weeks, "y": table[course].round(1).tolist(), **faint} for course in table]
    mean = {"name": "Mean of the courses", "x": weeks, "y": table.mean(axis=1).round(1).tolist()}
    strong = {"mode": "lines+markers", "line": {"color": GREY, "width": 4}, "marker": {"size": 9}}
    return {"data": [*lines, mean | strong], "layout": _weeks(weeks, "Absent next week, %") | {"showlegend": True}}


def mapping(cell: Cell) -> Figure:
    """The tree and network of a DT-ELM fitted to the whole cell, and kept small enough to read."""
    least = max(2, len(cell.absent) // 50)
    model = DTELMClassifier(max_leaves=LEAVES_DRAWN, min_samples_leaf=least, pruning=0, random_state=0)
    drawing = draw_mapping(model.fit(cell.inputs["paper"], cell.absent), cell.feature_names, ("stays", "absent"))
    return drawing.update_layout(template=None).to_dict()
