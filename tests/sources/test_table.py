import gzip
from datetime import date, datetime

import openpyxl
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stopout import StopoutError

HEADER = "course_id,learner_id,time,event"
ROWS = [
    "c,007,2024-01-13 09:30:00,video",
    "c,José Müller,2024-01-14 21:05:00,problem",
    "c,210700000000005651,2024-02-01 00:10:00,access",
]
CLEAN = "\n".join([HEADER, *ROWS]) + "\n"
EVENTS = sorted(tuple(row.split(",")) for row in ROWS)

SAVED_AS = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces after separators": CLEAN.replace(",", ", "),
    "quoted": "\n".join('"' + line.replace(",", '","') + '"' for line in CLEAN.splitlines()),
    "a byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
    "a title": "Activity report,,,\r\n\r\nExported by,someone\r\n" + CLEAN.replace("\n", "\r\n"),
    "a line for Excel": "sep=;\n" + CLEAN.replace(",", ";"),
    "blank rows": "\n" + CLEAN.replace("video\n", "video\n\n  \n,,,\n") + ",,,\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "other headings": CLEAN.replace(HEADER, "Course, STUDENT ID ,Date/Time,Event Type"),
    "other case": CLEAN.replace("video", "Video").replace("problem", " PROBLEM."),
    "gzip": gzip.compress(CLEAN.encode("cp1252")),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_table_as_people_save_it_reads_like_the_clean_one(way, read, write):
    result = read(write(SAVED_AS[way]))
    assert (result.events, result.left_out) == (EVENTS, {})


@pytest.mark.parametrize("name", ["Éloïse Côté", "Muñoz", "O\u2019Neil", "Åström"])
def test_one_accented_name_far_down_a_windows_file_survives(name, read, write):
    content = "user,time\n" + "a,2024-01-01\n" * 6000 + f"{name},2024-01-01\n"
    assert set(read(write(content.encode("cp1252"))).learners) == {"a", name}


def test_a_workbook_is_read_from_whichever_sheets_hold_the_log(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on this export"])
    for number, learner in enumerate((12, "007")):
        sheet = book.create_sheet(f"week {number}")
        for row in (["Activity"], [], ["Student", "Date"], [learner, datetime(2024, 1, 2 + number, 8, 30)]):
            sheet.append(row)
    book.save(tmp_path / "log.xlsx")
    assert read(tmp_path / "log.xlsx").events == [
        ("course", "007", "2024-01-03 08:30:00", "other"),
        ("course", "12", "2024-01-02 08:30:00", "other"),
    ]


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pl.LazyFrame])
def test_frames_keep_whole_ids_and_bare_dates(make, read):
    frame = make({"user": [7.0, None, 12.0], "day": [date(2024, 3, 1)] * 3, "clicks": [2, 1, 1]})
    result = read(frame, timezone="America/Lima")
    assert [event[1:3] for event in result.events] == [(id, "2024-03-01 00:00:00") for id in ("12", "7", "7")]
    assert result.left_out == {"blank learner": 1}


def test_a_frames_index_may_hold_its_zoned_times(read):
    times = pd.DatetimeIndex(["2024-03-01 23:30"], tz="UTC", name="time")
    assert read(pd.DataFrame({"learner": ["a"]}, times), timezone="Asia/Tokyo").times == ["2024-03-02 08:30:00"]


def test_columns_can_be_named_or_switched_off(read, write):
    path = write("Who,Seen,Course,count\na,2024-01-02,x,5\n")
    with pytest.raises(StopoutError, match=r"Who, Seen.*`column` learner_id=NAME `column` time=NAME"):
        read(path)
    events = read(path, column=["learner_id=who", "time=Seen", "course_id=", "count="]).events
    assert events == [("course", "a", "2024-01-02 00:00:00", "other")]
    with pytest.raises(StopoutError, match="no column Whom"):
        read(path, column={"learner_id": "Whom", "time": "Seen"})
    with pytest.raises(StopoutError, match="should be like learner_id=Student"):
        read(path, column=["pupil=Who"])


def test_the_date_and_the_clock_may_have_a_column_each(read, write):
    assert read(write("User,Date,Time\na,13/01/2024,9:05 PM\n")).times == ["2024-01-13 21:05:00"]


def test_a_column_of_durations_called_time_gives_way_to_the_date(read, write):
    assert read(write("User,Time,Date\na,35,2024-01-13\n")).times == ["2024-01-13 00:00:00"]


