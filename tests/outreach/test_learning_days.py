import pandas as pd
import pytest
from logs import DAY_0, day, everyone, school

import stopout
from stopout.activity.history import open_history
from stopout.core.options import Options
from stopout.outreach import learning
from stopout.targets import learning_days
from stopout.targets.dropout import NOT_PASSING
from stopout.targets.target import ABSENCE


@pytest.fixture
def small_sample(monkeypatch):
    """Lets a small log count as one with plenty of evidence."""
    monkeypatch.setattr(learning_days, "AMPLE_EVIDENCE", 500)
    monkeypatch.setattr(learning_days, "LARGE_LOG", 500)


def learning_weeks(log, weeks, target=ABSENCE, **options):
    with open_history(log, Options(threads=1, **options)) as history:
        days = [learning_days.Evidence(history.snapshots(DAY_0 + 7 * week), target).learning_day() for week in weeks]
    return [(each - DAY_0) / 7 for each in days]


def test_a_small_log_is_learned_from_every_week():
    assert learning_weeks(everyone(range(210)), range(1, 30)) == list(range(1, 30))


def test_a_steady_course_is_learned_again_once_it_has_a_quarter_more_evidence(small_sample):
    # By week w, the labels of 7w - 7 days are known.
    assert sorted(set(learning_weeks(everyone(range(210)), range(1, 30)))) == [1, 2, 3, 4, 5, 7, 9, 12, 15, 19, 24]


def test_new_evidence_is_learned_from_after_half_a_year_however_little_it_is(small_sample):
    log = pd.concat([everyone(range(700)), everyone(range(140), 300, "large")])
    *_, before, last = sorted(set(learning_weeks(log, range(40, 100, 5))))
    assert last - before == 26


def test_a_new_course_is_learned_from_at_once_and_whenever_its_evidence_has_doubled(small_sample):
    log = pd.concat([everyone(range(210), 100), everyone(range(168, 210), 5, "new")])
    assert learning_weeks(log, range(24, 30)) == [24, 24, 26, 26, 28, 28]


def test_outcomes_are_learned_from_once_their_run_has_ended(small_sample, tmp_path):
    log = pd.concat([everyone(range(70), course="a"), everyone(range(50, 210), course="b")])
    (tmp_path / "courses.csv").write_text(f"course_id,start,end\na,{day(0)},{day(69)}\n")
    (tmp_path / "roster.csv").write_text(
        "course_id,learner_id,outcome\n" + "".join(f"a,a{n:02},{'passed' if n % 2 else 'failed'}\n" for n in range(20))
    )
    tables = {name: tmp_path / f"{name}.csv" for name in ("courses", "roster")}
    assert learning_weeks(log, [9, 10, 11, 25], NOT_PASSING, **tables) == [9, 10, 10, 10]


def test_a_backtest_fits_once_for_several_weeks_and_still_equals_predict(small_sample, monkeypatch, tmp_path):
    earlier = school((60,), 6, seed=1).assign(course_id="earlier")
    log = pd.concat([earlier.assign(time=earlier.time - pd.Timedelta(weeks=20)), school((50, 40), 16)])
    (tmp_path / "courses.csv").write_text(f"course_id,start,series\nearlier,{day(-140)},s\nc0,{day(0)},s\n")
    options, fits, learn = {"courses": tmp_path / "courses.csv"}, [], learning._learn
    monkeypatch.setattr(learning, "_learn", lambda *arguments: fits.append(1) or learn(*arguments))
    replayed = pd.DataFrame(stopout.backtest(log, as_of=day(111), weeks=7, **options).predictions)
    assert len(fits) < 10
    columns = ["learner_id", "rank", "risk", "dropout_rank", "dropout_risk", "flagged"]
    for as_of, rows in replayed.groupby("as_of"):
        said = stopout.predict(log[log.time < as_of + pd.Timedelta(days=1)], as_of=as_of.date(), **options).to_pandas()
        pd.testing.assert_frame_equal(rows[columns].reset_index(drop=True), said[columns], check_exact=True)
