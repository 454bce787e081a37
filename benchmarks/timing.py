"""Timing whole processes and single calls, with rivals taking turns so that a busy moment slows all alike."""

import os
import subprocess
import time
from collections.abc import Callable, Sequence
from statistics import median


def run(command: Sequence[object]) -> float:
    """Run to the end, and return the peak memory in GiB."""
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"failed: {command}")
    return usage.ru_maxrss / 2**20


def race(*jobs: Callable[[], object], repeats: int) -> list[tuple[float, object]]:
    """Each job's median seconds, and its last result."""
    seconds, results = [[] for _ in jobs], [None] * len(jobs)
    for _ in range(repeats):
        for number, job in enumerate(jobs):
            start = time.perf_counter()
            results[number] = job()
            seconds[number].append(time.perf_counter() - start)
    return list(zip(map(median, seconds), results, strict=True))


def row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)
