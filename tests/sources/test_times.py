from datetime import datetime, timedelta

import duckdb
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stopout import StopoutError
from stopout.sources.times.clock import Clock

EVENING = datetime(2024, 2, 3, 20, 5)


@pytest.fixture(scope="module")
def parse():
    with duckdb.connect() as db:
        db.execute("set TimeZone = 'UTC'")

        def parse(text, clock, sample=()):
            return db.execute(f"select {clock.read('text', sample)} from (select ? as text)", [text]).fetchone()[0]

        yield parse


@pytest.mark.parametrize(
    "text",
    [
        *(
            "2024-02-03 20:05:00",
            "2024-02-03T20:05",
            "2024/2/3 20:05",
            "2024-02-03 08:05 PM",
            "2024-02-03 20:05:00 UTC",
        ),
        *(
            "2024-02-03T21:35:00.0000000+01:30",
            "Sat Feb 03 2024 21:05:00 GMT+0100 (CET)",
            "2024-02-03 17:05 GMT-3",
            "2024-02-03 23:35 +330",
            "3/02/24, 20:05",
            "03.02.2024 20:05",
            "3/02/24 às 20:05",
        ),
        *("3. Februar 2024, 20:05:00", "3 févr. 24, 20:05", "3 de febrero de 2024, 20:05", "3 feb 2024, 8:05 p.m."),
        *(
            "Saturday, 3 February 2024, 8:05\u202fPM",
            "Feb 3rd, 2024 at 8:05pm",
            "2024年2月3日 20:05",
            "03-FEB-24 20.05.00",
        ),
        *("1706990700", "1706990700000", "1706990700000000", "1.7069907E9", "45325.8368055556", "20240203200500"),
    ],
)
def test_every_spelling_gives_one_time_whether_or_not_it_was_expected(text, parse):
    assert parse(text, Clock("UTC", order="dmy")) == parse(text, Clock("UTC", order="dmy"), [text]) == EVENING


@pytest.mark.parametrize("text", ["2024-02-30", "2024-02-03 25:00", "3 Smarch 2024", "01/02/2024", "12", "", "soon"])
def test_what_is_not_surely_a_time_is_null(text, parse):
    assert parse(text, Clock(), ["2024-01-01"]) is None


@given(
    st.datetimes(datetime(2001, 1, 1), datetime(2060, 1, 1)),
    st.sampled_from([("%d/%m/%y %H:%M", "dmy"), ("%m-%d-%Y %I:%M %p", "mdy"), ("%y/%m/%d %H:%M", "ymd")]),
    st.booleans(),
)
def test_a_written_time_reads_back(parse, time, spelling, expected):
    text = time.strftime(spelling[0])
    assert parse(text, Clock(order=spelling[1]), [text] * expected) == time.replace(second=0, microsecond=0)


def log(*times):
    return ["user,time", *(f'a,"{time}"' for time in times)]


def test_a_timezone_moves_only_times_that_state_a_zone(read, write):
    path = write(
        log("2024-07-01T22:30:00Z", "2024-01-02T00:30:00+02:00", "1704238200", "2024-01-04 23:30", "2024-01-05")
    )
    assert [time[5:16] for time in read(path, timezone="Europe/Madrid").times] == [
        *("01-01 23:30", "01-03 00:30", "01-04 23:30", "01-05 00:00", "07-02 00:30")
    ]
    with pytest.raises(StopoutError, match="`timezone` Madrid is unknown"):
        read(path, timezone="Madrid")


def test_a_date_far_down_the_file_settles_the_order(read, write):
    assert read(write(log(*["01/02/2024"] * 9000, "01/13/2024"))).times[0] == "2024-01-02 00:00:00"


def test_ambiguous_dates_name_the_option(read, write):
    path = write(log("01/02/2024", "03/02/2024"))
    with pytest.raises(StopoutError, match=r"01/02/2024 could have.*`date_order`"):
        read(path)
    assert read(path, date_order="mdy").times == ["2024-01-02 00:00:00", "2024-03-02 00:00:00"]


