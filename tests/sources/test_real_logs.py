"""Real exports, against counts made here with the standard library alone."""

import csv
import gzip
import json
import re
from collections import Counter
from datetime import UTC, date, datetime

import openpyxl
import pytest

import stopout
from stopout.sources.platforms import moodle_events, moodle_wording
from stopout.sources.row_types import RowType

# What the learners of the real reports do. Their other rows are the system's, or name nobody.
MOODLE_ACTIVITY = re.compile(
    r"viewed|[Ss]ubmi(ssion (created|updated)|tted)|uploaded|accepted|Meeting|downloaded|updated\."
)


def rows_of(path, encoding="utf-8"):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding=encoding, newline="") as file:
        return list(csv.DictReader(file))


def records_of(path):
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.strip() and not line.startswith("#"):
            try:
                yield json.loads(line[line.index("{") :])
            except ValueError:
                yield {}


@pytest.mark.parametrize("term", ["SP18", "SP19", "F19", "SP20", "F20", "SP21"])
def test_moodle_reports(term, data, read):
    path = data / f"moodle/logs_PROG-{term}.csv"
    rows, result = rows_of(path, "cp1252"), read(path)
    expected = Counter(
        (user[1], str(datetime.strptime(row["Time"], "%d/%m/%y, %H:%M")))
        for row in rows
        if (user := re.match(r"The user with id '(\d+)'", row["Description"]))
        and user[1] not in result.staff
        and MOODLE_ACTIVITY.search(row["Event name"])
    )
    assert Counter(event[1:3] for event in result.events if event[1] not in result.staff) == expected
    assert len(result.events) + sum(result.left_out.values()) == len(rows)
    editors = {row["Description"].split("'")[1] for row in rows if row["Event name"] == "Course module updated"}
    assert editors <= result.staff


def test_one_terms_list_has_its_students_and_no_teacher(data):
    rows = rows_of(data / "moodle/logs_PROG-F20.csv", "cp1252")
    given_student_role = {
        row["Description"].split("'")[5] for row in rows if " assigned the role with id '5'" in row["Description"]
    }
    listed = stopout.predict(str(data / "moodle/logs_PROG-*.csv"), as_of="2020-11-29").table
    assert set(listed["course_id"]) == {"Programming F20"}
    assert set(listed["learner_id"]) <= given_student_role
    assert len(listed["learner_id"]) == 33


def test_a_tutor_with_the_sites_own_role_and_work_that_names_nobody(data):
    path = data / "moodle/logs_PROG-F20.csv"
    times = [row["Time"] for row in rows_of(path, "cp1252") if row["Event name"] == "Add Submission"]
    submissions = sum(datetime.strptime(time, "%d/%m/%y, %H:%M") < datetime(2020, 10, 26) for time in times)
    assert 0 < submissions < len(times)
    prediction = stopout.predict(path, as_of="2020-10-25")
    assert "145" not in prediction.table["learner_id"]
    assert any(note.startswith(f"{submissions} submissions to Turnitin") for note in prediction.notes)


def test_the_teachers_of_a_small_class_stay_staff_though_they_hand_in_work(data):
    path = data / "moodle/logs_PROG-SP21.csv"
    rows = rows_of(path, "cp1252")
    editors = {row["Description"].split("'")[1] for row in rows if row["Event name"] == "Course module updated"}
    students = {row["Description"].split("'")[5] for row in rows if " the role with id '5' to" in row["Description"]}
    listed = set(stopout.predict(path).table["learner_id"])
    assert students <= listed
    assert editors
    assert not editors & listed


@pytest.mark.parametrize("day", [date(2020, 3, 15), date(2020, 11, 29)])
def test_later_rows_change_nobodys_activity_or_standing(day, data, read, tmp_path):
    for path in data.glob("moodle/logs_*.csv"):
        rows = rows_of(path, "cp1252")
        with (tmp_path / path.name).open("w", encoding="utf-8", newline="") as file:
            known = csv.DictWriter(file, rows[0])
            known.writeheader()
            known.writerows(row for row in rows if datetime.strptime(row["Time"], "%d/%m/%y, %H:%M").date() <= day)
    whole, cut = read(str(data / "moodle/logs_*.csv"), as_of=day), read(tmp_path)
    assert (cut.events, cut.staff) == (whole.events, whole.staff)


def test_a_report_with_no_year_and_no_ids(data, read):
    path = data / "moodle/reordered_no_year.csv"
    with pytest.raises(stopout.StopoutError, match="`year`"):
        read(path)
    expected = Counter(
        (row["User full name"], str(datetime.strptime(f"2018 {row['Time']}", "%Y %d %b, %H:%M")))
        for row in rows_of(path)
    )
    assert Counter(event[1:3] for event in read(path, year=2018).events) == expected


def test_a_reshaped_workbook(data, read):
    book = openpyxl.load_workbook(data / "moodle/reshaped_events.xlsx", read_only=True)
    echoes = ("Course activity completion updated", "Some content has been posted.")
    book.active.reset_dimensions()
    rows = book.active.iter_rows(min_row=2, values_only=True)
    expected = Counter((row[1], str(row[2].date())) for row in rows if row[4] not in echoes)
    book.close()
    assert Counter((event[1], event[2][:10]) for event in read(data / "moodle/reshaped_events.xlsx").events) == expected


