"""Shards on a Dask cluster. Dask only schedules: the functions are those that one machine runs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stopout.core.errors import StopoutError
from stopout.engine.shards import Item, Result, Shard, Shards

if TYPE_CHECKING:
    from distributed import Client, Future

CONNECT_SECONDS = 5
"""A running scheduler answers at once, so a mistyped address need not keep anyone waiting."""
WORKER_SECONDS = 600
"""How long to go without any worker. On SLURM they may be waiting in the queue."""


@dataclass(frozen=True)
class OnCluster(Shards[Shard]):
    """Shards held by Dask's workers. Each can be made again from the files, so a lost worker costs only time."""

    client: "Client"
    shards: Sequence["Shard | Future"]

    def map(self, function: Callable[..., Result | None], *arguments: Any) -> "OnCluster[Result]":
        call = partial(_call, function, arguments)  # passed on whole, where Dask would look inside a task's arguments
        return OnCluster(self.client, [self.client.submit(call, shard, pure=False) for shard in self.shards])

    def gather(self, function: Callable[..., Result | None], *arguments: Any) -> list[Result]:
        results = [_result(self.client, future) for future in self.map(function, *arguments).shards]
        return [result for result in results if result is not None]

    def with_shards(self, shards: Sequence[Item]) -> "OnCluster[Item]":
        return OnCluster(self.client, shards)


def _call(function: Callable[..., Any], arguments: tuple[Any, ...], shard: Any) -> Any:
    return None if shard is None else function(shard, *arguments)


def _result(client: "Client", future: Any) -> Any:
    """Wait for a task for as long as the cluster has workers."""
    while not future.done():
        with suppress(TimeoutError):  # the wait's own: `exception` returns a task's error and does not raise it
            future.exception(CONNECT_SECONDS)
        if not future.done():
            _wait_for_a_worker(client)
    try:
        return future.result()
    except TimeoutError as error:
        raise StopoutError(f"A task timed out on a worker ({error}). Check that it can reach the storage.") from error


def _wait_for_a_worker(client: "Client") -> None:
    try:
        client.wait_for_workers(1, WORKER_SECONDS)
    except TimeoutError as error:
        address = client.scheduler.address
        raise StopoutError(f"The Dask cluster at {address} has had no workers for {WORKER_SECONDS} s.") from error


@contextmanager
def connect(address: str) -> Iterator["Client"]:
    """A client of the scheduler at `address`, whose failures become clear errors."""
    try:
        import distributed
        from distributed.client import FutureCancelledError
    except ImportError:
        raise StopoutError('`scheduler` needs Dask: run pip install ".[cluster]" in the stopout folder.') from None
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise StopoutError(
            f"Cannot reach a Dask scheduler at {address}. Check the address and that it runs."
        ) from error
    try:
        with client:
            _wait_for_a_worker(client)
            yield client
    except distributed.KilledWorker as error:
        raise StopoutError("Workers kept dying on one task. Give them more memory, or lower `memory`.") from error
    except (FutureCancelledError, distributed.comm.CommClosedError, TimeoutError) as error:
        raise StopoutError(f"The Dask scheduler at {address} went away before the job was done.") from error


def task_slots(client: "Client") -> int:
    """How many tasks the cluster can run at once."""
    return sum(client.nthreads().values())


def check_workers(client: "Client", paths: Sequence[Path]) -> None:
    """Refuse at once, and by name, what would otherwise fail halfway or give another result."""
    from importlib.metadata import version

    def look() -> tuple[str | None, list[Path]]:  # local, so that it is sent whole to a worker without stopout
        from importlib import metadata

        found = next(iter(metadata.distributions(name="stopout")), None)
        return found.version if found else None, [path for path in paths if not path.exists()]

    ours = version("stopout")
    for worker, answer in client.run(look, on_error="ignore").items():
        theirs, missing = answer
        if theirs != ours:
            raise StopoutError(f"The worker {worker} has stopout {theirs or 'not installed'}, and needs {ours}.")
        if missing:
            raise StopoutError(
                f"The worker {worker} cannot see {missing[0]}. The log, `scratch` and `out` must be on storage "
                "that all machines share, under the same path."
            )
