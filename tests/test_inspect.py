from datetime import date

import pytest

import stopout
from stopout.cli import main

LOG = """course,user,time,event,role
c,a,2024-01-01,video,
c,a,2024-01-01,video,
c,b,2024-01-09,problem,
c,b,never,problem,
c,t,2024-01-02,wiki,teacher
c,t,2024-01-03,wiki,
c,r,2024-01-20,wiki,
"""


def test_every_row_is_either_an_event_or_left_out_for_a_reason(tmp_path):
    for name, content in {"a.csv": LOG, "b.csv": LOG, "roster.csv": "user,role\nr,Tutor\n"}.items():
        (tmp_path / name).write_text(content)
    found = stopout.inspect(tmp_path, roster=tmp_path / "roster.csv")
    (course,) = found.courses
    assert (course.first_day, course.last_day, course.learners, course.events) == (
        date(2024, 1, 1),
        date(2024, 1, 9),
        2,
        3,
    )
    assert (found.kinds, found.problem) == ({"video": 2, "problem": 1}, None)
    assert [(each.learner_id, each.since) for each in found.staff] == [("r", None), ("t", date(2024, 1, 2))]
    assert {group.reason: group.rows for group in found.left_out} == {
        "also in another file": 5,
        "missing or impossible time": 2,
        "other activity of staff": 2,
        "staff role": 2,
    }
    assert repr(found) == "<Inspection: 14 rows (table), 1 course, 2 learners>"
    assert found.to_pandas()[["course_id", "events"]].to_numpy().tolist() == [["c", 3]]


def test_staff_whose_rows_have_no_time_still_have_a_sign(tmp_path):
    (tmp_path / "log.csv").write_text(LOG + "c,u,never,wiki,teacher\n")
    signs = {each.learner_id: each.sign for each in stopout.inspect(tmp_path / "log.csv").staff}
    assert signs == {"t": "staff role", "u": "staff role"}


def test_a_stray_visit_is_activity_but_no_part_of_the_term(tmp_path):
    visits = [f"{learner},2024-01-{day:02}" for learner in range(20) for day in range(1, 29)]
    (tmp_path / "log.csv").write_text("\n".join(["user,time", *visits, "0,2025-03-01"]))
    (course,) = stopout.inspect(tmp_path / "log.csv").courses
    assert (course.term, course.last_day) == ((date(2024, 1, 1), date(2024, 1, 28)), date(2025, 3, 1))


def test_side_tables_that_miss_the_logs_ids_are_pointed_out(tmp_path):
    (tmp_path / "log.csv").write_text("course,user,time\nc,007,2024-01-01\nd,7,2024-01-01\n")
    (tmp_path / "other.csv").write_text("course,user,start\nd,7,2024-01-01\n")
    notes = stopout.inspect(tmp_path, roster=tmp_path / "other.csv", courses=tmp_path / "other.csv").notes
    assert [note.rpartition("such as ")[2] for note in notes] == ["007.", "c."]


def test_a_log_too_broken_to_use_is_still_described(tmp_path, capsys):
    (tmp_path / "log.csv").write_text("user,time\na,\x1b[2Jnever\n" + "b,never\n" * 50)
    with pytest.raises(SystemExit, match="cannot be used"):
        main(["inspect", str(tmp_path / "log.csv")])
    printed = capsys.readouterr().out
    assert "missing or impossible time" in printed
    assert "a, [2Jnever" in printed
