import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from trials import SCHOOLS, coverage

from stopout.core.tables import stack, take
from stopout.evaluation.effect import compare_draws, judge_trial
from stopout.report import effect_summary


def week(forward, held, share=0.5, day=0, first=None):
    """One week's draws, from how many of how many came back in each group."""
    yes = np.concatenate([np.arange(size) < back for back, size in (forward, held)])
    return {
        "day": np.full(len(yes), day),
        "learner_id": np.arange(len(yes)) + (day * 10_000 if first is None else first),
        "share": np.full(len(yes), share),
        "held_back": np.arange(len(yes)) >= forward[1],
        "yes": yes.astype(float),
    }


def compared(*weeks):
    draws = stack(weeks)
    return compare_draws("returned", draws, draws["yes"])


@pytest.mark.parametrize(
    ("forward", "held", "low", "high"),
    [((56, 70), (48, 80), 0.0524, 0.3339), ((9, 10), (3, 10), 0.1705, 0.8090), ((0, 10), (0, 20), -0.1611, 0.2775)],
)
def test_independent_draws_give_the_intervals_that_newcombe_published(forward, held, low, high):
    found = compared(week(forward, held))
    assert (found.difference_low, found.difference_high) == pytest.approx((low, high), abs=1e-4)


@pytest.mark.parametrize("planted", [0, 0.1])
@pytest.mark.parametrize("school", SCHOOLS)
def test_the_interval_covers_the_truth(school, planted):
    found = coverage(SCHOOLS[school], planted)
    assert found.trials >= 495
    assert 0.93 <= found.covered <= 0.97
    assert found.estimate == pytest.approx(planted, abs=0.02)


def test_a_hard_week_with_a_large_share_is_no_effect():
    found = compared(week((72, 90), (8, 10), share=0.1), week((10, 50), (10, 50), day=7))
    assert (found.put_forward_yes, found.put_forward, found.held_back_yes, found.held_back) == (82, 140, 18, 60)
    assert found.difference == pytest.approx(0)


def test_the_same_learners_again_add_nothing():
    once = compared(week((60, 100), (50, 100)))
    again = compared(*(week((60, 100), (50, 100), day=day, first=0) for day in (0, 14, 28)))
    assert (again.difference_low, again.difference_high) == pytest.approx(
        (once.difference_low, once.difference_high), abs=0.002
    )


def test_the_weeks_that_it_asks_for_are_enough_and_not_many_more():
    def after(weeks):
        return compared(*(week((20, 40), (5, 10), 0.2, 7 * number) for number in range(weeks)))

    needed = 6 + after(6).more_weeks
    assert needed == pytest.approx(0.25 * (1 / 40 + 1 / 10) * (1.96 / 0.05) ** 2, rel=0.1)
    assert after(needed + 3).more_weeks == 0 < after(needed - 3).more_weeks


@pytest.mark.parametrize(
    ("forward", "held", "words"),
    [
        ((9, 10), (0, 4), "too early"),
        ((80, 100), (50, 100), "helped"),
        ((50, 100), (80, 100), "Fewer"),
        ((55, 100), (50, 100), "not yet clear"),
        ((1010, 2000), (1000, 2000), "either way"),
    ],
)
def test_the_verdict_claims_no_more_than_the_interval(forward, held, words):
    draws = week(forward, held)
    trial = judge_trial(draws, {"returned": draws["yes"]}, ~draws["held_back"])
    assert words in effect_summary.verdict(trial)
    assert ("more week" in effect_summary.next_step(trial)) == (words in ("too early", "not yet clear"))


ROW = st.tuples(st.integers(0, 9), st.sampled_from([0.2, 0.5]), st.booleans(), st.sampled_from([0, 1, math.nan]))


@settings(derandomize=True, deadline=None)
@given(st.lists(ROW, min_size=20, max_size=60))
def test_swapping_the_groups_mirrors_the_interval_in_any_order_of_rows(rows):
    draws = dict(zip(("learner_id", "share", "held_back", "yes"), map(np.array, zip(*rows, strict=True)), strict=True))
    draws |= {"day": np.zeros(len(rows), int), "yes": draws["yes"].astype(float)}
    found = compared(draws)
    swapped = compared(take(draws | {"held_back": ~draws["held_back"]}, np.arange(len(rows))[::-1]))
    assert found.measured == swapped.measured
    if found.measured:
        assert -1.0001 <= found.difference_low <= found.difference <= found.difference_high <= 1.0001
        assert found.difference_low == pytest.approx(-swapped.difference_high, abs=1e-9)
