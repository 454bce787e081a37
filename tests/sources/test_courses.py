from datetime import date

import pytest

from stopout import StopoutError, predict
from stopout.activity.history import open_history
from stopout.core.options import Options
from stopout.core.schedule import Schedule

LOG = "course,user,time\nc,a,2024-01-01\n"
EXPECTED = Schedule(
    date(2024, 1, 8),
    date(2024, 3, 29),
    (date(2024, 2, 1), date(2024, 3, 1)),
    ((date(2024, 2, 12), date(2024, 2, 18)),),
    "pottery",
)


@pytest.mark.parametrize(
    "table",
    [
        "course_id,start,end,deadlines,breaks,series\nc,2024-01-08,2024-03-29,2024-03-01 2024-02-01,"
        "2024-02-12..2024-02-18,pottery",
        "Term dates\n\nCourse;Start date;End date;Due dates;Holidays;Series\n"
        "c;8.1.2024;29.3.2024;1.2.2024, 1.3.2024;12.2.2024 - 18.2.2024;pottery",
        'course,from,to,deadline,break,series\nc,"Jan 8, 2024",29 March 2024,"Feb 1, 2024",,pottery\n'
        "c,,,2024-03-01,2024-02-12 to 2024-02-18,",
    ],
)
def test_a_table_of_courses_as_people_type_it(table, read, write):
    assert read(write(LOG), courses=write(table)).log.schedules == {"c": EXPECTED}


def test_a_log_that_names_no_course_takes_the_one_in_the_table(read, write):
    table = write("course,user,start\nPottery,12.0,2024-01-01\n")
    log = read(write("user,time\n12,2024-01-01\n"), courses=table, roster=table).log
    assert (list(log.schedules), log.roster.course_ids[0], log.roster.keys[0][0]) == (["course"], "course", "12")


def test_the_table_overrides_a_data_sets_dates_cell_by_cell(read, write):
    write("course_id,from,to\nc,2024-01-01,2024-02-01\n", "date.csv")
    schedules = read(write(LOG), courses=write("course,start,end\nc,,2024-03-01\n")).log.schedules
    assert schedules == {"c": Schedule(date(2024, 1, 1), date(2024, 3, 1))}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("c,soon,2024-03-01", '"soon" is not a date'),
        ("c,01/02/2024,03/04/2024", "`date_order`"),
        ("c,2024-03-01,2024-01-01", "before it starts"),
        ("c,2024-01-01,\nc,2024-01-02,", "both 2024-01-01 and 2024-01-02"),
        ("c,2024-01-01,\nd,2024-01-01,\ne,2024-01-01", "Line 4 .* does not fit"),
    ],
)
def test_mistakes_are_named(rows, message, read, write):
    with pytest.raises(StopoutError, match=message):
        read(write(LOG), courses=write(f"course,start,end\n{rows}\n"))


def test_courses_match_in_any_spelling_and_a_table_that_matches_none_is_refused(write):
    log = write("course,user,time\ncourse-v1:K+G+1,a,2024-01-01\nPottery,a,2024-01-01\n")
    with open_history(log, Options(courses=write("course,start\nK/G/1,2023-12-01\npottery,2023-12-02\n"))) as source:
        assert [source.log.schedules[course].start.day for course in ("course-v1:K+G+1", "Pottery")] == [1, 2]
    with pytest.raises(StopoutError, match='matches no course: it has "Glazing"'):
        predict(log, courses=write("course,start\nGlazing,2023-12-01\n"))
