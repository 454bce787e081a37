"""Timing whole processes and single calls, with rivals taking turns so that a busy moment slows all alike."""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from statistics import median

# A child starts with its parent's peak memory as its own, so a small process has to stand between.
LAUNCHER = """
import os, sys
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(usage.ru_maxrss / 2**20)
sys.exit(bool(status))
"""


def run(command: Sequence[object]) -> float:
    """Run to the end, and return the peak memory in GiB (on Linux)."""
    return float(subprocess.check_output([sys.executable, "-S", "-c", LAUNCHER, *map(str, command)]))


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