def test_translated_event_names_mean_what_their_classes_do(data):
    for row in rows_of(data / "samples/moodle/event_names_7_languages.csv", "utf-8-sig"):
        component, _, name = row["Event path"].strip("\\").split("\\")
        by_class = moodle_events.EVENTS.get(f"{component}/{name}") or moodle_events.EVENTS.get(name)
        for language in ("en", "es", "de", "fr", "pt", "it"):
            row_type = moodle_wording.row_type(row[f"Component_{language}"], row[f"Event name_{language}"], "")
            if row_type == RowType.STAFF_ACTION:
                assert by_class == row_type or row["Education level"] == "Teaching", (language, name)
            if name in ("course_viewed", "course_module_created", "user_graded", "course_module_completion_updated"):
                assert row_type == by_class, (language, name)


def test_stepik_as_published(data, read):
    path = data / "stepik/submissions.csv.gz"
    expected = Counter(
        (row["user_id"], str(datetime.fromtimestamp(int(row["timestamp"]), UTC))[:19]) for row in rows_of(path)
    )
    assert Counter(event[1:3] for event in read(path).events) == expected


def test_kdd_and_xuetangx(data, read):
    for name, learner in (
        ("kdd2015-raw/log_train.csv", "enrollment_id"),
        ("samples/xuetangx2019/train_log.csv", "username"),
    ):
        expected = Counter((row[learner], row["time"].replace("T", " ")) for row in rows_of(data / name))
        assert Counter(event[1:3] for event in read(data / name).events) == expected


def test_oulad_against_its_plain_table(data):
    expected = Counter()
    for row in rows_of(data / "oulad/events.csv.gz"):
        expected[row["event"]] += int(row["count"])
    kinds = stopout.inspect(data / "oulad/oulad.zip").kinds
    kinds["access"] += kinds.pop("other")  # That table has no kind for questionnaires and live sessions.
    assert kinds == expected


def test_open_edx_samples(data, read):
    paths = sorted((data / "samples/openedx").glob("*.log"))
    for path in paths:
        records, result = list(records_of(path)), read(path, check=False)
        own = [each for each in records if each.get("username") and each["context"].get("course_id")]
        answers = sum(each["event_type"] == "problem_check" and each["event_source"] == "server" for each in own)
        shown = sum(
            each["event_type"] == "showanswer" or each["event_type"].endswith("attempt.submitted") for each in own
        )
        watching = sum(bool(re.fullmatch(r"(?!load)\w+_(video|transcript)", each["event_type"])) for each in own)
        kinds = Counter(result.kinds)
        assert (kinds["problem"], kinds["video"]) == (answers + shown, watching), path.name
        assert result.left_out.get("broken line", 0) == records.count({})
        assert len(result.events) + sum(result.left_out.values()) == len(records)
    assert paths


@pytest.mark.parametrize("name", ["xapi/openedx_aspects_statements.jsonl", "caliper/openedx_caliper_v1p2_events.jsonl"])
def test_repeated_ids_in_samples(name, data, read):
    ids, result = [record["id"] for record in records_of(data / "samples" / name)], read(data / "samples" / name)
    assert result.left_out["repeated event id"] == len(ids) - len(set(ids))
    assert len(result.events) + sum(result.left_out.values()) == len(ids)


@pytest.mark.parametrize(
    ("name", "kinds"),
    [
        (
            "xapi/openedx_aspects_statements.jsonl",
            {"video": 8, "problem": 10, "discussion": 18, "access": 2, "navigate": 5},
        ),
        (
            "openedx/erb_internal_events.jsonl",
            {"video": 16, "problem": 14, "discussion": 18, "access": 2, "navigate": 5},
        ),
    ],
)
def test_kinds_tallied_from_the_samples_verbs_and_names(name, kinds, data, read):
    assert Counter(read(data / "samples" / name).kinds) == kinds


def test_caliper_sample_keeps_the_earliest_event_of_each_id(data, read):
    path = data / "samples/caliper/openedx_caliper_v1p2_events.jsonl"
    earliest = {each["id"]: each for each in sorted(records_of(path), key=lambda each: each["eventTime"], reverse=True)}
    expected = [each["eventTime"][:19].replace("T", " ") for each in earliest.values() if each["type"] != "GradeEvent"]
    assert read(path).times == sorted(expected)


def test_older_moodle_statements(data, read):
    path = data / "samples/xapi/moodle_logstore_xapi_pre2025.jsonl"
    not_activity = re.compile(
        r"user_(logged|created|enrolment)|signup_success|cancel_booking|course_completed|completion_updated|_graded"
    )
    in_a_course = [line for line in path.read_text(encoding="utf-8").splitlines() if 'activitytype/lms/course"' in line]
    assert len(read(path).events) == sum(not not_activity.search(line) for line in in_a_course) == 87


@pytest.mark.parametrize(
    ("name", "events"),
    [
        ("moodle/report_site_en_3x.csv", 4),
        ("caliper/canvas_envelope_v1p1.json", 1),
        ("openedx/tutor_prefixed_tracking.log", 1),
    ],
)
def test_samples_small_enough_to_count_by_eye(name, events, data, read):
    assert len(read(data / "samples" / name).events) == events


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("moodle/event_names_7_languages.csv", "not a log"),
        ("moodle/logstore_partial_rows.jsonl", "no learner activity.*guest"),
        ("openedx/enrollment_trends_tracking.log", "no learner activity.*enrolment"),
        ("openedx/lms_courseware_link_clicked_acceptance_tracking.log", "no learner activity.*not logged in"),
        ("xapi/moodle_logstore_xapi_current.jsonl", "missing or impossible time"),
    ],
)
def test_samples_that_cannot_be_used_say_why(name, message, data, read):
    with pytest.raises(stopout.StopoutError, match=message):
        read(data / "samples" / name)
