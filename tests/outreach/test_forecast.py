import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from logs import START, day, everyone, school, visits
from sklearn.metrics import roc_auc_score

import stopout

LOG = school()


def listed(log, as_of, **options):
    return stopout.predict(log, as_of=day(as_of), **options).to_pandas()


def absent(log, table, as_of):
    return ~table.learner_id.isin(log.learner_id[(log.time >= day(as_of + 1)) & (log.time < day(as_of + 8))])


def test_the_list_has_every_started_learner_in_order():
    table, known = listed(LOG, 30), LOG[LOG.time < day(31)]
    last_seen = known.groupby("learner_id").time.max()[table.learner_id]
    assert table.days_absent.tolist() == (30 - (last_seen - START).dt.days).tolist()
    assert set(table.learner_id) == set(known.learner_id)
    assert table.status.tolist() == sorted(np.where(table.days_absent < 7, "active", "lapsed"))
    for _, group in table.groupby(["course_id", "status"]):
        assert group["rank"].tolist() == list(range(1, len(group) + 1))
        assert group.risk.is_monotonic_decreasing
    assert table.reasons.all()


LATER_ROWS = st.lists(
    st.tuples(
        st.sampled_from(["c0", "c1", "new"]),
        st.sampled_from(["sim-0001", "sim-0050", "newcomer"]),
        st.integers(0, 500 * 86_400),
        st.sampled_from(["video", "wiki"]),
        st.sampled_from(["item-1", "unseen"]),
    ),
    min_size=1,
    max_size=30,
)


@settings(max_examples=12)
@given(as_of=st.integers(3, 40), keep=st.floats(0, 1), added=LATER_ROWS, seed=st.integers(0, 99))
def test_neither_what_comes_after_the_day_nor_the_order_of_rows_matters(as_of, keep, added, seed):
    midnight = pd.Timestamp(day(as_of + 1))
    extra = pd.DataFrame(added, columns=LOG.columns)
    extra["time"] = midnight + pd.to_timedelta(extra.time, "s")
    changed = pd.concat(
        [LOG[LOG.time < midnight], LOG[LOG.time >= midnight].sample(frac=keep, random_state=seed), extra]
    )
    shuffled = changed.sample(frac=1, random_state=seed)
    pd.testing.assert_frame_equal(listed(shuffled, as_of), listed(LOG, as_of), check_exact=True)


def test_the_same_input_gives_the_same_files_from_any_container(tmp_path):
    LOG.to_csv(tmp_path / "log.csv.gz", index=False)
    for name, log in {
        "file": tmp_path / "log.csv.gz",
        "pandas": LOG,
        "polars": pl.DataFrame({name: column.tolist() for name, column in LOG.items()}),
    }.items():
        stopout.predict(log, out=tmp_path / name)
    for file in ("at_risk.csv", "model.json"):
        assert len({(tmp_path / name / file).read_bytes() for name in ("file", "pandas", "polars")}) == 1


@pytest.mark.parametrize(("starter", "how"), [(True, "starter model"), (False, "days absent")])
def test_with_no_outcome_yet_it_ranks_and_says_how(starter, how):
    prediction = stopout.predict(
        visits({"keen": range(7), "some": [0, 2, 4], "once": [0]}), as_of=day(6), starter=starter
    )
    assert prediction.table["learner_id"].tolist() == ["once", "some", "keen"]
    assert np.isnan(prediction.table["risk"]).all()
    assert any("No week's outcome is known" in note and how in note for note in prediction.notes)


def test_with_only_one_outcome_it_ranks_and_says_why():
    prediction = stopout.predict(everyone(range(30)), as_of=day(29))
    assert np.isnan(prediction.table["risk"]).all()
    assert any("everyone stayed" in note for note in prediction.notes)


def test_a_day_before_the_log_is_refused():
    with pytest.raises(stopout.StopoutError, match="no learner activity on or before 2023-12-01"):
        listed(LOG, -31)


