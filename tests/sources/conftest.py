import json
from dataclasses import dataclass
from itertools import count

import pytest

from stopout.core.options import Options
from stopout.people.census import take_census
from stopout.sources import Log
from stopout.sources.loading import open_events, register_of


@dataclass
class Read:
    events: list[tuple[str, str, str, str]]
    """Course, learner, time and kind, sorted, and repeated by their count."""
    objects: set[str]
    left_out: dict[str, int]
    staff: set[str]
    log: Log

    @property
    def learners(self):
        return sorted({event[1] for event in self.events})

    @property
    def times(self):
        return sorted(event[2] for event in self.events)

    @property
    def kinds(self):
        return [event[3] for event in sorted(self.events, key=lambda event: event[2])]


@pytest.fixture(scope="session")
def read():
    def read(log, as_of=None, check=True, **options):
        with open_events(log, Options(threads=1, **options), as_of, check=check) as loaded:
            db = loaded.workspace.db
            rows = db.execute("""
                select course_id, learner_id, strftime(time, '%Y-%m-%d %H:%M:%S'), event::varchar, count, object
                from events
            """).fetchall()
            standing = register_of([take_census(db, loaded.log.may_have_staff)], loaded.log).on()
            return Read(
                sorted(row[:4] for row in rows for _ in range(row[4])),
                {row[5] for row in rows} - {None},
                {group.reason: group.rows for group in loaded.tally.left_out},
                set(standing.census.people["learner_id"][standing.staff]),
                loaded.log,
            )

    return read


@pytest.fixture
def write(tmp_path):
    """Writes text, bytes, or a list of lines and JSON records, and returns the path."""
    numbers = count()

    def write(content, name=None):
        path = tmp_path / (name or f"file{next(numbers)}")
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, list):
            content = "".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
