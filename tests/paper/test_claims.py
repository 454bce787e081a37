"""Intervals, and the verdicts that rest on them."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from stopout.paper.algorithms import ALGORITHMS
from stopout.paper.claims import check_claims, judge_lead, judge_level
from stopout.paper.intervals import Estimate, contrast, estimate
from stopout.paper.results import Results


def series(by_course):
    return pd.Series(
        {(course, seed): value for course, values in by_course.items() for seed, value in enumerate(values)}
    ).rename_axis(["course_id", "seed"])


def test_an_interval_is_students_over_the_means_of_courses():
    found = estimate(series({"a": [0, 2], "b": [2, 2], "c": [5, np.nan, 7]}))
    assert (found.low, found.high) == pytest.approx(stats.ttest_1samp([1, 2, 6], 0).confidence_interval())


def test_one_course_has_an_interval_over_seeds_widened_for_their_overlap():
    found = estimate(series({"a": [1, 2, 3]}))
    assert (found.mean, found.margin) == pytest.approx((2, 4.3027 * np.sqrt(1 / 3 + 3 / 7)), abs=1e-3)
    assert np.isnan(estimate(series({"a": [1]})).margin)


def test_two_sets_of_courses_are_compared_by_welchs_interval():
    found = contrast(series({"a": [4], "b": [5], "c": [9]}), series({"d": [1], "e": [2]}))
    expected = stats.ttest_ind([4, 5, 9], [1, 2], equal_var=False).confidence_interval()
    assert (found.low, found.high) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("mean", "margin", "paper", "verdict", "why"),
    [
        (0.02, 0.01, 2.5, "reproduced", ""),
        (0.02, 0.01, None, "reproduced", ""),
        (0.02, 0.01, 12.0, "not reproduced", "a smaller lead"),
        (0.001, 0.01, 2.5, "not reproduced", "a tie"),
        (0.02, 0.05, 2.5, "not reproduced", "too noisy to tell"),
        (0.001, 0.01, None, "not reproduced", "a tie"),
        (0.3986, 0.5089, None, "not reproduced", "too noisy to tell"),
        (-0.0346, 0.0356, 2.54, "not reproduced", "too noisy to tell"),
        (-0.02, 0.01, 2.5, "not reproduced", "reversed"),
        (0.02, np.nan, 2.5, "not tested", "no interval"),
    ],
)
def test_a_lead_is_judged_by_its_interval(mean, margin, paper, verdict, why):
    finding = judge_lead(Estimate(mean, margin), paper)
    assert (finding.verdict, finding.why) == (verdict, why)


def test_a_wide_interval_does_not_reproduce_a_score():
    assert judge_level(Estimate(0.85, 0.2), 89.28).verdict == "not reproduced"
    assert judge_level(Estimate(0.90, 0.2), 89.28).verdict == "reproduced"


@pytest.fixture
def as_the_paper_says():
    """Algorithms rank as in the paper, on courses that differ by more than the algorithms do."""
    random = np.random.default_rng(0)
    order = ["lr", "svm", "tree", "bp", "entropy-net", "lstm", "ga-elm", "elm", "without-fe", "without-ic", "dt-elm"]
    rows = []
    for (rank, name), course, week in product(enumerate(order), range(10), range(1, 6)):
        score = 0.4 + 0.04 * rank + 0.02 * course + 0.01 * week + random.normal(0, 0.001)
        rows.append(
            {"algorithm": name, "course_id": str(course), "week": week, "seed": 1}
            | dict.fromkeys(("accuracy", "auc", "f1", "test_dropout_rate"), score)
            | {"seconds": {"dt-elm": 1, "lstm": 9}.get(name, 3), "selected_features": 3}
            | {"group": "small" if course < 5 else "large"}
        )
    shares = pd.Series({"active_days": 0.4, "discussion": 0.3, "effective_seconds": 0.2, "wiki": 0.1})
    return Results(pd.DataFrame(rows), shares)


def verdicts(results):
    claims = check_claims(results)
    return {claim: {each.verdict for each in findings} for claim, findings in claims.scores.items()} | {
        claim: {finding.verdict} for claim, finding in claims.others.items()
    }


def test_results_like_the_papers_reproduce_every_claim(as_the_paper_says):
    assert set(as_the_paper_says.algorithms) <= set(ALGORITHMS)
    assert set().union(*verdicts(as_the_paper_says).values()) == {"reproduced"}


@pytest.mark.parametrize(("swing", "why"), [(0.00001, "a tie"), (0.002, "too noisy to tell")])
def test_a_tie_in_time_is_judged_against_the_time_taken(as_the_paper_says, swing, why):
    table = as_the_paper_says.table
    swings = (table["algorithm"] == "lstm") * np.where(table["group"] == "small", swing, -swing)
    claims = check_claims(Results(table.assign(seconds=0.003 + swings), as_the_paper_says.importances))
    assert claims.others["LSTM trains slowest"].why == why


def test_the_opposite_results_reproduce_none(as_the_paper_says):
    table = as_the_paper_says.table.assign(selected_features=4)
    for column in ("accuracy", "auc", "f1", "test_dropout_rate", "seconds"):
        table[column] = 1 - table[column]
    found = verdicts(Results(table, as_the_paper_says.importances[::-1]))
    assert set().union(*found.values()) == {"not reproduced"}


def test_a_claim_about_an_algorithm_that_was_not_run_is_not_tested(as_the_paper_says):
    found = verdicts(Results(as_the_paper_says.table.query("algorithm != 'svm'"), as_the_paper_says.importances))
    assert found["DT-ELM leads svm"] == found["DT-ELM leads the mean of the seven baselines"] == {"not tested"}
    assert found["DT-ELM leads lr"] == {"reproduced"}
