"""Whatever is wrong with one row of a file, the list is the clean file's with that row or without it."""

import gzip

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from logs import day, school

import stopout

EVENTS = school(sizes=[12], weeks=4).assign(time=lambda log: log.time.dt.strftime("%d/%m/%Y %H:%M"), name="Zoë")
HEADER, *LINES = EVENTS.assign(name=EVENTS.name + EVENTS.learner_id).to_csv(index=False).encode().splitlines()
DAMAGE = {
    "bad byte": lambda line: line + b"\xe9",
    "impossible date": lambda line: line.replace(b"/01/2024", b"/31/2024"),
    "stray quote": lambda line: line.replace(b",item", b',"item'),
    "none": lambda line: line,
}


def listed(path, lines, packed=False):
    content = b"\n".join([HEADER, *lines]) + b"\n"
    path.write_bytes(gzip.compress(content) if packed else content)
    return stopout.predict(path, as_of=day(27)).to_pandas()[["learner_id", "status", "rank", "risk", "last_seen"]]


@settings(max_examples=12)
@given(row=st.integers(0, len(LINES) - 1), damage=st.sampled_from(sorted(DAMAGE)), packed=st.booleans())
def test_damage_to_one_row_changes_the_list_by_that_row_at_most(tmp_path_factory, row, damage, packed):
    path, before, after = tmp_path_factory.mktemp("row") / "log.csv", LINES[:row], LINES[row + 1 :]
    damaged = listed(path, [*before, DAMAGE[damage](LINES[row]), *after], packed)
    if not damaged.equals(listed(path, LINES)):
        assert damage != "none"
        pd.testing.assert_frame_equal(damaged, listed(path, before + after))
