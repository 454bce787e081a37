from datetime import date

import numpy as np
import pytest

from stopout.evaluation.record import track_record


def course(number, absences, score, days_absent):
    """Last week's list of 40, of whom the first `absences` were absent. The ten highest scores were put forward."""
    place = np.arange(40)
    return {
        "course": np.full(40, number),
        "weeks_ago": np.full(40, 1),
        "row": 40 * number + place,
        "absent": (place < absences) * 1.0,
        "score": score,
        "flagged": score >= 30,
        "days_absent": days_absent,
        **dict.fromkeys(("finished", "withdrawn"), np.zeros(40, bool)),
    }


def test_each_course_and_the_whole_are_judged_against_the_rule():
    right, wrong = np.arange(40.0)[::-1], np.arange(40.0)
    courses = [course(0, 20, right, wrong), course(2, 20, wrong, right), course(3, 9, right, right)]
    earlier = {name: np.concatenate([each[name] for each in courses]) for name in courses[0]}
    record = track_record(earlier, date(2024, 1, 28))
    assert set(record.results) == {"all", 0, 2, 3}
    assert record.results[0]["finding"].startswith("The lists were better than the days-absent rule")
    assert record.results[0]["hit_rates"] == pytest.approx({"lists": 1, "rule": 0, "chance": 0.5})
    assert "worse than the days-absent rule" in record.results[2]["finding"]
    assert "too little data" in record.results[3]["finding"] and record.results[3]["hit_rates"] is None
    assert "not clearly above chance" in record.results["all"]["finding"]
    assert "67% of the time, against 67%" in record.results["all"]["evidence"]
    assert record.lists["caught"].tolist() == [10, 0, 9]
    assert set(record.lists["as_of"].tolist()) == {date(2024, 1, 21)}
