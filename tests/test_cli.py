import os
import signal
import subprocess
import sys
import time

import pytest
from logs import school

import stopout
from stopout.cli import main

STOPOUT = [sys.executable, "-m", "stopout"]


@pytest.fixture
def log(tmp_path):
    school().to_csv(tmp_path / "log.csv", index=False)
    return tmp_path / "log.csv"


def test_predict_says_which_day_it_chose_and_writes_its_files(log, tmp_path, capsys):
    main(["predict", str(log), "--out", str(tmp_path / "out")])
    assert "last complete day" in capsys.readouterr().out
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"at_risk.csv", "model.json", "report.html"}


def test_the_demo_says_that_it_is_simulated(tmp_path, capsys):
    main(["demo", "--out", str(tmp_path)])
    assert "This school is simulated" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere.csv"], "nowhere.csv"),
        (["empty.csv"], "empty"),
        (["log.csv", "--as-of", "03/04/2024"], "is not a date"),
        (["log.csv", "--as-of", "2150-12-31"], "No course is running"),
        (["log.csv", "--as-of", "0001-01-01"], "is not a date"),
        (["log.csv", "--memory", "lots"], "is not a size"),
        (["log.csv", "--threads", "0"], "at least 1"),
        (["log.csv", "--scratch", "nowhere"], "is not a folder"),
        (["log.csv", "--out", "log.csv"], "Cannot write"),
    ],
)
def test_bad_input_gets_one_line(log, monkeypatch, arguments, message):
    monkeypatch.chdir(log.parent)
    (log.parent / "empty.csv").touch()
    with pytest.raises(SystemExit, match=message) as stop:
        main(["predict", *arguments])
    assert "\n" not in str(stop.value)


@pytest.mark.parametrize("command", ["predict", "backtest", "inspect", "convert", "features", "experiment"])
def test_an_unknown_python_keyword_gets_the_likeliest(log, command):
    out = [log.with_name("events.csv")] * (command == "convert")
    with pytest.raises(stopout.StopoutError, match=r"no keyword time_zone\. Did you mean timezone"):
        getattr(stopout, command)(log, *out, time_zone="UTC")


def test_predict_loads_no_heavy_library(log, tmp_path):
    code = "import sys; from stopout.cli import main; main(sys.argv[1:]); print(*sys.modules, file=sys.stderr)"
    done = subprocess.run(
        [sys.executable, "-c", code, "predict", log, "--out", tmp_path], capture_output=True, text=True
    )
    assert "duckdb" in done.stderr.split()
    assert not {"pandas", "sklearn", "scipy", "pyarrow", "plotly", "distributed"} & set(done.stderr.split())


@pytest.mark.skipif(os.name != "posix", reason="needs resource limits")
def test_a_full_disk_gets_a_clear_error_and_leaves_earlier_outputs_whole(log, tmp_path):
    out = tmp_path / "out"
    main(["predict", str(log), "--out", str(out), "--as-of", "2024-01-20"])
    before = {path.name: path.read_bytes() for path in out.iterdir()}
    limited = ["bash", "-c", 'ulimit -f 40; exec "$@"', "-", *STOPOUT, "predict", log, "--out", out]
    done = subprocess.run(limited, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("stopout: Cannot write")
    assert {path.name: path.read_bytes() for path in out.iterdir()} == before


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("stop", ["SIGTERM", "SIGINT", "SIGHUP"])
def test_a_stopped_job_leaves_no_scratch_files(tmp_path, stop):
    school([300], 30).to_csv(tmp_path / "log.csv", index=False)
    (scratch := tmp_path / "scratch").mkdir()
    command = [*STOPOUT, "backtest", tmp_path / "log.csv", "--scratch", scratch, "--out", tmp_path / "out"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as job:
        while not (folders := list(scratch.iterdir())) and job.poll() is None:
            time.sleep(0.01)
        assert folders[0].stat().st_mode & 0o077 == 0
        time.sleep(0.1)
        job.send_signal(getattr(signal, stop))
        assert "Traceback" not in job.communicate()[1]
    assert job.returncode
    assert not list(scratch.iterdir())


def test_a_terminal_that_has_only_ascii_still_gets_the_table(tmp_path):
    school().assign(course_id="Économie").to_csv(tmp_path / "log.csv", index=False)
    command = [*STOPOUT, "predict", tmp_path / "log.csv", "--out", tmp_path, "--top", "3"]
    assert b"?conomie" in subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"})


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_the_bar_leaves_the_terminal_alone_until_its_first_step():
    asking = """
import sys, time
from stopout.cli.terminal import progress_bar
with progress_bar() as progress:
    print("Password: ", end="", file=sys.__stderr__, flush=True)
    time.sleep(0.3)
    print("typed", file=sys.__stderr__, flush=True)
    progress("Trying the site", None)
"""
    screen, terminal = os.openpty()
    subprocess.run([sys.executable, "-c", asking], stderr=terminal, env=os.environ | {"TERM": "xterm"}, check=True)
    shown = os.read(screen, 2**16)
    os.close(screen), os.close(terminal)
    assert shown.startswith(b"Password: typed") and b"Trying the site" in shown
