import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

import stopout
from stopout.commands import simulation
from stopout.evaluation.auc import auc, mean_auc
from stopout.evaluation.intervals import Ratio, Scopes, compare
from stopout.evaluation.metrics import calibration


@pytest.fixture(scope="module")
def result():
    events = pd.DataFrame(simulation.simulate({"Algebra": 120, "Botany": 70}, weeks=6))
    return stopout.backtest(events, as_of=simulation.last_day(6))


@pytest.mark.parametrize("population", ["active", "all"])
@pytest.mark.parametrize("course", [None, "Botany"])
def test_the_figures_are_those_of_scikit_learn(result, population, course):
    rows, table = pd.DataFrame(result.predictions), result.to_pandas()
    rows = rows[rows.absent.notna() & ((rows.status == "active") | (population == "all"))]
    rows = rows[rows.course_id == course] if course else rows
    table = table[
        (table.population == population) & table.as_of.isna() & (table.course_id.fillna("") == (course or ""))
    ]
    table, judged = table.set_index("metric"), rows[rows.risk.notna()]
    lists = [each for _, each in rows.groupby(["course_id", "as_of"]) if each.absent.nunique() == 2]
    expected = {
        "auc": np.mean([reference.roc_auc_score(each.absent, each.score) for each in lists]),
        "accuracy": reference.accuracy_score(judged.absent, judged.risk >= 0.5),
        "f1": reference.f1_score(judged.absent, judged.risk >= 0.5),
        "brier": reference.brier_score_loss(judged.absent, judged.risk),
    }
    if population == "active":
        expected["precision"] = reference.precision_score(rows.absent, rows.flagged_for_absence)
        expected["recall"] = reference.recall_score(rows.absent, rows.flagged_for_absence)
    assert table.model[list(expected)].to_dict() == pytest.approx(expected, abs=1e-4)
    by_rule = np.mean([reference.roc_auc_score(each.absent, each.days_absent) for each in lists])
    assert table.rule["auc"] == pytest.approx(by_rule, abs=1e-4)
    assert (table.model_low <= table.model).all() and (table.model <= table.model_high).all()


@given(st.lists(st.tuples(st.integers(0, 4), st.booleans()), min_size=1, max_size=30))
def test_auc_counts_pairs_with_half_for_a_tie(rows):
    order, absent = np.array(rows).T
    pairs = [(a < b) + (a == b) / 2 for a in order[absent == 1] for b in order[absent == 0]]
    ratio = mean_auc(order * 0, -order, absent.astype(float))
    assert ratio.above.sum() / 2 == pytest.approx(np.mean(pairs) if pairs else 0)
    assert ratio.below.sum() / 2 == pytest.approx(1 if pairs else 0)
    assert not pairs or auc(absent, -order) == pytest.approx(np.mean(pairs))


def share(hits, learner):
    ratio = Ratio(hits, np.ones(len(hits)))
    found = compare(ratio, ratio, Scopes.of(learner * 0, learner))[0]
    return found.low[0], found.high[0]


def test_independent_rows_get_wilsons_interval_and_repeating_them_does_not_narrow_it():
    hits, learner = (np.arange(10) < 8) * 1.0, np.arange(10)
    assert share(hits, learner) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert share(np.tile(hits, 9), np.tile(learner, 9)) == pytest.approx(share(hits, learner))
    assert share(hits * 0, learner) == pytest.approx((0, 0.2775), abs=1e-4)
    assert np.isnan(share(hits[:3], learner[:3])).all()


def test_intervals_for_auc_cover_the_truth_though_learners_recur():
    random, trials, size, weeks = np.random.default_rng(0), 600, 80, 5
    trial, week, learner = np.indices((trials, weeks, size)).reshape(3, -1)
    habit, quirk = random.normal(size=(2, trials, size))[:, trial, learner]
    absent = (habit + 0.5 * random.normal(size=len(habit)) > 0.8) * 1.0
    good, poor = (mean_auc(trial * weeks + week, habit + n * quirk, absent) for n in (1, 2))
    for estimate in compare(good, poor, Scopes.of(trial, learner)):
        truth = estimate.value.mean()
        assert 0.92 < ((estimate.low < truth) & (truth < estimate.high)).mean() < 0.98


def test_calibration_sets_mean_risk_beside_absence_in_each_tenth():
    rows = {"risk": np.array([0.02, 0.04, 0.95, np.nan]), "label": np.array([0, 1, 1, 1.0]), "learner": np.arange(4)}
    bins = calibration(rows)
    assert np.allclose([bins["risk"], bins["absent"], bins["predictions"]], [[0.03, 0.95], [0.5, 1], [2, 1]])
