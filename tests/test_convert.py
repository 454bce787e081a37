import csv
import re

import duckdb
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stopout
from stopout.cli import main


def test_the_table_is_sorted_and_has_no_staff(tmp_path, capsys):
    log, out = tmp_path / "log.csv", tmp_path / "out" / "events.csv"
    log.write_text("user,time,role\nb,1704103200,\n007,1704106800,\nt,1704103200,\nt,1704203200,Teacher\n")
    main(["convert", str(log), "--out", str(out)])
    assert out.read_text().splitlines() == [
        "course_id,learner_id,time,event",
        "course,007,2024-01-01 11:00:00,other",
        "course,b,2024-01-01 10:00:00,other",
    ]
    assert "Wrote 2 rows" in capsys.readouterr().out


@given(st.lists(st.text("=+-@'\",;é0a", min_size=1, max_size=4), min_size=1, max_size=5))
def test_csv_is_safe_in_a_spreadsheet_and_reads_back_the_same(tmp_path_factory, ids):
    folder = tmp_path_factory.mktemp("convert")
    frame = pd.DataFrame({"user": ids, "time": "2024-01-01 10:00", "item": ids, "count": 2})
    stopout.convert(frame, folder / "direct.parquet")
    stopout.convert(frame, folder / "events.csv")
    stopout.convert(folder / "events.csv", folder / "again.parquet")
    with (folder / "events.csv").open(encoding="utf-8") as file:
        assert not any(cell.startswith(("=", "+", "-", "@")) for row in csv.reader(file) for cell in row)
    for name in ("direct.parquet", "again.parquet"):
        assert duckdb.read_parquet(str(folder / name)).select("learner_id, object").fetchall() == [
            (text, text) for text in sorted(re.sub("^'(?='*[=+@-])", "", text) for text in ids)
        ]


@pytest.mark.parametrize(("out", "message"), [("log.csv", "one of the inputs"), ("events.txt", "end its name")])
def test_a_bad_target_is_refused(out, message, tmp_path):
    (tmp_path / "log.csv").write_text("user,time\na,2024-01-01\n")
    with pytest.raises(stopout.StopoutError, match=message):
        stopout.convert(tmp_path / "log.csv", tmp_path / out)
    assert [path.name for path in tmp_path.iterdir()] == ["log.csv"]


def test_a_log_beside_its_own_conversion_counts_once(tmp_path):
    log, out = tmp_path / "log.csv", tmp_path / "events.csv"
    log.write_text(
        "user,time,event\n" + "".join(f"a,2024-01-01 10:00,{name}_video\n" for name in ("play", "seek", "seek"))
    )
    stopout.convert(log, out)
    found = stopout.inspect([log, out])
    assert (found.kinds, [(group.reason, group.rows) for group in found.left_out]) == (
        {"video": 3},
        [("also in another file", 3)],
    )
