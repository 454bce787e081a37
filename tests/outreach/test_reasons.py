"""Reasons are true of the learner, few, and what a teacher would say. The next step follows from the first."""

import re

import pandas as pd
import pytest
from logs import START, day, everyone, school, visits

import stopout

CLASS = everyone(range(35))


def listed(log, as_of=34, **options):
    return stopout.predict(log, as_of=day(as_of), **options).to_pandas().set_index("learner_id")


def essay(handed_in, due=25, **columns):
    rows = pd.DataFrame({"learner_id": [f"c{n:02}" for n in handed_in], "submitted": day(24), **columns})
    return pd.concat([pd.DataFrame({"due": [due and day(due)]}), rows]).assign(item="Essay 2")


@pytest.mark.parametrize(
    ("days", "reason", "kind"),
    [
        ([30], "came only once, 4 days ago", "looked_once"),
        ([0, 1, 2], "not seen for 32 days", "long_gone"),
        (range(25), "not seen for 10 days", "gone_quiet"),
        ([*range(28), 33], "came on 1 day in the last week, down from about 7 a week", "fading"),
        (range(0, 35, 4), "came on 7 days in the last four weeks (a typical classmate came on 28)", "occasional"),
        (range(31, 35), "started late, 3 days ago", "newcomer"),
        (range(33), "nothing in particular stands out", "steady"),
    ],
)
def test_each_habit_is_told_in_plain_words(days, reason, kind):
    learner = listed(pd.concat([CLASS, visits({"x": days})])).loc["x"]
    assert (learner.reasons.split(" | ")[0], learner.kind) == (reason, kind)


def test_missed_work_comes_first_and_decides_the_next_step():
    table = listed(CLASS, work=essay(range(17)))
    assert table.reasons["c19"] == "has not handed in Essay 2, due 9 days ago (85% of the class has)"
    assert table.kind["c19"] == "missed_work" and "work" in table.next_step["c19"]
    assert set(table.nsmallest(3, "dropout_rank").index) == {"c17", "c18", "c19"}


def test_work_with_no_date_is_missed_once_most_of_the_class_has_handed_it_in():
    assert (
        listed(CLASS, work=essay(range(14), due=None)).reasons["c19"]
        == "has not handed in Essay 2 (70% of the class has)"
    )
    assert "missed_work" not in set(listed(CLASS, work=essay(range(10), due=None)).kind)


def test_work_is_not_missed_before_its_date_or_an_extension_or_if_hardly_anyone_did_it():
    extension = pd.DataFrame({"learner_id": ["c19"], "item": "Essay 2", "due": day(40)})
    table = listed(CLASS, work=pd.concat([essay(range(17)), extension]))
    assert sorted(table.index[table.kind == "missed_work"]) == ["c17", "c18"]
    for work in (essay(range(17), due=36), essay(range(3))):
        assert "missed_work" not in set(listed(CLASS, work=work).kind)


def test_a_low_mark_is_a_reason_from_the_day_that_it_is_known():
    work = essay(range(20), score=[30] + [70] * 19, marked=day(33))
    assert listed(CLASS, work=work).reasons["c00"] == "scored 30 in Essay 2 (the class's mean is 68)"
    assert listed(CLASS, as_of=32, work=work).kind["c00"] == "steady"


def test_reasons_are_few_and_their_numbers_are_the_learners_own():
    log = school(sizes=[200])
    table, ages = listed(log, 41), 41 - (log.time - START).dt.days
    assert table.reasons.str.count(r"\|").max() == 1
    assert not table.reasons[table.flagged].str.contains("nothing in particular").any()
    truths = {
        r"not seen for (\d+)": ages.groupby(log.learner_id).min(),
        r"came on (\d+) days? in the last four weeks": ages[ages < 28].groupby(log.learner_id).nunique(),
        r"has opened (\d+) of": log.groupby("learner_id").object.nunique(),
    }
    for pattern, truth in truths.items():
        said = {name: int(found[1]) for name, text in table.reasons.items() if (found := re.search(pattern, text))}
        assert said and said == truth[list(said)].to_dict()
