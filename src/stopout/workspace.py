"""A job's DuckDB connection and private scratch folder."""

import errno
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb

from stopout.errors import StopoutError

DEFAULT_MEMORY = "4GB"
LEAST_MEMORY = 500 * 10**6
# The rest is for NumPy's arrays and for the buffers that DuckDB does not count.
DATABASE_SHARE = 0.5


@dataclass(frozen=True)
class Workspace:
    db: duckdb.DuckDBPyConnection
    scratch: Path
    memory: int
    threads: int


def parse_memory(text: str) -> int:
    """Bytes, from a size as people write it.

    >>> parse_memory("2 gb"), parse_memory("1.5GiB")
    (2000000000, 1610612736)
    """
    match = re.fullmatch(r"(\d+(?:\.\d+)?)\s*([mgt])(i?)b?", text.strip().lower())
    if not match:
        raise StopoutError(f"--memory {text} is not a size: write it as 800MB or 4GB.")
    size = int(float(match[1]) * (1024 if match[3] else 1000) ** ("mgt".index(match[2]) + 2))
    if size < LEAST_MEMORY:
        raise StopoutError(f"--memory {text} is too little: stopout needs at least 500MB.")
    return size


@contextmanager
def open_workspace(
    memory: str | None = None, threads: int | None = None, parent: Path | None = None
) -> Iterator[Workspace]:
    """A connection that spills to a folder which only its owner can read and which is removed on the way out."""
    size = parse_memory(memory or DEFAULT_MEMORY)
    if threads is not None and threads < 1:
        raise StopoutError(f"--threads must be at least 1, not {threads}.")
    try:
        with tempfile.TemporaryDirectory(prefix="stopout-", dir=parent) as scratch:
            config: dict = {
                "temp_directory": str(Path(scratch, "spill")),
                "memory_limit": f"{int(size * DATABASE_SHARE)}B",
                "preserve_insertion_order": False,
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "python_enable_replacements": False,
            }
            if threads:
                config["threads"] = threads
            with closing(duckdb.connect(config=config)) as db:
                db.execute("set enable_progress_bar = false; set TimeZone = 'UTC'")
                yield Workspace(db, Path(scratch), size, threads or os.cpu_count() or 1)
    except (OSError, duckdb.IOException) as error:
        if os.strerror(errno.ENOSPC) not in str(error):
            raise
        where = parent or tempfile.gettempdir()
        raise StopoutError(f"The disk that holds {where} is full. Free some space, or set TMPDIR.") from error
    except (MemoryError, duckdb.OutOfMemoryException) as error:
        raise StopoutError("The job ran out of memory or scratch space. Raise --memory, or lower --threads.") from error
