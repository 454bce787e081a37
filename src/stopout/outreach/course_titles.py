"""What pages and messages call a course. A platform's id, such as 98765, means nothing to its teacher."""

from collections import Counter

import numpy as np

from stopout.core.tables import Table
from stopout.sources.files.preview import plain

COLUMN = "course_title"


def course_titles(course_ids: np.ndarray, course: np.ndarray, about: Table) -> np.ndarray:
    """Each course's commonest title in the roster, or else its id. `course` and `about` have a row for each learner.

    Courses that would go by the same words are told apart by their ids.

    >>> titles = np.array(["Art", "Art", "Law", None], object)
    >>> course_titles(np.array(["1", "2", "3", "4"], object), np.arange(4), {"Course title": titles}).tolist()
    ['Art (1)', 'Art (2)', 'Law', '4']
    """
    cells = next((cells for name, cells in about.items() if plain(name) == plain(COLUMN)), None)
    if cells is None:
        return course_ids
    titles = course_ids.copy()
    for (number, title), _ in reversed(Counter(zip(course.tolist(), cells.tolist(), strict=True)).most_common()):
        titles[number] = title or titles[number]
    uses = Counter(titles.tolist())
    pairs = zip(titles, course_ids, strict=True)
    return np.array([title if uses[title] == 1 or title == id else f"{title} ({id})" for title, id in pairs], object)
