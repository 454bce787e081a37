from math import log2

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stopout import GainRatioTreeClassifier


def stump(X, y, **fit):
    return GainRatioTreeClassifier(max_leaves=2, min_samples_leaf=1, pruning=0).fit(X, y, **fit).tree_


def entropy(labels):
    return -sum(labels.count(c) / len(labels) * log2(labels.count(c) / len(labels)) for c in set(labels))


def test_gain_and_ratio_match_a_case_worked_by_hand():
    # Info(3, 5) = 0.954434. Left is pure; right (3, 1) has 0.811278. Gain = 0.954434 - 0.811278 / 2; SplitInfo = 1.
    tree = stump([[0]] * 4 + [[1]] * 4, [0, 0, 0, 0, 1, 1, 1, 0])
    assert (tree.threshold[0], tree.gain[0], tree.gain_ratio[0]) == pytest.approx((0.5, 0.548795, 0.548795), abs=1e-6)
    # A pure 1:3 split gains Info(1, 3) = 0.811278, which is also its SplitInfo.
    tree = stump([[0], [1], [1], [1]], [1, 0, 0, 0])
    assert (tree.gain[0], tree.gain_ratio[0]) == pytest.approx((0.811278, 1), abs=1e-6)


def test_the_ratio_decides_but_only_among_features_with_average_gain():
    y = [1] * 10 + [0] * 10
    even = [1] * 9 + [0] * 10 + [1]  # gain 0.531, ratio 0.531
    lopsided = [1] * 7 + [0] * 13  # gain 0.493, ratio 0.528
    purer = [1] * 8 + [0] * 12  # gain 0.610, ratio 0.628
    assert stump(np.column_stack([even, lopsided, purer]), y).feature[0] == 2
    y = [1] * 4 + [0] * 16
    wide = [1] * 8 + [0] * 12  # gain 0.322, ratio 0.332
    narrow = [1] * 2 + [0] * 18  # gain 0.269, ratio 0.573
    weak = [1, 0, 0, 0] + [1] * 6 + [0] * 10  # next to no gain, so it lowers the average
    assert stump(np.column_stack([wide, narrow]), y).feature[0] == 0
    assert stump(np.column_stack([wide, narrow, weak]), y).feature[0] == 1


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 2)), min_size=2, max_size=40))
def test_a_threshold_gains_as_much_as_the_best_found_by_brute_force(rows):
    labels, best = [label for _, label in rows], 0
    for cut in range(9):
        sides = [[label for x, label in rows if (x <= cut) == left] for left in (True, False)]
        best = max(best, entropy(labels) - sum(len(side) / len(rows) * entropy(side) for side in sides))
    assert stump([[x] for x, _ in rows], labels).gain[0] == pytest.approx(best, abs=1e-8)


def test_pruning_removes_noise_and_keeps_signal():
    random = np.random.default_rng(0)
    X = random.random((2000, 5))
    y = (X[:, 3] > 0.5) ^ (random.random(2000) < 0.2)
    assert len(GainRatioTreeClassifier(pruning=0).fit(X, y).tree_.leaves) == 64
    pruned = GainRatioTreeClassifier().fit(X, y)
    assert len(pruned.tree_.leaves) <= 3
    assert pruned.feature_importances_.argmax() == 3


def test_growth_stops_at_each_limit():
    random = np.random.default_rng(0)
    X, y = random.random((500, 3)), random.integers(0, 3, 500)
    tree = GainRatioTreeClassifier(pruning=0, max_depth=3, min_samples_leaf=20).fit(X, y).tree_
    assert abs(tree.paths()).sum(0).max() == 3
    assert tree.counts.sum(1).min() >= 20
    assert np.bincount(tree.apply(X))[tree.leaves].tolist() == tree.counts[tree.leaves].sum(1).tolist()


def test_neighbouring_floats_are_told_apart():
    X = np.array([[1.0], [np.nextafter(1.0, 2)]] * 4)
    assert GainRatioTreeClassifier().fit(X, [0, 1] * 4).score(X, [0, 1] * 4) == 1
