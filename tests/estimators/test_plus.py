import numpy as np
import pytest
from scipy.linalg import block_diag
from sklearn.linear_model import LogisticRegression

from stopout import DTELMPlusClassifier
from stopout.estimators.logistic import logistic_weights, sigmoid
from stopout.estimators.network import Network
from stopout.estimators.plus import fit_plus
from stopout.estimators.scaling import Scaler


@pytest.fixture(scope="module")
def known():
    """Rows whose true probability has a slope, a step and an interaction."""
    random = np.random.default_rng(0)
    X = random.normal(size=(40_000, 5))
    p = sigmoid(X[:, 0] + 2 * (X[:, 1] > 0.5) - 2 * ((X[:, 2] > 0) & (X[:, 1] < 0)))
    return X, p, DTELMPlusClassifier(random_state=0).fit(X[:30_000], (random.random(len(p)) < p)[:30_000])


def test_probabilities_are_near_the_true_ones(known):
    X, p, model = known
    linear = LogisticRegression().fit(X, np.random.default_rng(1).random(len(p)) < p)
    ours, theirs = (abs(fit.predict_proba(X[30_000:])[:, 1] - p[30_000:]).mean() for fit in (model, linear))
    assert ours < min(0.04, theirs / 2)


def test_hidden_neurons_are_wired_along_the_trees_paths(known):
    model = known[2]
    paths = block_diag(*(tree.paths().T for tree in model.trees_))
    assert (np.sign(model.network_.weights.toarray()) == paths).all()


def test_attributions_add_up_to_the_difference_in_log_odds(known):
    X, _, model = known
    which = np.arange(1500) % 3
    shares = model.network_.attributions(X[:1500], X[-3:], which)
    difference = model.network_.logits(X[:1500])[:, 0] - model.network_.logits(X[-3:])[which, 0]
    np.testing.assert_allclose(shares.sum(1), difference, atol=2e-3)
    assert abs(shares[:, 3:]).mean() < abs(shares[:, :3]).mean() / 8


def test_a_rows_result_does_not_depend_on_its_neighbours(known):
    X, _, model = known
    whole = model.network_.logits(X[:3000], np.float32)
    assert (model.network_.logits(X[1077:1084], np.float32) == whole[1077:1084]).all()


def test_with_a_fixed_penalty_the_output_layer_is_ridge_logistic_regression(monkeypatch):
    monkeypatch.setattr("stopout.estimators.logistic.PENALTY_RANGE", (2.0, 2.0))
    random = np.random.default_rng(0)
    X = random.normal(size=(300, 3))
    y = random.random(300) < sigmoid(X @ [1, -1, 0] + 0.5)
    H, groups, none = np.vstack([np.ones(300), X.T]), np.array([0, 1, 1, 1]), np.zeros(300, int)
    beta = logistic_weights(H, y, np.ones(300), groups, offset=none, clusters=none, caution=0)
    reference = LogisticRegression(C=0.5, tol=1e-10).fit(X, y)
    np.testing.assert_allclose(beta, [*reference.intercept_, *reference.coef_[0]], atol=2e-3)


def test_luck_that_a_cluster_shares_is_not_learned_from_what_else_it_shares():
    random = np.random.default_rng(0)
    cluster = np.repeat([0, 1], 3000)
    X = np.column_stack([random.normal(size=6000), cluster])
    y = (random.random(6000) < sigmoid(X[:, 0] + 0.5 * cluster)).astype(int)

    def effect(clusters):
        network, _ = fit_plus(X, y, 2, random=np.random.RandomState(0), clusters=clusters)
        return np.diff(network.logits(np.array([[0.0, 0], [0, 1]]))[:, 0])[0]

    assert effect(None) > 0.35
    assert effect(cluster) < 0.9 * effect(None)


def test_neurons_take_tanh_unless_the_network_says_ramps():
    # The scaler is asinh alone, and only the hidden neuron reaches the output.
    scaler = Scaler(*np.array([[-9.0], [9], [0], [1], [0], [1]]))
    numbers = map(np.array, ([0], [0.5], [2.0], [[3.0]], [-1.0], [[0, 0, 0, 1.0]]))
    saved = vars(Network(scaler, *numbers))
    X = np.sinh([[0.75]])
    assert Network(**saved).logits(X) == pytest.approx(np.tanh(3 * np.tanh(0.5) - 1))
    assert Network(**saved | {"ramps": True}).logits(X) == pytest.approx(0.5)


@pytest.mark.parametrize(("effect", "linked"), [(0, False), (0.15, True)])
def test_a_wide_tables_untested_features_are_linked_only_if_together_they_tell(effect, linked):
    random = np.random.default_rng(0)
    X = random.normal(size=(1500, 260))
    y = (random.random(1500) < sigmoid(2 * X[:, 0] + effect * X.sum(1))).astype(int)
    network, _ = fit_plus(X, y, 2, random=np.random.RandomState(0))
    assert network.layers(network.beta[0])[1].all() == linked