def test_each_file_has_its_own_order_and_an_ambiguous_one_follows_the_rest(read, write):
    day_first, month_first, unclear = write(log("13/01/2024")), write(log("01/14/2024")), write(log("02/03/2024"))
    assert [time[5:10] for time in read([day_first, month_first]).times] == ["01-13", "01-14"]
    assert [time[5:10] for time in read([month_first, unclear]).times] == ["01-14", "02-03"]
    with pytest.raises(StopoutError, match="`date_order`"):
        read([day_first, month_first, unclear])


def test_two_orders_in_one_file_are_refused(read, write):
    with pytest.raises(StopoutError, match="mixes dates like 13/01/2024 and 01/14/2024"):
        read(write(log("13/01/2024", "01/14/2024", "02/03/2024")))


@pytest.mark.parametrize("spelling", ["%y/%m/%d", "%d/%m/%y", "%m/%d/%y"])
@pytest.mark.parametrize("start", [datetime(2024, 3, 5), datetime(2012, 12, 20)])
def test_two_digit_years_are_found_wherever_they_stand(spelling, start, read, write):
    days = [start + timedelta(day) for day in range(20)]
    assert read(write(log(*(day.strftime(spelling) for day in days)))).times == list(map(str, days))


def test_dates_with_no_year_take_it_from_the_option_and_may_cross_new_year(read, write):
    path = write(log("2 Jan, 09:00", "20 Dec, 10:00", "3 Nov, 11:00"))
    with pytest.raises(StopoutError, match=r"no year.*`year`"):
        read(path)
    assert [time[:10] for time in read(path, year=2024).times] == ["2023-11-03", "2023-12-20", "2024-01-02"]


@pytest.mark.parametrize("zone", ["-08:00", "+13:00", "-0800", " GMT-8", " PST", " CEST", "Z"])
def test_without_a_timezone_a_time_keeps_its_own_day(zone, parse):
    text = f"2024-02-03T20:05:00{zone}"
    assert parse(text, Clock()) == parse(text, Clock(), [text]) == EVENING
    assert parse(text, Clock(), ["2024-01-01T10:00:00+01:00"]) == EVENING


def test_a_zone_that_changes_its_name_in_summer_loses_no_rows(read, write):
    path = write(log(*["2024-03-30 23:30 GMT"] * 300, "2024-04-01 00:30 BST"))
    for zone in (None, "Europe/London"):
        assert read(path, timezone=zone).times[-2:] == ["2024-03-30 23:30:00", "2024-04-01 00:30:00"]


def test_an_abbreviation_is_not_moved_to_another_zone(read, write):
    path = write(log("2024-01-05 23:30 CET"))
    assert read(path, timezone="Europe/Madrid").times == ["2024-01-05 23:30:00"]
    with pytest.raises(StopoutError, match=r"zone CET.*Leave out `timezone`"):
        read(path, timezone="Asia/Tokyo")


@pytest.mark.parametrize("name", ["BST", "ist", "CST", "EST"])
def test_an_ambiguous_timezone_is_refused(name, read, write):
    with pytest.raises(StopoutError, match=f"`timezone` {name} is ambiguous"):
        read(write(log("2024-01-05")), timezone=name)


IMPOSSIBLE = [(29, 2, 2018), (30, 2, 2024), (31, 4, 2019), (0, 3, 2020), (4, 13, 2018), (3, 25, 2031), (45, 45, 2020)]


