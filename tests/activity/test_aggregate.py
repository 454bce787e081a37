import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from logs import DAY_0, START, activity_of

from stopout.activity import aggregate, sorting
from stopout.activity.daily import NO_ITEM
from stopout.core.days import day_date
from stopout.core.options import Options
from stopout.engine.workspace import DEFAULT_MEMORY
from stopout.people.census import take_census
from stopout.sources.loading import open_events

CLICKS = st.lists(
    st.tuples(st.sampled_from("ab"), st.sampled_from("xyz"), st.integers(1, 4 * 86_400), st.sampled_from("pqr")),
    min_size=1,
    max_size=60,
)


def frame(clicks):
    log = pd.DataFrame(clicks, columns=["course_id", "learner_id", "second", "object"]).assign(event="video")
    return log.assign(time=START + pd.to_timedelta(log.pop("second"), "s"))


@given(clicks=CLICKS)
def test_days_match_a_plain_group_by(clicks):
    log = frame(clicks).sort_values(["course_id", "learner_id", "time"])
    log["day"] = (log.time - START).dt.days + DAY_0
    log["new"] = ~log.duplicated(["course_id", "learner_id", "object"])
    days = log.groupby(["course_id", "learner_id", "day"])
    log["gap"] = days.time.diff().dt.total_seconds().clip(upper=1800)
    visits = activity_of(frame(clicks)).visits
    assert visits.day.tolist() == days.day.first().tolist()
    assert visits.counts[:, 0].tolist() == days.size().tolist()
    assert visits.seconds.tolist() == days.gap.sum().tolist()
    assert visits.new_items.tolist() == days.new.sum().tolist()


def test_small_chunks_and_blocks_change_nothing(monkeypatch):
    log = frame([(c, who, n * 7001 + 5, "pqr"[n % 3]) for c in "ab" for who in "xyz" for n in range(30)])
    whole = activity_of(log)
    monkeypatch.setattr(sorting, "ROWS_PER_STRETCH", 16)
    monkeypatch.setattr(aggregate, "EVENTS_PER_BLOCK", 20)
    monkeypatch.setattr(aggregate, "BYTES_PER_EVENT", 4 * 10**9 // 70)
    pieces = activity_of(log)
    assert pieces.items.tolist() == whole.items.tolist()
    for name, column in vars(whole.visits).items():
        assert (getattr(pieces.visits, name) == column).all()


@settings(max_examples=8)
@given(clicks=CLICKS, last=st.integers(0, 3))
def test_cutting_activity_at_a_day_equals_counting_the_shorter_log(clicks, last):
    clicks = [*clicks, ("b", "y", 1, "p")]
    cut = activity_of(frame(clicks)).until(DAY_0 + last)
    short = activity_of(frame([click for click in clicks if click[2] < (last + 1) * 86_400]))
    assert (cut.courses.tolist(), cut.learners.id.tolist()) == (short.courses.tolist(), short.learners.id.tolist())
    assert cut.visits.learner.tolist() == short.visits.learner.tolist()
    assert (cut.items.tolist(), cut.item_visit.tolist()) == (short.items.tolist(), short.item_visit.tolist())


def test_a_day_that_ends_at_two_items_at_once_has_no_last_item():
    visits = activity_of(frame([("a", "x", 9, "p"), ("a", "x", 9, "q"), ("a", "y", 9, "p"), ("a", "y", 8, "q")])).visits
    assert (visits.last_item == NO_ITEM).tolist() == [True, False]


@pytest.mark.parametrize("events_at_a_time", [1, 100])
@pytest.mark.parametrize(("first_day", "learners", "days"), [(1, [1, 2], [1, 2]), (3, [], [])])
def test_counting_since_a_day_keeps_everyone_and_only_their_later_visits(
    monkeypatch, events_at_a_time, first_day, learners, days
):
    monkeypatch.setattr(aggregate, "BYTES_PER_EVENT", DEFAULT_MEMORY // events_at_a_time)
    log = frame([("a", who, day * 86_400, "p") for who, day in [("x", 0), ("y", 0), ("y", 1), ("z", 2)]])
    with open_events(log, Options()) as loaded:
        census, since = take_census(loaded.workspace.db, False), day_date(DAY_0 + first_day)
        activity = aggregate.aggregate(loaded.workspace, census, since=since)
    assert activity.learners.id.tolist() == ["x", "y", "z"]
    assert (activity.visits.learner.tolist(), (activity.visits.day - DAY_0).tolist()) == (learners, days)


def test_a_count_beyond_16_bits_is_kept_though_earlier_batches_had_none(monkeypatch):
    monkeypatch.setattr(aggregate, "BYTES_PER_EVENT", DEFAULT_MEMORY)
    log = frame([("a", who, 9, "p") for who in "xyz"]).assign(count=[2**15 - 1, 2**15, 3])
    assert activity_of(log).visits.counts[:, 0].tolist() == [2**15 - 1, 2**15, 3]
