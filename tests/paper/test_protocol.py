import numpy as np
import pytest
from sklearn import metrics

from stopout.paper.algorithms import ALGORITHMS, Algorithm
from stopout.paper.cells import Cell
from stopout.paper.fitted import Fitted
from stopout.paper.protocol import can_be_scored, held_out, measure, most_accurate_threshold, run_trial, tune


def cell_of(X, absent, active=None):
    inputs = {"paper": X, "sequence": X[:, None], "product": X, "days absent": X}
    return Cell("c", "large", 1, "next week", absent, np.ones(len(X), bool) if active is None else active, inputs, ())


def test_test_rows_reach_neither_tuning_nor_training():
    calls = []

    def spy(X, y, seed, sign):
        calls.append(("train", set(X[:, 0])))
        return Fitted(lambda rows: calls.append(("score", set(rows[:, 0]))) or sign * rows[:, 0])

    numbers = np.arange(100)
    algorithm = Algorithm("spy", "", spy, [{"sign": -1}, {"sign": 1}])
    row = run_trial(algorithm, cell_of(numbers[:, None], (numbers >= 60).astype(int)), seed=1).row
    *tuning, (_, trained), (_, tested) = calls
    assert (len(trained), len(tested), len(trained | tested)) == (70, 30, 100)
    assert all(seen <= trained for _, seen in tuning)
    assert not any(learned & checked for (_, learned), (_, checked) in zip(tuning[::2], tuning[1::2], strict=True))
    assert (row["setting"], row["auc"]) == ("sign=1", 1)


def test_every_algorithm_that_has_settings_gets_as_many():
    assert {len(each.settings) for name, each in ALGORITHMS.items() if name != "days-absent"} == {4}


def test_the_split_keeps_the_share_of_each_class():
    absent = np.repeat([0, 1], [20, 80])
    first, second = held_out(absent, 1), held_out(absent, 2)
    assert np.bincount(absent[first]).tolist() == [6, 24]
    assert (first != second).any()


def test_scores_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    y = random.integers(2, size=200)
    scores = random.integers(5, size=200) + y
    flagged = scores > 2
    assert measure(y, scores, 2) == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(y, flagged),
            "auc": metrics.roc_auc_score(y, scores),
            "f1": metrics.f1_score(y, flagged),
        }
    )


@pytest.mark.parametrize(("y", "flagged"), [([1, 1, 0], True), ([0, 0, 1], False)])
def test_scores_that_say_nothing_predict_the_commoner_class(y, flagged):
    assert (most_accurate_threshold(np.array(y), np.zeros(3)) < 0) is flagged


def test_the_days_absent_rule_learns_its_threshold():
    days = np.tile(np.arange(10.0), 6)
    assert tune(ALGORITHMS["days-absent"], days[:, None], (days > 3).astype(int), 0) == ({}, 3.5)


def test_active_learners_of_one_class_have_no_score():
    absent = np.repeat([0, 1], 20)
    row = run_trial(ALGORITHMS["lr"], cell_of(absent[:, None] * 1.0, absent, active=absent == 0), 1).row
    assert (row["auc"], row["active_test_learners"]) == (1, 6)
    assert np.isnan([row["active_accuracy"], row["active_auc"], row["active_f1"]]).all()


@pytest.mark.parametrize("name", ALGORITHMS)
def test_the_smallest_cell_with_nothing_to_learn_is_scored_as_chance(name):
    cell = cell_of(np.ones((8, 2)), np.repeat([0, 1], 4))
    assert can_be_scored(cell)
    assert not can_be_scored(cell_of(np.ones((8, 2)), np.repeat([0, 1], [3, 5])))
    assert run_trial(ALGORITHMS[name], cell, 1).row["auc"] == 0.5
