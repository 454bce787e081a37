"""Sorting more rows than fit in memory into numbered partitions, which wait in scratch files."""

import glob
from collections import defaultdict
from pathlib import Path
from uuid import uuid4

import duckdb

from stopout.engine.sql import literal

# Scratch files are read once. Small buffers stay in cache, which makes writing them nearly twice as fast.
LIGHT_PARQUET = "format parquet, compression uncompressed, write_bloom_filter false, row_group_size 30000"
ROWS_BUFFERED = 100_000


def write_partitions(
    db: duckdb.DuckDBPyConnection, rows: duckdb.DuckDBPyRelation, number: str, folder: Path
) -> dict[int, list[str]]:
    """Write each row to the partition that the SQL `number` gives it. Returns the files of each that has rows.

    Each call has its own folder within `folder`, so the files of a call that was cut short are never read.
    """
    target = folder / uuid4().hex
    db.execute(f"set partitioned_write_flush_threshold = {ROWS_BUFFERED}")
    numbered = f"select *, {number} as bucket from unsorted"
    rows.query("unsorted", f"copy ({numbered}) to {literal(target)} (partition_by (bucket), {LIGHT_PARQUET})")
    files = defaultdict(list)
    for path in target.glob("*/*.parquet"):
        files[int(path.parent.name.removeprefix("bucket="))].append(str(path))
    return dict(files)


def read_partition(db: duckdb.DuckDBPyConnection, files: list[str]) -> duckdb.DuckDBPyRelation:
    """The rows that were written to these files."""
    return db.read_parquet([glob.escape(file) for file in files], hive_partitioning=False)