@pytest.mark.parametrize("header", ["", "event,kind\n", "Event name,Kind\n"])
def test_own_kinds_come_before_guesses(header, read, write):
    names = ("Lab", "ping", "Quiz started", "zzz", "page_view")
    log = write(["user,time,action", *(f"a,2024-01-0{day},{name}" for day, name in enumerate(names, 1))])
    result = read(log, kinds=write(header + "lab,Wiki\nping,ignore\n"))
    assert (result.kinds, result.left_out) == (["wiki", "problem", "other", "access"], {"ignored by `kinds`": 1})
    with pytest.raises(StopoutError, match="maps Lab to lecture"):
        read(log, kinds={"Lab": "lecture"})


def test_a_role_column_marks_staff(read, write):
    result = read(write("user,time,role\na,2024-01-01,Student\nb,2024-01-01,Non-editing teacher\nc,2024-01-01,\n"))
    assert (result.learners, result.staff) == (["a", "c"], {"b"})


def test_counts_may_group_their_thousands(read, write):
    result = read(write('user;time;count\na;2024-01-01;1.200\nb;2024-01-01;"2.0"\nc;2024-01-01;0\nd;2024-01-01;n/a\n'))
    assert (len(result.events), result.left_out) == (1202, {"count of zero": 1, "unreadable count": 1})


def test_ids_that_went_through_floats_meet_their_whole_selves(read, write):
    assert read([write("user,time\n12.0,2024-01-01\n"), write("user,time\n12,2024-01-02\n")]).learners == ["12"]


def test_ids_that_a_spreadsheet_rounded_are_refused(read, write):
    with pytest.raises(StopoutError, match="rounded the ids"):
        read(write("user,time\n2.107E+16,2024-01-01\n"))


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(1, 3)), min_size=1, max_size=12), st.integers(0, 3))
def test_overlapping_exports_count_once_and_repeats_within_one_are_kept(read, rows, cut):
    frame = pd.DataFrame([(learner, f"2024-01-0{day}", day) for learner, day in rows], columns=["user", "time", "k"])
    parts = [part for part in (frame[frame.k <= cut + 1], frame[frame.k >= cut]) if len(part)]
    assert [(event[1], int(event[2][9])) for event in read(parts).events] == sorted(rows)


def test_roles_are_matched_whole_and_those_not_understood_are_named_however_far_down(read, write):
    rows = ['a,2024-01-01,"[""Learner""]"'] * 300 + ['b,2024-01-01,"[""Instructor""]"', "c,2024-01-01,Design student"]
    result = read(write(["actor_id,timestamp,membership_role", *rows]))
    assert (result.learners, result.staff) == (["a", "c"], {"b"})
    assert [note for note in result.log.notes if '"Design student"' in note and "Learner" not in note]


def test_an_address_is_one_learner_in_any_case(read, write):
    rows = ["Ab,2024-01-01"] * 300 + ["Ada@Example.org,2024-01-01", "ada@example.org,2024-01-02"]
    assert read(write(["user,time", *rows])).learners == ["Ab", "ada@example.org"]


def test_what_never_happens_in_a_course_is_no_damage(read, write):
    sorts = ["CREATE,SESSION,", "UPDATE,PROFILE,", "CREATE,SUBMISSION,7", "READ,DOCUMENT,7"]
    rows = [f"a,2024-01-{day:02} 10:0{at}:00,{sort}" for day in range(1, 11) for at, sort in enumerate(sorts)]
    result = read(write(["username,last_event_timestamp,action_type,item_type,course_id", *rows]))
    assert (result.kinds, result.left_out) == (["problem", "access"] * 10, {"outside any course": 20})


def test_a_course_that_is_written_only_on_its_first_row_is_damage(read, write):
    with pytest.raises(StopoutError, match="blank course"):
        read(write([HEADER, "c,a,2024-01-01,video", *[",a,2024-01-02,video"] * 20]))


@pytest.mark.parametrize("other", ["user,time\nb,2024-01-01\n", "date,student\n2024-01-01,b\n", CLEAN])
def test_a_table_with_no_course_is_never_put_with_others_in_silence(other, read, write):
    path = write("user,time\na,2024-01-01\n", "art.csv")
    assert [note for note in read([path, write(other)]).log.notes if "No course is named" in note and "art.csv" in note]
    assert read(path).log.notes == []


def test_a_table_beside_a_fuller_log_is_never_skipped_in_silence(read, write):
    write(CLEAN, "export/log.csv")
    result = read(write("user,time\na,2024-01-01\n", "export/extra.csv").parent)
    assert result.events == EVENTS
    assert [note for note in result.log.notes if "extra.csv" in note]
