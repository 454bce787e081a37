import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.metrics import roc_auc_score

from stopout import GainRatioTreeClassifier
from stopout.paper.baselines.entropy_net import forward, from_tree, pack
from stopout.paper.baselines.ga_elm import evolve, ga_elm
from stopout.paper.baselines.lstm import lstm


@pytest.fixture
def rows():
    random = np.random.default_rng(0)
    X = random.integers(5, size=(400, 6)).astype(float)
    return X, (X[:, 1] + X[:, 4] + random.normal(0, 0.5, 400) > 4).astype(int)


def test_an_untrained_steep_entropy_net_is_its_tree(rows):
    X, y = rows
    tree = GainRatioTreeClassifier(max_leaves=6).fit(X, y).tree_
    stayed, left = tree.counts[tree.apply(X)].T
    logits = forward(from_tree(tree, 6, steepness=100).start, X)[2]
    np.testing.assert_allclose(logits, np.log((left + 1) / (stayed + 1)), atol=1e-9)


def test_the_entropy_nets_gradient_is_the_slope_of_its_loss_and_adds_no_connection(rows):
    X, y = rows
    net = from_tree(GainRatioTreeClassifier(max_leaves=4).fit(X, y).tree_, 6)
    start = pack(net.start)
    expected = net.unpack(approx_fprime(start, lambda flat: net.loss(flat, X, y, 2.0)[0]))
    expected[2] *= net.start[2] != 0
    np.testing.assert_allclose(net.loss(start, X, y, 2.0)[1], pack(expected), atol=1e-3)


def test_evolution_does_better_than_its_first_generation():
    target, tried = np.arange(20) % 2 == 0, []

    def fitness(mask):
        tried.append((mask == target).sum())
        return tried[-1]

    best = evolve(fitness, 20, np.random.default_rng(0))
    assert (best == target).sum() == max(tried) > max(tried[:12])


def test_ga_elm_keeps_the_features_that_matter_and_drops_noise(rows):
    selected = set(ga_elm(*rows, 0, n_hidden=5, weight_scale=0.2).selected)
    assert {1, 4} <= selected < set(range(6))


@pytest.fixture
def sequences():
    """The outcome rests on the week before the current one."""
    X = np.random.default_rng(0).normal(size=(300, 2, 2))
    return X, (X[:, 0, 0] > 0).astype(int)


def test_the_lstm_remembers_earlier_weeks(sequences):
    X, y = sequences
    assert roc_auc_score(y[200:], lstm(X[:200], y[:200], 0, steps=60).score(X[200:])) > 0.95


def test_a_reused_lstm_carries_nothing_from_one_fit_to_the_next(sequences):
    X, y = sequences
    first = lstm(X, y, 0, steps=15)
    scores = first.score(X)
    lstm(X, 1 - y, 1, steps=15)
    np.testing.assert_array_equal(first.score(X), scores)
    np.testing.assert_array_equal(lstm(X, y, 0, steps=15).score(X), scores)


def test_weeks_before_a_learner_began_do_not_move_the_lstm(sequences):
    X, y = sequences
    padded = X.copy()
    padded[:, 0] = np.nan
    alone = X[:, 1:]
    np.testing.assert_allclose(
        lstm(padded, y, 0, steps=15).score(padded), lstm(alone, y, 0, steps=15).score(alone), atol=1e-4
    )
