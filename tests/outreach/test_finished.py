import pandas as pd
from logs import day

import stopout


def listed(paths, as_of):
    """`paths` gives each learner's first day and the items that they open, one a day."""
    rows = [
        ("c", who, day(start + n), "problem", f"i{item}")
        for who, (start, items) in paths.items()
        for n, item in enumerate(items)
    ]
    log = pd.DataFrame(rows, columns=["course_id", "learner_id", "time", "event", "object"])
    return stopout.predict(log, as_of=day(as_of)).to_pandas().set_index("learner_id")


def test_those_who_reached_the_end_keep_their_row_but_are_not_put_forward():
    paths = {f"s{n:03}": (n, range(12 if n % 2 else 1 + n % 11)) for n in range(100)} | {"peeker": (90, [0, 11])}
    table = listed(paths, 99)
    assert set(table.index[table.finished]) == {f"s{n:03}" for n in range(1, 89, 2)}
    assert table.risk.notna().all()
    assert not table.flagged[table.finished].any()


def test_keeping_up_with_a_course_that_is_still_being_released_is_not_finishing():
    rows = [("c", f"s{n}", day(d), "problem", f"i{d // 3}") for n in range(30) for d in range(n, 60)]
    log = pd.DataFrame(rows, columns=["course_id", "learner_id", "time", "event", "object"])
    assert not stopout.predict(log, as_of=day(59)).table["finished"].any()


def test_being_furthest_along_is_not_finishing():
    assert not listed({f"s{n:02}": (n, range(1 + n * 7 % 30)) for n in range(60)}, 59).finished.any()
