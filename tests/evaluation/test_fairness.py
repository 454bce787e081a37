import numpy as np
import pytest

from stopout.evaluation import fairness
from stopout.evaluation.fairness import MEASURES, compare_groups
from stopout.report import fairness_summary

P_VALUES = [f"{name}_p" for name in MEASURES]


@pytest.fixture(autouse=True)
def fewer_shuffles(monkeypatch):
    monkeypatch.setattr(fairness, "MOST_SHUFFLES", fairness.FEWEST_SHUFFLES)


def lists(seed, size=300, blind=0):
    """Four weeks with true risks, except for the first `blind` learners, whose risks are low and mean nothing."""
    random = np.random.default_rng(seed)
    week, learner = np.indices((4, size)).reshape(2, -1)
    risk = random.beta(0.6, 0.9, size)[learner]
    absent = (random.random(len(risk)) < risk) * 1.0
    risk = np.where(learner < blind, random.random(len(risk)) / 2, risk)
    rows = {"learner": learner, "course": learner * 0, "list": week, "order": (-1e6 * risk).astype(int)}
    return rows | {"risk": risk, "label": absent, "flagged": risk > 0.6}


def groups(**sizes):
    return np.repeat(np.array(list(sizes), object), list(sizes.values()))


def test_a_group_that_the_model_is_blind_to_stands_out_on_every_measure():
    rows = lists(0, blind=100)
    table = compare_groups(rows, groups(a=100, b=200), "x").table
    own = rows["learner"] < 100
    assert table["missed_rate"].tolist() == [1, round(1 - rows["flagged"][~own & (rows["label"] == 1)].mean(), 3)]
    assert table["calibration_gap"][0] == round((rows["risk"] - rows["label"])[own].mean(), 3)
    assert table["abroca"] == pytest.approx([0.35, 0.35], abs=0.06)
    assert max(table[name][0] for name in P_VALUES) < 0.05


def test_groups_treated_alike_rarely_stand_out():
    tables = [compare_groups(lists(seed, 150), groups(a=50, b=50, c=50), "x").table for seed in range(40)]
    assert sum(min(table[name].min() for name in P_VALUES) < 0.05 for table in tables) <= 5


def test_a_difference_between_courses_is_not_laid_on_their_groups():
    rows = lists(0, blind=100)
    rows["course"] = (rows["learner"] >= 100).astype(int)
    table = compare_groups(rows, groups(a=100, b=200), "x").table
    assert {table[name][0] for name in P_VALUES} == {1}
    assert table["missed_rate_expected"].tolist() == table["missed_rate"].tolist()


def test_small_groups_are_neither_named_nor_counted():
    found = compare_groups(lists(0), groups(a=143, b=138, c=19), "x")
    assert (found.table["group"].tolist(), found.table["learners"].tolist()) == (["a", "b"], [140, 140])
    assert found.hidden == 1
    assert len(compare_groups(lists(0), groups(a=290, b=10), "x").table["group"]) == 0


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_the_verdict_names_the_group_that_fares_worse_on_each_measure(names):
    blind, other = names
    said = fairness_summary.verdict(compare_groups(lists(0, blind=100), groups(**{blind: 100, other: 200}), "x"))
    assert said.startswith(f"A clear gap, larger than chance would explain. Group {blind} fares worse: 100% missed")
    assert said.count(f"Group {blind} fares worse") == 3 and f"Group {other}" not in said


def test_a_gap_near_the_usual_level_is_borderline_with_every_seed():
    """Of 50 absentees in each group, 30 and 19 are missed, which is near p = 0.05."""
    learner = np.arange(200)
    rows = {"learner": learner, "risk": np.full(200, np.nan), "label": (learner % 100 < 50) * 1.0}
    rows |= dict.fromkeys(("course", "list", "order"), learner * 0)
    rows["flagged"] = learner % 100 < np.where(learner < 100, 20, 31)
    for seed in range(6):
        said = fairness_summary.verdict(compare_groups(rows, groups(a=100, b=100), "x", seed))
        assert said.startswith("Borderline") and "Group a fares worse: 60% missed, against 38% for b" in said
