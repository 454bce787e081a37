"""Finding learners in a table by their course and id."""

import numpy as np

from stopout.core.tables import coded, groups, look_up, numbered


class LearnerIndex:
    """The row of each course and id. A course's ids are gone through only once it is asked about."""

    def __init__(self, course_ids: np.ndarray, learner_ids: np.ndarray) -> None:
        self._ids, self._rows = learner_ids, _rows_by_course(course_ids)
        self._places: dict[str, dict[str, int]] = {}

    def find(self, course_ids: np.ndarray, learner_ids: np.ndarray) -> np.ndarray:
        """Each learner's row, or -1.

        >>> LearnerIndex(np.array(["a", "b"]), np.array(["1", "1"])).find(np.array(["b", "b"]), np.array(["2", "1"]))
        array([-1,  1])
        """
        found = np.full(len(learner_ids), -1)
        for course, asked in _rows_by_course(course_ids).items():
            if (rows := self._rows.get(course)) is not None:
                if course not in self._places:
                    self._places[course] = numbered(self._ids[rows])
                found[asked] = np.append(rows, -1)[look_up(learner_ids[asked], self._places[course])]
        return found


def _rows_by_course(course_ids: np.ndarray) -> dict[str, np.ndarray]:
    courses, course = coded(course_ids)
    return {courses[number]: rows for number, rows in groups(course)}
