"""A log in buckets, on this machine or on a real Dask cluster, gives what it gives in one piece."""

import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import numpy as np
import pandas as pd
import pytest
from distributed import Client
from logs import school

import stopout
from stopout.activity import daily
from stopout.engine import cluster
from stopout.sources import loading

pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
EVENTS = school([60, 30, 45, 20, 35], 5).drop_duplicates()


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    """Each learner's clicks are dealt over six files, and one of those is there twice."""
    folder, events = tmp_path_factory.mktemp("log"), EVENTS
    for number, part in events.groupby(np.arange(len(events)) % 6):
        part.to_csv(folder / f"{number}.csv.gz", index=False)
    shutil.copy(folder / "0.csv.gz", folder / "again.csv.gz")
    return folder


@pytest.fixture(scope="module")
def expected():
    return stopout.predict(EVENTS, threads=1).to_pandas()


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    address, folder = free_address(), tmp_path_factory.mktemp("dask")
    quiet = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start(module, *arguments):
            command = [sys.executable, "-m", f"distributed.cli.{module}", *arguments, *quiet]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        start("dask_scheduler", "--host", address)
        workers = [start("dask_worker", address, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny") for _ in "ab"]
        with Client(address, timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, 60)
            yield address, workers, client


def test_buckets_that_spill_to_disk(log, expected, monkeypatch, tmp_path):
    monkeypatch.setattr(loading, "BYTES_PER_ROW", 200_000)
    monkeypatch.setattr(loading, "BYTES_PER_ROW_COUNTED", 10**9)
    pd.testing.assert_frame_equal(stopout.predict(log, scratch=tmp_path).to_pandas(), expected, check_exact=True)
    assert not list(tmp_path.iterdir())


def test_shards_in_threads(log, expected, monkeypatch):
    monkeypatch.setattr(daily, "VISITS_PER_SHARD", 100)
    pd.testing.assert_frame_equal(stopout.predict(log, threads=3).to_pandas(), expected, check_exact=True)


def test_predict_on_a_cluster(log, expected, dask, tmp_path):
    listed = stopout.predict(log, scheduler=dask[0], scratch=tmp_path).to_pandas()
    pd.testing.assert_frame_equal(listed, expected, check_exact=True)
    assert all(dask[2].run(lambda dask_worker: dask_worker.state.executed_count).values())
    assert not list(tmp_path.iterdir())


def test_backtest_and_convert_on_a_cluster(log, dask, tmp_path):
    for name, options in {"here": {}, "there": {"scheduler": dask[0], "scratch": tmp_path}}.items():
        stopout.convert(log, tmp_path / name / "events.csv", **options)
        stopout.backtest(log, out=tmp_path / name, **options)
    for file in ("events.csv", "predictions.csv"):
        assert (tmp_path / "there" / file).read_bytes() == (tmp_path / "here" / file).read_bytes()


def test_a_home_on_a_cluster(log, expected, dask, tmp_path):
    options = {"home": tmp_path / "home", "scheduler": dask[0], "scratch": tmp_path}
    done = [sum(dask[2].run(lambda dask_worker: dask_worker.state.executed_count).values())]
    for command in (partial(stopout.add, log), stopout.run):
        result = command(**options)
        done.append(sum(dask[2].run(lambda dask_worker: dask_worker.state.executed_count).values()))
    same = expected.columns.drop("newly_at_risk")
    pd.testing.assert_frame_equal(result.to_pandas()[same], expected[same], check_exact=True)
    assert done[0] < done[1] < done[2]


def test_a_worker_that_cannot_see_a_file_is_named(dask, tmp_path):
    with pytest.raises(stopout.StopoutError, match=r"cannot see .*gone"):
        cluster.check_workers(dask[2], [tmp_path / "gone"])


def test_a_tasks_own_timeout_ends_the_job(dask, monkeypatch):
    def time_out(seconds):
        time.sleep(seconds)
        raise TimeoutError("slow disk")

    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.05)
    with pytest.raises(stopout.StopoutError, match=r"timed out.*slow disk"):
        cluster.OnCluster(dask[2], [0.3]).gather(time_out)


def test_a_worker_killed_part_way(log, expected, dask, tmp_path):
    address, workers, _ = dask
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(stopout.predict, log, scheduler=address, scratch=tmp_path)
        while not job.done() and not list(tmp_path.glob("*/*/bucket=*")):
            time.sleep(0.002)
        assert not job.done()
        workers[0].kill()
        pd.testing.assert_frame_equal(job.result().to_pandas(), expected, check_exact=True)
    assert not list(tmp_path.iterdir())


def test_an_unreachable_scheduler_gets_a_clear_error(log, monkeypatch, tmp_path):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
    with pytest.raises(stopout.StopoutError, match="Cannot reach a Dask scheduler"):
        stopout.predict(log, scheduler=free_address(), scratch=tmp_path)
