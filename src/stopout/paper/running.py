"""Every trial, spread over processes that have one thread each."""

from collections.abc import Sequence
from itertools import product

from joblib import Parallel, cpu_count, delayed, parallel_config
from threadpoolctl import threadpool_limits

from stopout.core.progress import Progress
from stopout.paper.algorithms import Algorithm
from stopout.paper.cells import Cell
from stopout.paper.protocol import Trial, run_trial

MOST_PROCESSES = 8
"""Unless more are asked for. Each holds its own JAX, of about half a gigabyte."""


def run_trials(
    algorithms: Sequence[Algorithm], cells: Sequence[Cell], seeds: int, threads: int | None, progress: Progress
) -> list[Trial]:
    """Run each algorithm on each cell, once for each seed."""
    jobs = list(product(range(1, seeds + 1), cells))
    step = f"Tuning and scoring {len(jobs) * len(algorithms):,} models"
    progress(step, 0)
    trials: list[Trial] = []
    processes = min(threads or MOST_PROCESSES, cpu_count(), len(jobs))
    # Unlike the standard library's pools, these neither fork under JAX nor run the caller's script again.
    with parallel_config("loky", inner_max_num_threads=1), threadpool_limits(1):
        work = Parallel(processes, return_as="generator", batch_size=1, max_nbytes=None)
        for finished in work(delayed(_on_one_split)(algorithms, cell, seed) for seed, cell in jobs):
            trials += finished
            progress(step, len(trials) / (len(jobs) * len(algorithms)))
    return trials


def _on_one_split(algorithms: Sequence[Algorithm], cell: Cell, seed: int) -> list[Trial]:
    return [run_trial(algorithm, cell, seed) for algorithm in algorithms]
