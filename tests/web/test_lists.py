import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st


def ask(team, **query):
    return team.owner.get(team.api + "learners", **query).json()


def names(page):
    return [row["name"] for row in page["rows"]]


def learner(row):
    return {"course_id": row.course_id, "learner_id": row.learner_id}


def opened(visitor, team, row):
    return visitor.get(team.api + "learner", course=row.course_id, id=row.learner_id).json()


@given(
    view=st.sampled_from(["everyone", "flagged", "active"]),
    course=st.sampled_from([None, "c0", "c1"]),
    tutor=st.sampled_from([None, "Tutor A", ""]),
    q=st.sampled_from(["", "AMBER", "1 basalt", "%"]),
    way=st.sampled_from([1, -1]),
    start=st.integers(0, 5),
)
def test_a_page_is_the_runs_table_filtered_sorted_and_cut(team, view, course, tutor, q, way, start):
    rows = team.listed
    rows = rows[{"flagged": rows.flagged, "active": rows.status == "active", "everyone": rows.status != ""}[view]]
    filters = {name: value for name, value in {"course": course, "tutor": tutor}.items() if value is not None}
    for name, value in filters.items():
        rows = rows[rows["course_id" if name == "course" else name] == value]
    texts = {row.name: f"{row.learner_id} {row.name}".lower().replace("á", "a") for row in rows.itertuples()}
    found = [name for name, text in texts.items() if all(word in text for word in q.lower().split())]
    page = ask(team, view=view, q=q, sort="name", way=way, start=start, count=7, **filters)
    assert page["total"] == len(found)
    assert names(page) == sorted(found, key=lambda name: name.replace("Á", "A"))[::way][start : start + 7]


def test_risk_order_is_the_order_of_rank_within_a_course(team):
    flagged = team.listed[team.listed.flagged & (team.listed.course_id == "c0")].sort_values("dropout_rank")
    assert names(ask(team, course="c0")) == flagged["name"].tolist()
    assert names(ask(team, course="c0", way=-1)) == flagged["name"].tolist()[::-1]


def test_the_overview_counts_each_course_for_whoever_asks(team):
    for visitor, rows in ((team.owner, team.listed), (team.tutor, team.own)):
        courses = visitor.get(team.api + "overview").json()["courses"]
        assert {each["course_id"]: each["flagged"] for each in courses} == dict(rows.groupby("course_id").flagged.sum())


def test_the_export_has_the_runs_figures(team):
    rows = list(csv.DictReader(io.StringIO(team.owner.get(team.api + "export").text.lstrip("\ufeff"))))
    expected = {row.name: (str(row.dropout_rank), "true") for row in team.listed[team.listed.flagged].itertuples()}
    assert {row["name"]: (row["dropout_rank"], row["flagged"]) for row in rows} == expected
    assert team.owner.get(team.api + "export", q="nobody").text.count("\n") == 1


def test_a_contact_its_result_a_snooze_and_an_excuse_are_kept(team):
    row = team.own.iloc[-1]
    who = [learner(row)]
    team.tutor.send(team.api + "contacts", learners=who, date="2024-02-05", how="phone", note="<b>=1").json()
    (contact,) = opened(team.tutor, team, row)["contacts"]
    team.tutor.send(team.api + "result", id=contact["id"], result="replied").json()
    team.tutor.send(team.api + "snooze", learners=who, until="2024-03-01").json()
    team.tutor.send(team.api + "excuse", learners=who, excused=True).json()
    seen = opened(team.owner, team, row)
    assert [(each["by"], each["note"], each["result"]) for each in seen["contacts"]] == [("a", "<b>=1", "replied")]
    state = ("last_contacted", "snoozed_until", "excused")
    assert [seen["row"][name] for name in state] == ["2024-02-05", "2024-03-01", True]
    team.tutor.send(team.api + "snooze", learners=who, until=None).json()
    team.tutor.send(team.api + "excuse", learners=who, excused=False).json()
    assert [opened(team.owner, team, row)["row"][name] for name in state] == ["2024-02-05", None, False]


def test_a_reassigned_learner_leaves_their_old_tutor_at_once(team):
    row = team.own.iloc[-2]
    for tutor, status in (("Tutor B", 404), ("Tutor A", 200)):
        team.owner.send(team.api + "reassign", learners=[learner(row)], tutor=tutor).json()
        assert team.tutor.get(team.api + "learner", course=row.course_id, id=row.learner_id).status == status


def test_a_tutors_template_is_theirs_and_the_schools_stands_behind_it(team):
    path, school, own = team.api + "templates", {"subject": "S", "body": "School"}, {"subject": "T", "body": "Own"}
    team.owner.send(path, kind="many", **school).json()
    team.tutor.send(path, kind="many", **own).json()
    assert (team.owner.get(path).json(), team.tutor.get(path).json()) == ({"many": school}, {"many": own})
    team.tutor.send(path, kind="many", subject=None, body=None).json()
    assert team.tutor.get(path).json() == {"many": school}


@pytest.mark.parametrize(
    "change",
    [
        {"date": "soon"},
        {"date": "2999-01-01"},
        {"how": []},
        {"note": "x" * 20_000},
        {"note": "\ud83d"},
        {"learners": 3},
    ],
)
def test_a_bad_contact_is_refused_in_words(team, change):
    row = team.own.iloc[-3]
    fields = {"learners": [learner(row)], "date": "2024-02-05", "how": "phone"} | change
    answer = team.owner.send(team.api + "contacts", **fields)
    assert (answer.status, answer.text.startswith('{"error":')) == (400, True)
    assert opened(team.owner, team, row)["contacts"] == []


@pytest.mark.parametrize("query", [{"view": "all"}, {"sort": "held_back"}, {"start": -1}, {"count": 10**6}])
def test_a_bad_query_is_refused(team, query):
    assert team.owner.get(team.api + "learners", **query).status == 400
