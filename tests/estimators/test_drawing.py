import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError

from stopout import DTELMClassifier, ELMClassifier, draw_mapping

X, Y = pd.DataFrame({"<b>days": range(6)}), ["low", "low", "mid", "mid", "top", "top"]


def drawn(model, **names):
    return {trace.name: trace for trace in draw_mapping(model, **names).data}


def rows_joined(trace):
    return set(zip(trace.y[::3], trace.y[1::3], strict=True))


def test_tests_become_inputs_and_leaves_hidden_neurons_joined_along_their_paths():
    traces = drawn(DTELMClassifier(min_samples_leaf=1).fit(X, Y))
    assert traces["tests"].text == ("&lt;b&gt;days ≤ 1.5", "&lt;b&gt;days ≤ 3.5")
    assert traces["leaves"].text == ("low, 100% of 2", "mid, 100% of 2", "top, 100% of 2")
    assert traces["tests"].y == traces["inputs"].y == (1, 3)
    assert traces["leaves"].y == traces["hidden"].y == (0, 2, 4)
    assert [text[-1] for text in traces["inputs"].text] == ["3", "2"]
    assert rows_joined(traces["connections"]) == {(1, 0), (1, 2), (1, 4), (3, 2), (3, 4)}
    assert rows_joined(traces["left out"]) == {(3, 0)}


def test_the_switches_show():
    traces = drawn(DTELMClassifier(min_samples_leaf=1, enhance=False, tree_connections=False).fit(X, Y))
    assert [text[-1] for text in traces["inputs"].text] == ["1", "1"]
    assert (len(rows_joined(traces["connections"])), rows_joined(traces["left out"])) == (6, set())


def test_a_tree_of_one_leaf_is_drawn():
    traces = drawn(DTELMClassifier().fit(np.zeros((4, 1)), [0, 0, 0, 1]), class_names=["stays", "leaves"])
    assert (traces["leaves"].text, traces["inputs"].x) == (("stays, 75% of 4",), ())


def test_what_cannot_be_drawn_is_refused():
    with pytest.raises(NotFittedError):
        draw_mapping(DTELMClassifier())
    with pytest.raises(TypeError, match="is of type ELMClassifier"):
        draw_mapping(ELMClassifier().fit(X, Y))
    with pytest.raises(ValueError, match="feature_names has 2 names, but the model needs 1"):
        draw_mapping(DTELMClassifier().fit(X, Y), ["a", "b"])
