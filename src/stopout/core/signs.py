"""What a row of a log shows about a person's place in a course. Readers report signs, and never act on them."""

from enum import IntEnum, auto


class Sign(IntEnum):
    """Evidence about the row's `learner_id`. In SQL a sign is its number, which is what it gives in an f-string."""

    STAFF_ROLE = auto()
    """The platform says that they hold a role that is not a learner's."""
    LEARNER_ROLE = auto()
    """The platform says that they hold a learner's role."""
    HANDED_IN = auto()
    """They submitted work, or a quiz, for marking: something that only learners do."""
    STAFF_ACTION = auto()
    """They did something that needs a teacher's rights."""
    ENROLLED = auto()
    """They were enrolled, or enrolled again."""
    WITHDRAWN = auto()
    """They were unenrolled or suspended."""
    VISITOR = auto()
    """They saw only what people who are not enrolled can see."""
    OTHER_ROLE = auto()
    """They were given a role of the site's own, which the log gives only as a number: the row's `object`."""
    STAFF_ROLE_ENDED = auto()
    """A staff role was taken away from them."""
    CREATED_COURSE = auto()
    """They created the course, so the log holds every enrolment in it."""
