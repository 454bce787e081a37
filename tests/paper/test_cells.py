import numpy as np
import pandas as pd
import pytest

from stopout.core.options import Options
from stopout.paper.cells import cut_cells
from stopout.paper.courses import choose_courses
from stopout.paper.labelled import labelled_weeks

# The days of January on which each enrolment watched one video. The first comes daily, so the course lasts 30 days.
VISITS = {"1": range(1, 31), "2": [1, 2, 16], "3": [9, 23, 30], "4": [29]}
TRUTH = "1,0\n2,1\n3,1\n4,0\n"


def cells_of(folder, visits=VISITS, truth=None):
    rows = [("c", learner, f"2024-01-{day:02}", "video") for learner, days in visits.items() for day in days]
    folder.mkdir(exist_ok=True)
    pd.DataFrame(rows, columns=["course_id", "learner_id", "time", "event"]).to_csv(folder / "log.csv", index=False)
    if truth:
        (folder / "truth_train.csv").write_text(truth)
    return list(cut_cells(labelled_weeks(folder / "log.csv", Options()), {"c": "large"}, 5))


def test_official_labels_bring_the_papers_five_weeks(tmp_path):
    cells = cells_of(tmp_path, truth=TRUTH)
    assert [cell.label for cell in cells] == ["next week", "next week", "next week", "short", "official"]
    assert [cell.absent.tolist() for cell in cells] == [[0, 1], [0, 0, 1], [0, 1, 0], [0, 1, 0], [0, 1, 1, 0]]
    assert cells[1].active.tolist() == [True, False, True]


def test_without_them_a_week_that_the_log_does_not_cover_is_no_label(tmp_path):
    assert [cell.week for cell in cells_of(tmp_path)] == [1, 2, 3]


def test_a_sequence_ends_with_the_current_week_and_is_blank_before_the_learner_began(tmp_path):
    week_3 = cells_of(tmp_path)[2]
    assert week_3.feature_names == ("video", "active_days")
    np.testing.assert_array_equal(week_3.inputs["sequence"][:, :, 0], [[7, 7, 7], [2, 0, 1], [np.nan, 1, 0]])
    np.testing.assert_array_equal(week_3.inputs["sequence"][:, -1], week_3.inputs["paper"])


def test_no_input_sees_the_week_that_it_predicts(tmp_path):
    before = cells_of(tmp_path / "before")[1]
    after = cells_of(tmp_path / "after", VISITS | {"2": [1, 2], "3": [9, 15, 16, 17]})[1]
    assert before.absent.tolist() != after.absent.tolist()
    for name, values in before.inputs.items():
        np.testing.assert_array_equal(values, after.inputs[name])


@pytest.mark.parametrize(
    ("asked", "small", "large"),
    [
        ([], "abcde", "hijkl"),
        (["1"], "", "l"),
        (["99"], "abcdef", "ghijkl"),
        (["c, a", "k"], "a", "ck"),
    ],
)
def test_courses_are_taken_from_both_ends_or_by_name(asked, small, large):
    sizes = {name: 10 * place for place, name in enumerate("abcdefghijkl", 1)}
    assert choose_courses(sizes, asked) == dict.fromkeys(small, "small") | dict.fromkeys(large, "large")


@pytest.mark.parametrize("name", ["2", "Maths, part 1"])
def test_an_id_wins_over_a_number_or_a_list(name):
    assert list(choose_courses({"2": 5, "Maths, part 1": 6, "other": 7}, [name])) == [name]
