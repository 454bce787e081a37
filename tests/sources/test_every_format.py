import pickle
import shutil
from collections import Counter

import duckdb
import pytest
from formats import FORMATS, simulated_course

from stopout.core import events
from stopout.core.options import Options
from stopout.engine.workspace import open_workspace
from stopout.sources import open_log

DAILY_ONLY = ("oulad", "canvas-activity")


@pytest.fixture(scope="module")
def db():
    with duckdb.connect() as db:
        yield db


def truth(course, letters):
    rows = course.project("course_id, learner_id, time::varchar, event").fetchall()
    return Counter((*row[:2], row[2][:letters], row[3]) for row in rows)


@pytest.mark.parametrize("name", FORMATS)
def test_one_course_gives_the_same_activity_from_every_format_even_when_given_twice(name, db, read, tmp_path):
    course, letters = simulated_course(db, events=1500), 10 if name in DAILY_ONLY else 19
    (tmp_path / "a").mkdir()
    path = FORMATS[name](db, course, tmp_path / "a")
    once = read(path)
    assert name.startswith(once.log.formats[0])
    assert once.left_out == {}
    assert Counter((*row[:2], row[2][:letters], row[3]) for row in once.events) == truth(course, letters)
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    assert read([path, path, tmp_path / "b"]).events == once.events


def test_a_log_may_mix_formats(db, read, tmp_path):
    paths = [
        FORMATS[name](db, simulated_course(db, events=50, course=name), tmp_path)
        for name in ("openedx", "xapi", "table-csv")
    ]
    assert Counter(event[0] for event in read(paths).events) == {"openedx": 50, "xapi": 50, "table-csv": 50}


def test_the_shares_of_a_batch_can_be_read_elsewhere(write, tmp_path):
    for number in range(7):
        write(["learner,time", *[f"{number},2024-01-01"] * (number + 1), "broken"], f"{number}.csv")
    with open_workspace() as workspace:
        (batch,) = open_log(tmp_path, Options(), workspace).batches
        shares = pickle.loads(pickle.dumps(batch.split(3)))
    assert len(shares) == 3
    with open_workspace() as elsewhere:
        events.store(elsewhere.db, (rows for share in shares for rows in share.rows(elsewhere.db)))
        kept = elsewhere.db.execute(
            "select learner_id, file, count(*) from rows_read where left_out is null group by all"
        )
        assert sorted(kept.fetchall()) == [(str(number), number, number + 1) for number in range(7)]
        assert [(group.reason, group.rows) for group in events.tally(elsewhere.db).left_out] == [("broken line", 7)]
