"""A fitted DT-ELM's tree beside the network that it maps to (the paper's Figure 2)."""

from collections.abc import Collection, Iterable, Sequence
from html import escape

import numpy as np
import plotly.graph_objects as go
from sklearn.utils.validation import check_is_fitted

from stopout.estimators.classifiers import DTELMClassifier, names_seen
from stopout.estimators.tree import Tree

# Mid-tones, which show on a light page and on a dark one.
TEST, LEAF, CLASS, LINE = "#0e8f9e", "#c77d0a", "#9a5be0", "#858b94"
# Across the figure, from 0 to 100.
TREE_WIDTH, INPUTS, HIDDEN, OUTPUTS = 26, 60, 77, 90
ROW_PIXELS = 24
DIGITS = 4
"""Of a threshold: enough to tell two tests apart, and few enough to read."""

Point = tuple[float, float]


def draw_mapping(
    model: DTELMClassifier, feature_names: Sequence[str] | None = None, class_names: Sequence[str] | None = None
) -> go.Figure:
    """A Plotly figure in which each test is level with its input neuron, and each leaf with its hidden neuron.

    Inputs show their enhancement factors, and dotted lines are the connections that the tree leaves out. Names default
    to those seen in `fit`. Use the figure's `show` or `write_html`.
    """
    if not isinstance(model, DTELMClassifier):
        raise TypeError(f"draw_mapping draws a DTELMClassifier, but the model is of type {type(model).__name__}.")
    check_is_fitted(model)
    features = _names(feature_names, names_seen(model), "feature_names")
    classes = _names(class_names, model.classes_, "class_names")
    tree = model.tree_
    depth, row = _places(tree)
    nodes = list(zip((depth * TREE_WIDTH / max(depth.max(), 4)).tolist(), row.tolist(), strict=True))
    tests, leaves = ([nodes[node] for node in part] for part in (tree.internal_nodes, tree.leaves))
    inputs, hidden = [(INPUTS, y) for _, y in tests], [(HIDDEN, y) for _, y in leaves]
    outputs = [(OUTPUTS, y) for y in np.linspace(-0.5, len(row) - 0.5, len(classes) + 2)[1:-1].tolist()]

    branches = [
        (nodes[node], (nodes[node][0], nodes[child][1]), nodes[child])
        for node in tree.internal_nodes
        for child in (tree.left[node], tree.right[node])
    ]
    questions = [f"{features[tree.feature[node]]} ≤ {_plain(tree.threshold[node])}" for node in tree.internal_nodes]
    outcomes = [f"{classes[n.argmax()]}, {n.max() / n.sum():.0%} of {n.sum():,.0f}" for n in tree.counts[tree.leaves]]
    factors = [f"\N{MULTIPLICATION SIGN} {factor}" for factor in model.factors_]
    traces = [
        _lines("branches", branches, LINE),
        _lines("left out", ((inputs[i], hidden[h]) for i, h in np.argwhere(~model.connection_mask_)), LINE, "dot"),
        _lines("connections", ((inputs[i], hidden[h]) for i, h in np.argwhere(model.connection_mask_)), TEST),
        _lines("output weights", ((start, end) for start in hidden for end in outputs), LINE),
        _dots("tests", tests, questions, TEST),
        _dots("leaves", leaves, outcomes, LEAF),
        _dots("inputs", inputs, factors, TEST, "left"),
        _dots("hidden", hidden, [""] * len(hidden), LEAF),
        _dots("outputs", outputs, classes, CLASS),
        *_key(),
    ]
    headings = {TREE_WIDTH / 2: "Tree (yes goes up)", INPUTS: "Input", HIDDEN: "Hidden", OUTPUTS: "Output"}
    layout = {
        "height": ROW_PIXELS * len(row) + 130,
        "margin": {"t": 10, "r": 10, "b": 10, "l": 10},
        "template": "plotly_white",
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1,
            "yanchor": "bottom",
            "itemclick": False,
            "itemdoubleclick": False,
        },
        "hovermode": False,
        "xaxis": {"visible": False, "range": [-2, 100]},
        "yaxis": {"visible": False, "range": [len(row), -2]},
        "annotations": [{"x": x, "y": -1.4, "text": text, "showarrow": False} for x, text in headings.items()],
    }
    return go.Figure(traces, layout)


def _names(given: Sequence[str] | None, seen: Collection[object], parameter: str) -> list[str]:
    """Escaped, since Plotly reads HTML in labels."""
    if given is not None and len(given) != len(seen):
        raise ValueError(f"{parameter} has {len(given)} names, but the model needs {len(seen)}.")
    return [escape(str(name), quote=False) for name in (seen if given is None else given)]


def _plain(threshold: float) -> str:
    """A threshold with no exponent. A large one is rounded down, which keeps the test true of whole counts.

    >>> _plain(26923.5), _plain(2.5), _plain(0.000012341)
    ('26,923', '2.5', '0.00001234')
    """
    if abs(threshold) >= 10 ** (DIGITS - 1):
        return f"{np.floor(threshold):,.0f}"
    return np.format_float_positional(threshold, DIGITS, fractional=False, trim="-")


def _key() -> list[go.Scatter]:
    """Empty traces that explain the colours and lines in the legend."""
    dots = {"Test, and its input": TEST, "Leaf, and its hidden neuron": LEAF, "Class": CLASS}
    lines = {"Connected": (TEST, "solid"), "Left out": (LINE, "dot"), "Branch, or output weight": (LINE, "solid")}
    nowhere = [(np.nan, np.nan)]
    traces = [_dots(name, nowhere, [""], colour).update(mode="markers") for name, colour in dots.items()]
    traces += [_lines(name, [nowhere], *style) for name, style in lines.items()]
    return [trace.update(showlegend=True) for trace in traces]


def _places(tree: Tree) -> tuple[np.ndarray, np.ndarray]:
    """Each node's depth, and its row. Leaves and tests alternate, so that every label has a row to itself."""
    depth, row = np.zeros((2, len(tree.left)), int)
    row[tree.leaves] = 2 * np.arange(len(tree.leaves))
    for node, turns in zip(tree.internal_nodes, tree.paths(), strict=True):
        depth[[tree.left[node], tree.right[node]]] = depth[node] + 1
        row[node] = row[tree.leaves[turns < 0]].max() + 1
    return depth, row


def _lines(name: str, paths: Iterable[Sequence[Point]], colour: str, dash: str = "solid") -> go.Scatter:
    points = [point for path in paths for point in (*path, (None, None))]
    line = {"color": colour, "width": 1, "dash": dash}
    return go.Scatter(
        name=name, x=[x for x, _ in points], y=[y for _, y in points], mode="lines", line=line, showlegend=False
    )


def _dots(name: str, points: Sequence[Point], labels: Sequence[str], colour: str, side: str = "right") -> go.Scatter:
    return go.Scatter(
        name=name,
        x=[x for x, _ in points],
        y=[y for _, y in points],
        text=list(labels),
        mode="markers+text",
        textposition=f"middle {side}",
        marker={"color": colour, "size": 13},
        showlegend=False,
        cliponaxis=False,
    )
