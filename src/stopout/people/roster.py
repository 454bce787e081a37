"""A table of who is enrolled. Nothing in it is a feature of a model."""

from dataclasses import dataclass

import numpy as np

from stopout.core.tables import Table


@dataclass(frozen=True, eq=False)
class Roster:
    """A table of people, as columns of one length with a row for each enrolment."""

    course_ids: np.ndarray
    """None where a row holds for any course."""
    keys: tuple[np.ndarray, ...]
    """What a learner may go by, the surest first: id, username, email, name."""
    columns: Table
    """What to show beside a learner. `name`, `email`, `tutor` and `group` have those names where they are present."""
    staff: np.ndarray
    """Whether the row gives a staff role."""
    enrolled: np.ndarray
    """The day of enrolment, or NaT."""
    withdrawn: np.ndarray
    """The day of withdrawal, or NaT. An undated withdrawal is on the earliest day there is."""
    learner: np.ndarray
    """Whether the row gives a learner's role. A row with no role is neither this nor `staff`."""
    key_headings: tuple[str, ...]
    """What the file calls each of `keys`."""
    label: str
    """The file, for messages."""
    own_ids: bool = False
    """Whether the first key is, by its heading, the platform's own id."""
    outcome: np.ndarray | None = None
    """One of `OUTCOMES` or "", if the table has such a column. It is never among `columns`."""
    states_withdrawals: bool = True
    """Whether the table has a column that could say who withdrew."""
