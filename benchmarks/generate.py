"""Simulated logs for timing, never for accuracy. Each is written once and kept in the benchmark's folder."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pandas as pd

from stopout.commands import simulation

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from formats import FORMATS


@dataclass(frozen=True)
class Shape:
    learners: int
    """In each simulated course."""
    weeks: int
    copies: int = 1
    """Each has its own learners, and its clock moved by a few seconds."""
    one_course: bool = False
    keep_one_in: int = 1

    @property
    def as_of(self) -> str:
        return simulation.last_day(self.weeks).isoformat()

    def events(self, db: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyRelation:
        db.register("base", pd.DataFrame(simulation.simulate({"c": self.learners}, self.weeks)))
        return db.sql(f"""
            select 'course-v1:Bench+C' || {"0" if self.one_course else "copy"} || '-2024A' as course_id,
                (copy * {self.learners} + learner_id[5:]::int + 1)::varchar as learner_id,
                time::timestamp + to_seconds(copy % 600) as time, event, md5(object) as object
            from base, range({self.copies}) as copies(copy)
            where hash(learner_id, time, copy) % {self.keep_one_in} = 0 order by time
        """)


def kept(folder: Path, name: str, write: Callable[[duckdb.DuckDBPyConnection, Path], Path]) -> Path:
    pointer = folder / f"{name}.path"
    if not pointer.exists():
        (folder / name).mkdir(parents=True, exist_ok=True)
        with duckdb.connect() as db:
            db.execute("set enable_progress_bar = false")
            pointer.write_text(str(write(db, folder / name).relative_to(folder)))
    return folder / pointer.read_text()


def log(folder: Path, shape: Shape, form: str = "table-csv") -> Path:
    name = "-".join(map(str, (form, *vars(shape).values())))
    return kept(folder, name, lambda db, into: FORMATS[form](db, shape.events(db), into))


def many_files(folder: Path, shape: Shape, files: int) -> Path:
    """Small gzip files, each a slice of time, as a server rotates them."""

    def write(db: duckdb.DuckDBPyConnection, into: Path) -> Path:
        events = shape.events(db).df()
        for number, part in events.groupby(events["time"].rank(method="dense", pct=True).mul(files).astype(int)):
            part.to_csv(into / f"events-{number:05}.csv.gz", index=False)
        return into

    return kept(folder, f"files-{files}", write)
