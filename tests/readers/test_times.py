from datetime import datetime, timedelta

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stopout import StopoutError
from stopout.readers.times import Clock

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
    assert parse(text, Clock(order="dmy")) == parse(text, Clock(order="dmy"), [text]) == EVENING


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
    with pytest.raises(StopoutError, match="--timezone Madrid is unknown"):
        read(path, timezone="Madrid")


def test_a_date_far_down_the_file_settles_the_order(read, write):
    assert read(write(log(*["01/02/2024"] * 9000, "01/13/2024"))).times[0] == "2024-01-02 00:00:00"


def test_ambiguous_dates_name_the_option(read, write):
    path = write(log("01/02/2024", "03/02/2024"))
    with pytest.raises(StopoutError, match=r"01/02/2024 could have.*--date-order"):
        read(path)
    assert read(path, date_order="mdy").times == ["2024-01-02 00:00:00", "2024-03-02 00:00:00"]


def test_each_file_has_its_own_order_and_an_ambiguous_one_follows_the_rest(read, write):
    day_first, month_first, unclear = write(log("13/01/2024")), write(log("01/14/2024")), write(log("02/03/2024"))
    assert [time[5:10] for time in read([day_first, month_first]).times] == ["01-13", "01-14"]
    assert [time[5:10] for time in read([month_first, unclear]).times] == ["01-14", "02-03"]
    with pytest.raises(StopoutError, match="--date-order"):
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
    with pytest.raises(StopoutError, match=r"no year.*--year"):
        read(path)
    assert [time[:10] for time in read(path, year=2024).times] == ["2023-11-03", "2023-12-20", "2024-01-02"]
