"""Reports that hold only some learners, or name none."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from report.schools import AS_OF, all_text, read_rows, write_school

import stopout
from stopout.report.splitting import file_name

TUTORS = ("../../Tutor A", "tutor a", "")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    log, roster = write_school(tmp_path_factory.mktemp("school"), {"Algebra": 25, "Botany": 20}, TUTORS)
    return lambda out, **options: stopout.predict(log, as_of=AS_OF, roster=roster, out=out, **options)


@pytest.mark.parametrize(("asked", "column"), [("Tutor", "tutor"), ("course", "course_id")])
def test_each_part_holds_its_own_learners_and_no_others(run, tmp_path, asked, column):
    run(tmp_path, split_by=asked)
    rows = read_rows(tmp_path / "at_risk.csv")
    files = {row[column]: tmp_path / row["report"] for row in rows}
    assert sorted(files.values()) == sorted((tmp_path / "reports").iterdir())
    for value, path in files.items():
        text = all_text(path)
        for row in rows:
            assert {row[name] in text for name in ("learner_id", "name", "email", "phone")} == {row[column] == value}
        assert [other for other in files if other and other != value and other in text] == []
        assert "private-log" not in text and "confidential" not in text
        assert path.stat().st_mode & 0o777 == 0o600


def test_anonymous_reports_name_nobody_and_the_csv_holds_the_key(run, tmp_path, visit):
    run(tmp_path, split_by="tutor", anonymize=True)
    pages = list(tmp_path.rglob("*.html"))
    assert len(pages) == 1 + len(TUTORS)
    for path in pages:
        assert not re.search(r"sim-\d|Zoë|example\.org|tutor[ -]a\b|Set \d|tel-\d", path.name + all_text(path), re.I)
    aliases = {row["alias"] for row in read_rows(tmp_path / "at_risk.csv") if row["flagged"] == "true"}
    assert set(visit(tmp_path / "report.html").locator("#list .name").all_text_contents()) == aliases != set()


def test_a_later_run_removes_stale_parts_and_nothing_else(run, tmp_path):
    run(tmp_path, split_by="tutor")
    (tmp_path / "reports/report-notes.html").write_text("mine")
    run(tmp_path, split_by="course")
    assert {path.name.split("-")[1] for path in (tmp_path / "reports").iterdir()} == {"algebra", "botany", "notes.html"}
    run(tmp_path)
    assert [path.name for path in (tmp_path / "reports").iterdir()] == ["report-notes.html"]


def test_files_that_only_look_like_parts_are_kept(run, tmp_path):
    written = tmp_path / run(tmp_path, split_by="course").table["report"][0]
    mine = {
        "report-term-2026100112.html": b"<title>Mine: term</title>",
        "report-kept-0123456789.html": written.read_bytes(),
    }
    for name, content in mine.items():
        (tmp_path / "reports" / name).write_bytes(content)
    run(tmp_path)
    assert {path.name: path.read_bytes() for path in (tmp_path / "reports").iterdir()} == mine


def test_an_unknown_column_names_the_choices_and_loses_nothing(run, tmp_path):
    run(tmp_path, split_by="tutor")
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    with pytest.raises(stopout.StopoutError, match=r"`split_by` campus.*course_id, name, email, tutor"):
        run(tmp_path, split_by="campus")
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before


@given(st.text(min_size=1), st.text(min_size=1))
def test_any_text_gives_a_plain_file_name_of_its_own(one, other):
    name = file_name(one * 30)
    assert re.fullmatch(r"report-[\w-]*-[0-9a-f]{10}\.html", name) and len(name.encode()) < 255
    assert (file_name(one).casefold() == file_name(other).casefold()) == (one == other)
