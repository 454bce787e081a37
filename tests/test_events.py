from collections import Counter
from datetime import datetime, timedelta

import duckdb
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from stopout.core import events
from stopout.core.settling import settle

CLICK = st.tuples(st.sampled_from("ab"), st.integers(0, 9).map(lambda n: datetime(2024, 1, 1) + n * timedelta(hours=9)))


@settings(max_examples=25)
@given(files=st.lists(st.lists(CLICK, min_size=1, max_size=5), min_size=1, max_size=4))
def test_an_event_counts_as_often_as_the_file_that_holds_it_most_often_has_it(files):
    rows = [(course, "x", time, "video", number) for number, clicks in enumerate(files) for course, time in clicks]
    expected = Counter()
    for clicks in files:
        expected |= Counter(clicks)
    with duckdb.connect() as db:
        events.store(db, [db.from_df(pd.DataFrame(rows, columns=["course_id", "learner_id", "time", "event", "file"]))])
        settle(db)
        counted = db.execute("select (course_id, time), sum(count) from events group by all").fetchall()
        ((repeats,),) = db.execute("select sum(#2) from left_out_later").fetchall()
    assert dict(counted) == expected
    assert repeats == len(rows) - expected.total()
