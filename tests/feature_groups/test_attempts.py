import pandas as pd
import pytest
from logs import day, visits

import stopout
from stopout.activity import daily


@pytest.mark.parametrize("threads", [1, 3])
def test_earlier_attempts_are_counted_however_the_runs_are_sharded(monkeypatch, threads):
    monkeypatch.setattr(daily, "VISITS_PER_SHARD", 10)
    starts = {"first": -200, "second": -100, "third": 0}
    logs = [
        visits(dict.fromkeys(["always", *["returns"] * (run != "second"), run], range(start, start + 40)), run)
        for run, start in starts.items()
    ]
    log = pd.concat(logs)
    courses = pd.DataFrame({"course_id": list(starts), "end": [day(-161), day(-61), day(60)], "series": "Art"})
    roster = log[["course_id", "learner_id"]].drop_duplicates().assign(outcome="failed")
    X, _ = stopout.training_data(log, target="absence", courses=courses, roster=roster, threads=threads)
    found = X.reset_index().query("course_id == 'third'").groupby("learner_id").earlier_attempts.agg(set)
    assert found.to_dict() == {"always": {2}, "returns": {1}, "third": {0}}
