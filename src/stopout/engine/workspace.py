"""A job's DuckDB connection and private scratch folder."""

import errno
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import duckdb

from stopout.core.errors import StopoutError
from stopout.core.options import Options
from stopout.engine.private_folders import private_folder

DEFAULT_MEMORY = 4 * 10**9
LEAST_MEMORY = 500 * 10**6
DATABASE_SHARE = 0.5
"""The rest is for NumPy's arrays and for the buffers that DuckDB does not count."""
MEMORY_PER_THREAD = 400 * 10**6
"""Each of DuckDB's threads has buffers of its own, so little memory allows few threads."""


@dataclass(frozen=True)
class Limits:
    """What a job, or one task of it, may use."""

    memory: int
    threads: int
    scratch: Path | None
    """Where its own scratch folder is made."""

    @classmethod
    def of(cls, options: Options) -> "Limits":
        """The limits that `memory`, `threads` and `scratch` ask for, checked."""
        if options.threads is not None and options.threads < 1:
            raise StopoutError(f"`threads` must be at least 1, not {options.threads}.")
        # A cluster's workers do not share the system's temporary folder.
        scratch = options.scratch or (Path.cwd() if options.scheduler else None)
        if scratch and not Path(scratch).is_dir():
            raise StopoutError(f"`scratch` {scratch} is not a folder.")
        memory = parse_memory(options.memory) if options.memory else DEFAULT_MEMORY
        return cls(memory, options.threads or processors(), Path(scratch).absolute() if scratch else None)


@dataclass(frozen=True)
class Workspace:
    """A database connection, with the folder and the limits that it works within."""

    scratch: Path
    limits: Limits

    @cached_property
    def db(self) -> duckdb.DuckDBPyConnection:
        """It is made on first use, which a list from kept counts never comes to."""
        config: dict = {
            "temp_directory": str(self.scratch / "spill"),
            "memory_limit": _database_memory(self.limits.memory),
            "threads": max(1, min(self.limits.threads, self.limits.memory // MEMORY_PER_THREAD)),
            "preserve_insertion_order": False,
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
        }
        return duckdb.connect(config=config).execute("set enable_progress_bar = false; set TimeZone = 'UTC'")

    def close(self) -> None:
        """Close the connection, if there is one."""
        if "db" in vars(self):
            self.db.close()

    def release_memory(self) -> None:
        """Give the system back what dropped tables took. DuckDB keeps it for itself until its limit is set."""
        self.db.execute(f"set memory_limit = '{_database_memory(self.limits.memory)}'")


def processors() -> int:
    """How many processors this process may use, which under a job scheduler is fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def parse_memory(text: str) -> int:
    """Bytes, from a size as people write it.

    >>> parse_memory("2 gb"), parse_memory("1.5GiB")
    (2000000000, 1610612736)
    """
    match = re.fullmatch(r"(\d+(?:\.\d+)?)\s*([mgt])(i?)b?", text.strip().lower())
    if not match:
        raise StopoutError(f"`memory` {text} is not a size: write it as 800MB or 4GB.")
    size = int(float(match[1]) * (1024 if match[3] else 1000) ** ("mgt".index(match[2]) + 2))
    if size < LEAST_MEMORY:
        raise StopoutError(f"`memory` {text} is too little: stopout needs at least 500MB.")
    return size


def _database_memory(memory: int) -> str:
    return f"{int(memory * DATABASE_SHARE)}B"


@contextmanager
def open_workspace(memory: int = DEFAULT_MEMORY, threads: int = 1, scratch: Path | None = None) -> Iterator[Workspace]:
    """A connection that spills to a folder which only its owner can read and which is removed on the way out."""
    try:
        with private_folder(scratch) as folder, closing(Workspace(folder, Limits(memory, threads, scratch))) as made:
            yield made
    except RuntimeError as error:
        if str(error) == "Query interrupted":  # DuckDB's word for Ctrl-C
            raise KeyboardInterrupt from None
        raise
    except (OSError, duckdb.Error, MemoryError) as error:
        where = scratch or tempfile.gettempdir()
        if is_disk_full(error):
            raise StopoutError(f"The disk that holds {where} is full. Free some space, or pass `scratch`.") from error
        if isinstance(error, MemoryError | duckdb.OutOfMemoryException):
            raise StopoutError("The job ran out of memory. Raise `memory`, or lower `threads`.") from error
        if isinstance(error, PermissionError) and str(error.filename).startswith(str(where)):
            raise StopoutError(f"Cannot write to {where}: pass another folder as `scratch`.") from error
        raise


def is_disk_full(error: BaseException) -> bool:
    """Whether an error comes from a full disk or quota. DuckDB gives the cause only in words."""
    causes = (*map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)), "max_temp_directory_size")
    return any(cause in str(error) for cause in causes)
