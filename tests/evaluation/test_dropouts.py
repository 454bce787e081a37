import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from logs import day, everyone, school, visits
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier

import stopout
from stopout.evaluation.dropouts import find_dropouts
from stopout.evaluation.replay import Replay

COUNTS = ["learners", "dropped_out", "contacts", "put_forward", "in_time", "too_late", "false_alarms"]
COURSES = pd.DataFrame({"course_id": ["c"], "start": [day(0)], "end": [day(69)]})
LOG = pd.concat(
    [everyone(range(70), size=12), visits({"fails": range(70), "leaves": range(21), "once": [0, 72]})],
)


def roster(outcomes):
    table = pd.DataFrame({"learner_id": [*LOG.learner_id.unique(), "never"], "course_id": "c"})
    table["withdrawn"] = table.learner_id.map({"leaves": day(30)})
    ends = {"fails": "failed", "leaves": "withdrawn", "once": "failed", "never": "failed"}
    return table.assign(outcome=table.learner_id.map(ends).fillna("passed")) if outcomes else table


def replayed(rows, left):
    """From a tuple for each prediction: day, learner, days absent, rank, flagged and whether they dropped out."""
    as_of, learner, days_absent, rank, flagged, dropped_out = np.array(rows, float).T
    predictions = {
        "as_of": as_of.astype(int).astype("datetime64[D]"),
        "course_id": np.full(len(rows), "c", object),
        "days_absent": days_absent,
        "dropout_rank": rank.astype(int),
        "dropout_risk": rank * np.nan,
        "flagged": flagged == 1,
        "dropped_out": dropped_out,
        "reachable": np.ones(len(rows), bool),
        **dict.fromkeys(("finished", "withdrawn"), np.zeros(len(rows), bool)),
    }
    return Replay(predictions, learner.astype(int), {"left": np.array(left)}, True, "failing or withdrawing")


def test_two_lists_of_two_are_counted_by_person_beside_the_rule():
    # Learners 0, 1 and 2 drop out, on days 30, 10 and never having come. Learners 3 and 4 pass.
    first = [(7, 0, 0, 1, 1, 1), (7, 1, 1, 3, 0, 1), (7, 2, np.nan, 4, 0, 1), (7, 3, 5, 2, 1, 0), (7, 4, 2, 5, 0, 0)]
    second = [(14, 0, 1, 1, 1, 1), (14, 1, 4, 2, 1, 1), (14, 3, 0, 3, 0, 0), (14, 4, 9, 4, 0, 0)]
    found = find_dropouts(replayed(first + second, [30, 10, -1000, 60, 60]))
    counts = pd.DataFrame(found.counts).set_index("list")
    assert counts.loc["stopout", [*COUNTS, "median_days_ahead"]].tolist() == [5, 3, 4, 3, 1, 1, 1, 23]
    assert counts.loc["days-absent rule", COUNTS].tolist() == [5, 3, 4, 4, 0, 2, 2]
    metrics = pd.DataFrame(found.metrics).set_index("metric")
    assert metrics.loc["hits", ["model", "rule"]].tolist() == [3 / 4, 2 / 4]
    assert metrics.loc["auc", ["model", "rule"]].tolist() == pytest.approx([(4 / 6 + 1) / 2, (2 / 6 + 2 / 4) / 2], 1e-3)


def test_one_who_is_put_forward_only_after_coming_back_for_good_is_a_false_alarm():
    counts = find_dropouts(replayed([(7, 0, 2, 1, 0, 1), (49, 0, 0, 1, 1, 0)], [5])).counts
    assert [counts[name][0] for name in COUNTS] == [1, 1, 1, 1, 0, 0, 1]


@given(st.lists(st.tuples(st.integers(0, 3), st.booleans()), min_size=1, max_size=24))
def test_the_rule_makes_as_many_contacts_whatever_the_ties(cells):
    rows = [(7 * (n // 6), n % 6, absent, n % 6, flagged, n % 2) for n, (absent, flagged) in enumerate(cells)]
    counts = find_dropouts(replayed(rows, [10] * 6)).counts
    assert counts["contacts"].tolist() == [sum(flagged for _, flagged in cells)] * 2
    assert (counts["in_time"] + counts["too_late"] + counts["false_alarms"] == counts["put_forward"]).all()


@pytest.mark.parametrize(
    ("outcomes", "means", "expected"),
    [
        (True, "failing or withdrawing", [16, 4, 129, 16, 2, 2, 12, (63 + 14) / 2]),
        # Staying away is not judged within two weeks of the end, so the last list's 13 contacts do not count.
        (False, "staying away for four weeks", [16, 3, 116, 16, 1, 2, 13, 14]),
    ],
)
def test_a_course_in_which_everyone_reachable_is_put_forward(tmp_path, outcomes, means, expected):
    """Thirteen learners are on all nine lists, from day 6 to day 62. The other three are on the first four."""
    result = stopout.backtest(LOG, as_of=day(76), roster=roster(outcomes), courses=COURSES, top=99, out=tmp_path)
    written = pd.read_csv(tmp_path / "dropouts.csv")
    assert written[[*COUNTS, "median_days_ahead"]].to_numpy().tolist() == [expected] * 2
    assert {result.dropouts.means, *written.dropout_means} == {means}
    assert f"opping out here means {means}" in (tmp_path / "backtest.html").read_text(encoding="utf-8")


def test_a_log_that_stops_on_the_last_day_of_its_course_is_judged_on_outcomes():
    result = stopout.backtest(LOG, as_of=day(69), roster=roster(outcomes=True), courses=COURSES, weeks=1)
    assert result.dropouts.means == "failing or withdrawing"
    assert result.dropouts.counts["dropped_out"][0] == 3  # the fourth had withdrawn before this list


def test_the_outcomes_of_a_course_that_is_still_running_are_not_used(tmp_path):
    options = {"roster": roster(outcomes=True), "courses": COURSES, "out": tmp_path}
    result = stopout.backtest(LOG, as_of=day(48), **options)
    lost = pd.DataFrame(result.predictions).pivot(index="learner_id", columns="as_of", values="dropped_out")
    assert result.dropouts.means == "staying away for four weeks"
    np.testing.assert_array_equal(lost.loc["fails"], [0, 0, 0, np.nan, np.nan, np.nan])
    np.testing.assert_array_equal(lost.loc["leaves"], [0, 0, 1, np.nan, np.nan, np.nan])

    assert stopout.backtest(LOG, as_of=day(48), weeks=2, **options).dropouts.counts == {}
    assert "too early to say who dropped out" in (tmp_path / "backtest.html").read_text(encoding="utf-8")
    assert not (tmp_path / "dropouts.csv").exists()


def test_a_rival_that_learned_dropping_out_is_scored_on_it():
    log, models = school(sizes=[150], weeks=10), {"tree": DecisionTreeClassifier(max_depth=3)}
    result = stopout.backtest(log, as_of=day(69), weeks=4, models=models)
    rows = pd.DataFrame(result.predictions).query("reachable and dropped_out.notna()")
    came = log.learner_id[log.time >= day(42)]
    assert set(rows.as_of) == {pd.Timestamp(day(41))} and (rows.dropped_out == ~rows.learner_id.isin(came)).all()
    auc = pd.DataFrame(result.comparison).query("metric == 'auc'").set_index("name").value
    expected = [roc_auc_score(rows.dropped_out, each) for each in (rows["score tree"], -rows.dropout_rank)]
    assert auc[["tree", "stopout"]].tolist() == pytest.approx(expected)
    assert any("No model is compared" in note for note in stopout.backtest(log, weeks=1, models=models).notes)
