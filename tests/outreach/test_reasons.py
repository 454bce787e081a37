"""The reasons that the report shows are the model's own."""

import numpy as np
import pandas as pd
import pytest

from stopout.activity.history import open_history
from stopout.commands import simulation
from stopout.core.days import day_number
from stopout.core.options import Options
from stopout.feature_groups.learner_days import LearnerDays
from stopout.feature_groups.matrix import feature_matrix
from stopout.outreach.forecast import forecast
from stopout.outreach.reasons import BEHAVIOURS, GOOD_SIGN, behaviour_effects, explain, typical_learners
from stopout.outreach.recipe import Recipe


def features_today(snapshot):
    learners = snapshot.activity.learners
    return feature_matrix(LearnerDays(snapshot, np.arange(len(learners.id)), np.full(len(learners.id), snapshot.as_of)))


@pytest.fixture(scope="module", params=[(6, True), (6, False), (1, True), (1, False)], ids=str)
def case(request):
    """A learned model with and without the starter, the starter alone, and the days-absent rule."""
    weeks, starter = request.param
    day = day_number(simulation.last_day(weeks))
    with open_history(pd.DataFrame(simulation.simulate({"Algebra": 200}, weeks)), Options()) as source:
        model = forecast(source, day, Recipe(starter=starter), explained=False).model
        (features,) = source.snapshots(day).gather(features_today)
    course = np.zeros(features.values.shape[1], int)
    typical = typical_learners([features], course)
    effects = behaviour_effects(model, features, typical, course)
    reasons = explain(model, features, typical, course)
    return model.scores(features) - model.scores(typical), effects, reasons, features


def test_the_behaviours_add_up_to_the_difference_from_a_typical_classmate(case):
    difference, effects, _, _ = case
    assert effects.sum(0) == pytest.approx(difference, abs=1e-3)


def test_each_reason_carries_its_behaviours_effect_and_says_which_way_it_goes(case):
    _, effects, reasons, _ = case
    learner, place = np.nonzero(reasons.behaviour >= 0)
    effect = effects[reasons.behaviour[learner, place], learner]
    assert len(effect) > 100 and reasons.effect[learner, place] == pytest.approx(effect)
    assert [text.startswith(GOOD_SIGN) for text in reasons.text[learner, place]] == (effect < 0).tolist()


def test_those_at_risk_are_given_their_strongest_reasons_first(case):
    difference, effects, reasons, _ = case
    at_risk = np.argsort(-difference)[:40]
    shown = reasons.effect[at_risk].clip(0)
    assert (shown[:, 0] > 0).all() and (np.diff(shown) <= 0).all()
    # The very strongest is passed over only where its numbers would seem to say the opposite.
    assert (reasons.behaviour[at_risk, 0] == effects.argmax(0)[at_risk]).mean() >= 0.8


def test_the_numbers_in_a_reason_are_the_learners_own(case):
    _, _, reasons, features = case
    learner, place = np.nonzero(reasons.behaviour >= 0)
    for row, text, number in zip(learner, reasons.text[learner, place], reasons.behaviour[learner, place], strict=True):
        wordings = BEHAVIOURS[number].wordings
        phrases = [each.phrase(round(float(features[each.feature][row] / each.unit))) for each in wordings]
        assert text.removeprefix(GOOD_SIGN).partition(" (")[0] in phrases
