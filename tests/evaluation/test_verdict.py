import pytest

from stopout.evaluation.verdict import DROPPING_OUT, WEEKS_ABSENCE, judge


@pytest.mark.parametrize("question", [DROPPING_OUT, WEEKS_ABSENCE])
@pytest.mark.parametrize(
    ("lowest", "lead", "cases", "words"),
    [
        (0.497, (0.01, 0.2), 50, "were not clearly above chance at"),
        (0.5, (-0.1, 0.2), 50, "were not clearly above chance at"),
        (0.45, (-0.3, -0.1), 50, "were not clearly above chance, and worse than the days-absent rule"),
        (0.51, (0.01, 0.2), 50, "were better than the days-absent rule"),
        (0.51, (-0.1, 0.2), 50, "were not clearly better or worse than the days-absent rule"),
        (0.51, (0.01, 0.2), 9, "too little data"),
    ],
)
def test_a_lead_over_the_rule_counts_only_when_clearly_above_chance(question, lowest, lead, cases, words):
    auc = {"model": 0.6, "model_low": lowest, "rule": 0.5, "difference_low": lead[0], "difference_high": lead[1]}
    assert words in judge(auc, cases, question).finding
