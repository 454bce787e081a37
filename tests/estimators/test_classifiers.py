import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from sklearn.utils.estimator_checks import parametrize_with_checks

from stopout import DTELMClassifier, DTELMPlusClassifier, ELMClassifier, GainRatioTreeClassifier

ALL = [GainRatioTreeClassifier, ELMClassifier, DTELMClassifier, DTELMPlusClassifier]

# a splits first. Where a is 1, b splits; and where b is 1 too, c does. Column 0 is never of use.
CORNERS = np.array(
    [[7, 0, 0, 0]] * 4 + [[7, 0, 1, 1]] * 4 + [[7, 1, 0, 0], [7, 1, 0, 1]] * 2 + [[7, 1, 1, 0]] * 2 + [[7, 1, 1, 1]] * 2
)
CLASSES = np.array([0] * 8 + [1] * 4 + [2] * 2 + [3] * 2)


@pytest.mark.filterwarnings("default")
@parametrize_with_checks([kind() for kind in ALL])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_factors_and_mask_are_those_of_the_tree_drawn_by_hand():
    model = DTELMClassifier(random_state=0).fit(CORNERS, CLASSES)
    assert model.input_features_.tolist() == model.selected_features_.tolist() == [1, 2, 3]
    assert model.factors_.tolist() == [4, 3, 2]
    assert model.connection_mask_.tolist() == [[1, 1, 1, 1], [0, 1, 1, 1], [0, 0, 1, 1]]
    assert ((model.hidden_layer_.weights != 0) == model.connection_mask_).all()
    assert model.output_weights_.shape == (4, 4)


def test_the_switches_turn_off_enhancement_and_the_trees_connections():
    assert DTELMClassifier(enhance=False).fit(CORNERS, CLASSES).factors_.tolist() == [1, 1, 1]
    full = DTELMClassifier(tree_connections=False).fit(CORNERS, CLASSES)
    assert full.hidden_layer_.weights.all()
    assert full.factors_.tolist() == [4, 3, 2]


@pytest.mark.parametrize("model", [DTELMClassifier(max_leaves=5), ELMClassifier(n_hidden=5)])
def test_output_weights_are_the_pseudo_inverse_of_h_times_t(model):
    X, y = make_blobs(60, 4, centers=3, cluster_std=8, random_state=0)
    model.set_params(random_state=1).fit(X, y)
    inputs = model.scaler_(X)
    if isinstance(model, DTELMClassifier):
        inputs = inputs[:, model.input_features_] * model.factors_
    H = 1 / (1 + np.exp(-(inputs @ model.hidden_layer_.weights + model.hidden_layer_.biases)))
    np.testing.assert_allclose(model.output_weights_, np.linalg.pinv(H) @ np.eye(3)[y], rtol=1e-5)


@pytest.mark.parametrize("kind", ALL)
def test_nothing_is_extrapolated_past_the_training_range(kind):
    X, y = make_blobs(200, 3, centers=2, cluster_std=6, random_state=0)
    X[:, 2] = 1
    model = kind(random_state=0).fit(X, y)
    far = np.array([[X[:, 0].max() + 1e6, X[:, 1].min() - 1e6, 500]])
    np.testing.assert_allclose(model.predict_proba(far), model.predict_proba(far.clip(X.min(0), X.max(0))))


def test_rules_use_a_frames_column_names():
    rules = DTELMClassifier().fit(pd.DataFrame(CORNERS, columns=list("zabc")), CLASSES).export_rules()
    assert rules.splitlines()[2] == "if a > 0.5 and b > 0.5 and c <= 0.5: 2 (100% of 2)"


def test_a_bad_parameter_is_named():
    with pytest.raises(ValueError, match="max_bins"):
        GainRatioTreeClassifier(max_bins=1000).fit(CORNERS, CLASSES)