@settings(max_examples=60)
@given(
    st.dates(datetime(2010, 1, 1).date(), datetime(2026, 1, 1).date()),
    st.sampled_from([4, 9, 20, 70, 400]),
    st.sampled_from(
        ["{d}/{m:02}/{y:02}", "{m}/{d}/{y:02}", "{y:02}/{m:02}/{d:02}", "{d}.{m}.{Y}", "{Y}-{m:02}-{d:02}"]
    ),
    st.sampled_from(IMPOSSIBLE),
    st.integers(0, 240),
)
def test_one_impossible_date_changes_that_row_at_most(read, write, start, length, spelling, impossible, position):
    def spell(day, month, year):
        return spelling.format(d=day, m=month, y=year % 100, Y=year)

    def times(texts):
        try:
            return read(write(log(*texts))).times
        except StopoutError as error:
            assert "`date_order`" in str(error)
            return None

    days = [start + timedelta(row * length // 240) for row in range(240)]
    texts = [spell(day.day, day.month, day.year) for day in days]
    clean = times(texts)
    assert clean == [f"{day} 00:00:00" for day in days] or (clean is None and max(day.day for day in days) <= 12)
    texts.insert(position, spell(*impossible))
    assert times(texts) == clean


def test_an_impossible_day_of_many_rows_does_not_put_the_year_first(read, write):
    result = read(write(log(*[f"{day}/03/18" for day in range(7, 29)] * 9, *["29/02/18"] * 15)))
    assert (result.times[0][:10], result.times[-1][:10], len(result.times)) == ("2018-03-07", "2018-03-28", 198)


@pytest.mark.parametrize("stray", ["01/02/2024", "3 Feb"])
def test_a_stray_spelling_does_not_stop_a_log_of_plain_dates(stray, read, write):
    assert read(write(log(stray, *["2024-03-05"] * 50))).times == ["2024-03-05 00:00:00"] * 50


def test_files_of_one_day_each_are_judged_together(read, write):
    paths = [write(log(f"24/03/{day}")) for day in (14, 15, 16)]
    assert [time[:10] for time in read(paths).times] == ["2024-03-14", "2024-03-15", "2024-03-16"]


def test_a_year_that_could_stand_first_or_last_is_asked_for(read, write):
    with pytest.raises(StopoutError, match=r"year first or last.*`date_order` ymd"):
        read(write(log("24/03/15", "24/03/16")))


def test_ids_that_a_spreadsheet_rounded_are_refused_and_round_ones_are_not(read, tmp_path):
    def sheet(learners, course):
        frame = pd.DataFrame({"learner_id": learners, "course_id": course, "time": "2024-03-05"})
        frame.to_excel(tmp_path / "log.xlsx", index=False)
        return tmp_path / "log.xlsx"

    with pytest.raises(StopoutError, match="rounded the ids"):
        read(sheet([3.10400000000002e16] * 3, 3.10400000000007e16))
    learners = ["31040000000000200", "31040000000000201"]
    assert [event[1] for event in read(sheet(learners, "31040000000000700")).events] == learners


def test_ids_that_were_saved_with_zeros_for_their_last_digits_are_refused(read, write):
    with pytest.raises(StopoutError, match="rounded the ids"):
        read(write(["user,time", "31040000000000200,2024-03-05", "31040000000000300,2024-03-05"]))


def test_a_month_is_known_by_three_letters_or_more_that_start_only_its_names():
    known = {"jan": 1, "ene": 1, "févr": 2, "märz": 3, "mrt": 3, "mai": 5, "juin": 6, "juil": 7, "dez": 12}
    unknown = dict.fromkeys(("ja", "jui", "uary", "janx", "decembers"))
    for word, month in (known | unknown).items():
        query = f"select month({Clock().read('text')}) from (select ? as text)"
        assert duckdb.execute(query, [f"3 {word} 2024 10:00"]).fetchall() == [(month,)], word


@pytest.mark.parametrize("sample", ["28. September 2025, 21:34", "Sep 28 2025 21:34", "28 de mayo de 2025, 21:34"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3. März 2024, 20:05", datetime(2024, 3, 3, 20, 5)),
        ("3. März 24, 20:05", datetime(2024, 3, 3, 20, 5)),
        ("DEZ 3 2024 20:05", datetime(2024, 12, 3, 20, 5)),
        ("3 de agosto de 2024, 20:05", datetime(2024, 8, 3, 20, 5)),
        ("30. Februar 2024, 20:05", None),
        ("3. Smarch 2024, 20:05", None),
    ],
)
def test_a_month_that_the_first_rows_do_not_name_is_read_too(parse, sample, text, expected):
    assert parse(text, Clock(), [sample]) == expected


@pytest.mark.parametrize("spelling", ["%d/%m/%Y %H:%M", "%m/%d/%Y", "%d.%m.%Y %H:%M:%S"])
def test_a_lone_two_digit_year_among_full_ones_is_read(spelling, read, write):
    days = [datetime(2024, 3, 13) + timedelta(row // 200) for row in range(3000)]
    times = [*(day.strftime(spelling) for day in days[:-1]), days[-1].strftime(spelling.replace("Y", "y"))]
    assert read(write(log(*times))).times == list(map(str, days))
