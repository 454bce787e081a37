import numpy as np
import pytest

from stopout.evaluation.dropouts import Dropouts
from stopout.evaluation.metrics import measure, scored_rows
from stopout.evaluation.replay import Replay
from stopout.evaluation.tallies import tally
from stopout.report import absence_summary, dropout_summary


def absence_rows(highest_risk, size=300):
    random = np.random.default_rng(0)
    score = random.random(size)
    said = {"score": score, "risk": score * highest_risk, "absent": (random.random(size) < score / 2) * 1.0}
    said |= {"course_id": np.full(size, "A", object), "as_of": np.full(size, "2024-03-04", "datetime64[D]")}
    said |= {"status": np.full(size, "active", object), "days_absent": random.integers(0, 7, size) * 1.0}
    said |= {"flagged_for_absence": score > 0.8, "finished": np.zeros(size, bool), "withdrawn": np.zeros(size, bool)}
    replayed = Replay(said, np.arange(size), {}, False, "")
    rows = absence_summary.rows(measure(replayed, None), tally(scored_rows(replayed, "active")), False)
    return {row["label"]: row for row in rows}


def test_accuracy_and_f1_have_no_figure_where_no_risk_reaches_a_half():
    low, high = absence_rows(0.49), absence_rows(0.9)
    for label in ("Accuracy", "F1"):
        assert low[label]["model"] == "\N{EN DASH}" and "no risk reached 50%" in low[label]["meaning"]
        assert high[label]["model"].value > 0
    assert low["AUC"]["model"].value > 0.6


def test_too_little_data_gives_no_figure_at_all():
    assert absence_rows(0.9, size=15) == {}


@pytest.mark.parametrize(
    ("in_time", "too_late", "ending"),
    [
        ([21, 29], [9, 9], "more different dropouts in time: 29 against 21."),
        ([2, 2], [2, 4], "more different dropouts in time or too late: 6 against 4."),
        ([9, 5], [1, 2], "or too few stayed."),
    ],
)
def test_the_verdict_owns_up_when_the_rule_reached_more_dropouts(in_time, too_late, ending):
    counts = {"in_time": in_time, "too_late": too_late, "contacts": [485, 485], "put_forward": [75, 173]}
    dropouts = Dropouts("", {name: np.array(pair) for name, pair in counts.items()}, {}, {})
    assert dropout_summary.verdict(dropouts).endswith(ending)
    assert "410 repeat a name from an earlier list, as do 312 of the rule's" in dropout_summary.repeats(dropouts)
