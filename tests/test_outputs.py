import csv
import subprocess
import sys
from pathlib import Path

import duckdb
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from logs import school

import stopout
from stopout import StopoutError
from stopout.engine.csv_tables import ROWS_FORMATTED_AT_ONCE, write_csv, writing_csv
from stopout.engine.formulas import guarded, unguarded
from stopout.engine.outputs import replacing
from stopout.engine.private_folders import private_folder


def contents(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def log(tmp_path):
    school([12], 3).to_csv(tmp_path / "log.csv", index=False)
    return tmp_path / "log.csv"


def test_an_interrupted_run_leaves_earlier_outputs_whole(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path) as folder:
        (folder / "a").write_text("new")
        raise KeyboardInterrupt
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "old"}


def test_a_folder_in_the_way_stops_every_replacement(tmp_path):
    (tmp_path / "a").write_text("old")
    (tmp_path / "b").mkdir()
    with pytest.raises(StopoutError, match="it is a folder"), replacing(tmp_path) as folder:
        for name in "ab":
            (folder / name).write_text("new")
    assert (tmp_path / "a").read_text() == "old"


@pytest.mark.parametrize("failure", [PermissionError, KeyboardInterrupt])
@pytest.mark.parametrize("locked", ["a", "b", "new/c"])
def test_one_file_that_cannot_be_replaced_undoes_every_change(tmp_path, monkeypatch, locked, failure):
    for name in ("a", "b", "stale"):
        (tmp_path / name).write_text(f"old {name}")
    before, replace = contents(tmp_path), Path.replace

    def refuse(source, target):
        if target == tmp_path / locked and source.read_text() == "new":
            raise failure
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", refuse)
    expected = (
        pytest.raises(StopoutError, match=f"{locked}.*Excel") if failure is PermissionError else pytest.raises(failure)
    )
    with expected, replacing(tmp_path, stale=[tmp_path / "stale"]) as folder:
        (folder / "new").mkdir()
        for name in ("a", "b", "new/c"):
            (folder / name).write_text("new")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("given", ["out/at_risk.csv", "out", "out/*.csv", "link.csv"])
def test_predict_does_not_replace_its_log(log, tmp_path, given):
    (tmp_path / "out").mkdir()
    (tmp_path / "link.csv").symlink_to(log.rename(tmp_path / "out/at_risk.csv"))
    before = contents(tmp_path)
    with pytest.raises(StopoutError, match="one of the inputs"):
        stopout.predict(tmp_path / given, out=tmp_path / "out")
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("option", "text"),
    [
        ("roster", "learner_id,tutor\n{learner},A\n"),
        ("courses", "course_id,end\n{course},2030-01-31\n"),
        ("kinds", "event,kind\nclip,video\n"),
        ("next_steps", "kind,next_step\nfading,Ring\n"),
    ],
)
def test_predict_does_not_replace_a_table_that_it_was_given(log, tmp_path, option, text):
    row = school([12], 3).iloc[0]
    (table := tmp_path / "at_risk.csv").write_text(text.format(learner=row.learner_id, course=row.course_id))
    before = contents(tmp_path)
    with pytest.raises(StopoutError, match="one of the inputs"):
        stopout.predict(log, out=tmp_path, **{option: table})
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("command", "name"), [("features", "x.csv"), ("convert", "x.csv"), ("backtest", "metrics.csv")]
)
def test_no_other_command_replaces_its_log(log, tmp_path, command, name):
    log = log.rename(tmp_path / name)
    before = contents(tmp_path)
    with pytest.raises(StopoutError, match="not lost"):
        getattr(stopout, command)(tmp_path, out=tmp_path if command == "backtest" else log)
    assert contents(tmp_path) == before


def test_results_may_lie_beside_the_log_and_keep_the_model_that_was_given(log, tmp_path):
    stopout.predict(tmp_path, out=tmp_path)
    (model := tmp_path / "model.json").write_text(model.read_text() + "\n\n")
    before = model.read_bytes()
    (tmp_path / "report.html").write_text("last week's")
    stopout.predict(tmp_path, out=tmp_path, model=model)
    assert model.read_bytes() == before
    assert (tmp_path / "report.html").read_text("utf-8").startswith("<!doctype html>")


@pytest.mark.parametrize(("header", "kept"), [("column,group,learners,missed_rate", False), ("group,my_notes", True)])
def test_a_stale_fairness_table_goes_only_if_a_backtest_wrote_it(log, tmp_path, header, kept):
    (tmp_path / "fairness.csv").write_text(header + "\n")
    stopout.backtest(log, out=tmp_path)
    assert (tmp_path / "fairness.csv").exists() == kept


def test_the_next_run_sweeps_a_killed_runs_folders_and_no_others(tmp_path):
    code = """if True:
        import pathlib, sys
        from stopout.engine.outputs import replacing
        from stopout.engine.private_folders import private_folder
        with private_folder(pathlib.Path(sys.argv[1])) as scratch, replacing(scratch.parent) as staging:
            for folder in (scratch, staging):
                (folder / "names").touch()
            print(flush=True)
            input()
    """

    def next_run():
        with private_folder(tmp_path), replacing(tmp_path):
            pass

    (tmp_path / "stopout-results").mkdir()
    with subprocess.Popen([sys.executable, "-c", code, tmp_path], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as job:
        job.stdout.readline()
        next_run()
        job.kill()
    assert len(list(tmp_path.rglob("names"))) == 2
    next_run()
    assert contents(tmp_path) == {"stopout-results": False}


@given(
    texts=st.lists(st.text(st.characters(codec="utf-8"), max_size=6) | st.sampled_from(["=1", " @a", "-2"]), min_size=1)
)
def test_any_text_reads_back_and_none_starts_a_formula(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("csv") / "table.csv"
    write_csv(path, {"text": np.array(texts, object), "number": np.full(len(texts), -1.5)})
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    for text, row in zip(texts, rows, strict=True):
        assert row["text"] in (text, "'" + text)
        assert not row["text"].lstrip().startswith(tuple("=+-@"))
        assert row["number"] == "-1.5"


@pytest.mark.parametrize(
    ("text", "cell"), [("=1", "'=1"), (" @a", "' @a"), ("'-2", "''-2"), ("\tx", "'\tx"), ("'t", "'t"), ("a-b", "a-b")]
)
def test_python_and_sql_guard_alike_and_sql_undoes_it(tmp_path, text, cell):
    write_csv(tmp_path / "table.csv", {"text": np.array([text], object)})
    assert list(csv.reader((tmp_path / "table.csv").read_text().splitlines())) == [["text"], [cell]]
    assert duckdb.execute(f"select {guarded('$1')}, {unguarded('$2')}", [text, cell]).fetchall() == [(cell, text)]


def test_a_late_accent_still_gets_the_file_its_mark(tmp_path):
    names = np.array(["Ana"] * ROWS_FORMATTED_AT_ONCE + ["Søren"], object)
    with writing_csv(tmp_path / "table.csv", {"name": names}):
        pass
    assert (
        tmp_path / "table.csv"
    ).read_bytes() == b"\xef\xbb\xbfname\n" + b"Ana\n" * ROWS_FORMATTED_AT_ONCE + b"S\xc3\xb8ren\n"
    assert [path.name for path in tmp_path.iterdir()] == ["table.csv"]


def test_a_table_that_fails_beside_other_work_is_not_passed_over(tmp_path):
    with pytest.raises(FileNotFoundError), writing_csv(tmp_path / "missing/table.csv", {"n": np.arange(3)}):
        pass
