import duckdb
import pandas as pd
import pytest
from logs import everyone, visits

import stopout

CLICKS = pd.DataFrame(
    [
        ("a", "2024-01-01 10:00:00", "video", "browser"),
        ("a", "2024-01-01 10:10:00", "video", "browser"),  # 600 s
        ("a", "2024-01-01 12:00:00", "problem", "server"),  # capped at 1800 s
        ("a", "2024-01-03 23:55:00", "problem", "browser"),  # capped at 1800 s
        ("a", "2024-01-04 00:05:00", "wiki", "server"),  # 600 s, across midnight
        ("a", "2024-01-08 09:00:00", "video", "browser"),  # a new week: the gap belongs to neither
        ("a", "2024-01-08 09:00:20", "video", "browser"),
    ],
    columns=["learner_id", "time", "event", "source"],
).assign(course_id="c")


def test_counts_days_and_effective_time_match_a_case_worked_by_hand():
    table = stopout.features(CLICKS)
    columns = ["week", "video", "problem", "wiki", "problem_server", "active_days", "effective_seconds"]
    assert table[columns].to_numpy().tolist() == [[1, 2, 2, 1, 1, 3, 4800], [2, 2, 0, 0, 0, 1, 20]]
    assert stopout.features(CLICKS, idle_minutes=5).effective_seconds.tolist() == [1200, 20]


def test_bare_dates_give_no_effective_time():
    assert not stopout.features(everyone(range(10))).effective_seconds.any()


def test_rows_start_at_the_first_activity_and_labels_stop_where_the_log_does():
    table = stopout.features(pd.concat([everyone(range(31)), visits({"late": [8, 22]})])).query("learner_id == 'late'")
    assert table.week.tolist() == [2, 3, 4, 5]
    assert table.active_days.tolist() == [1, 0, 1, 0]
    assert table.dropout.tolist() == [1, 0, pd.NA, pd.NA]


@pytest.mark.parametrize("name", ["weeks.csv", "weeks.parquet"])
def test_the_table_is_written(tmp_path, name):
    table = stopout.features(CLICKS, tmp_path / name)
    written = pd.read_csv(tmp_path / name) if name.endswith("csv") else duckdb.read_parquet(str(tmp_path / name)).df()
    assert written.effective_seconds.tolist() == table.effective_seconds.tolist()


def test_kdds_counts_add_up_and_its_last_week_has_the_official_label(data):
    table = stopout.features(data / "kdd2015-daily")
    raw = pd.read_csv(data / "kdd2015-daily/events.csv.gz")
    assert table.video.sum() == raw["count"][raw.event == "video"].sum()
    truth = pd.read_csv(data / "kdd2015-daily/truth_train.csv", header=None, index_col=0)[1]
    last = table[table.week == 5]
    assert last.dropout.tolist() == truth[last.learner_id.astype(int)].tolist()