def test_a_course_unlike_the_others_gets_its_own_rate():
    random = np.random.default_rng(0)
    fickle = visits({f"f{n}": np.flatnonzero(random.random(49) < 0.08) for n in range(150)}, "fickle")
    log = pd.concat([school([400], 7).drop(columns="object"), fickle.assign(time=pd.to_datetime(fickle.time))])
    for _, table in listed(log, 41).query("status == 'active'").groupby("course_id"):
        assert table.risk.mean() == pytest.approx(absent(log, table, 41).mean(), abs=0.1)


@pytest.mark.parametrize(("name", "as_of"), [("kdd2015-daily", "2014-06-12"), ("oulad", "2013-05-06")])
def test_on_real_logs_it_is_far_ahead_of_the_rule_and_calibrated(data, name, as_of):
    log = pd.read_csv(data / name / "events.csv.gz", dtype={"learner_id": str}, parse_dates=["time"])
    number = (pd.Timestamp(as_of) - START).days
    table = listed(log, number, starter=False).query("status == 'active'")
    truth = absent(log, table, number)
    assert roc_auc_score(truth, table.risk) > roc_auc_score(truth, table.days_absent) + 0.1
    assert table.risk.mean() == pytest.approx(truth.mean(), abs=0.08)


def test_a_quiet_week_in_the_last_run_raises_this_runs_risk_and_leaves_the_order(tmp_path):
    old, new = school([300], 8).assign(course_id="old"), school([100], 8, seed=1).assign(course_id="new")
    old = old[~((old.learner_id < "sim-0100") & (old.time >= day(35)) & (old.time < day(42)))]
    log = pd.concat([old.assign(time=old.time - pd.Timedelta(days=364)), new])
    lists = []
    for series in ("same", "other"):
        (tmp_path / "courses.csv").write_text(f"course_id,start,series\nold,{day(-364)},same\nnew,{day(0)},{series}\n")
        lists.append(listed(log, 34, courses=tmp_path / "courses.csv").query("status == 'active'"))
    assert lists[0].learner_id.tolist() == lists[1].learner_id.tolist()
    assert lists[0].risk.mean() > lists[1].risk.mean() + 0.02


def test_a_non_breaking_space_does_not_make_a_second_course():
    log = LOG.assign(course_id=np.where(np.arange(len(LOG)) % 2, "Art 1", "Art\xa01"))
    assert set(listed(log, 30).course_id) == {"Art 1"}


@pytest.mark.parametrize("courses", [["c0"], ["c0", "c1"]])
def test_scoring_in_blocks_changes_no_output(monkeypatch, tmp_path, courses):
    log = LOG[LOG.course_id.isin(courses) & ~LOG.time.between(day(18), day(26))]
    stopout.predict(log, as_of=day(40), out=tmp_path / "whole", threads=1)
    monkeypatch.setattr("stopout.feature_groups.learner_days.LEARNERS_PER_BLOCK", 7)
    stopout.predict(log, as_of=day(40), out=tmp_path / "blocks", threads=2)
    for name in ("at_risk.csv", "model.json", "report.html"):
        assert (tmp_path / "blocks" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()


def test_a_model_from_a_very_different_log_is_moved_to_this_logs_level_and_says_so(tmp_path):
    random = np.random.default_rng(0)
    binges = {n: range(start, start + 6) for n, start in enumerate(random.integers(0, 40, 600))}
    stopout.predict(visits(binges | {"stays": range(46)}, "mooc"), as_of=day(40), out=tmp_path, starter=False)
    log = school(sizes=[400])
    prediction = stopout.predict(log, as_of=day(34), model=tmp_path / "model.json")
    active = prediction.to_pandas().query("status == 'active'")
    assert active.risk.mean() == pytest.approx(absent(log, active, 34).mean(), abs=0.1)
    assert any("does not fit this log" in note for note in prediction.notes)
