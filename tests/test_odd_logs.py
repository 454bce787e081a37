"""However sparse or strange a log is, a command gives a sound result or a clear refusal."""

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from logs import START, day

import stopout


@st.composite
def logs(draw):
    """A few bursts of activity, each with its own course, learners, time and length."""
    random, parts = np.random.default_rng(draw(st.integers(0, 999))), []
    for _ in range(draw(st.integers(1, 4))):
        size, first = draw(st.sampled_from([1, 2, 9, 80, 600])), draw(st.sampled_from([0, 3, 20, 45, 400]))
        days = first + random.random(size) * draw(st.sampled_from([1, 8, 20, 70]))
        burst = {
            "course_id": draw(st.sampled_from("ab")),
            "learner_id": random.integers(draw(st.sampled_from([1, 3, 40])), size=size).astype(str),
            "time": (START + pd.to_timedelta(days, "D")).floor(draw(st.sampled_from("Ds"))),
            "object": random.integers(5, size=size).astype(str),
        }
        parts.append(pd.DataFrame(burst))
    return pd.concat(parts)


@settings(max_examples=40)
@given(log=logs(), as_of=st.none() | st.integers(0, 70), dates=st.none() | st.tuples(*[st.integers(-20, 60)] * 2))
def test_a_list_is_sound_or_refused(tmp_path_factory, log, as_of, dates):
    folder, options = tmp_path_factory.mktemp("odd"), {}
    if dates and "a" in set(log.course_id):
        options["courses"] = folder / "courses.csv"
        options["courses"].write_text(f"course_id,start,end\na,{day(min(dates))},{day(max(dates))}\nb,,\n")
    weeks = stopout.features(log, **options)
    assert not weeks.duplicated(["course_id", "learner_id", "week"]).any()
    assert weeks.active_days.between(0, 7).all()
    try:
        table = stopout.predict(log, as_of=None if as_of is None else day(as_of), out=folder, **options).to_pandas()
    except stopout.StopoutError as refusal:
        assert as_of is not None or dates
        assert "running" in str(refusal) or "no learner activity" in str(refusal)
        return
    assert table.risk.isna().all() or table.risk.between(0, 1).all()
    assert not table.duplicated(["course_id", "status", "rank"]).any()
    assert (table.status == "active").any()
