"""What a change of role in a Moodle course shows. Logs give roles by number, and sites add numbers of their own."""

from stopout.core.signs import Sign

STAFF_ROLES = ("1", "2", "3", "4")
"""Manager, course creator, teacher and non-editing teacher, on every site."""
STUDENT_ROLE = "5"


def given(role: str) -> str:
    """SQL for the sign of being given the role with this number."""
    return f"""case when {role} in {STAFF_ROLES} then {Sign.STAFF_ROLE}
        when {role} = '{STUDENT_ROLE}' then {Sign.LEARNER_ROLE} else {Sign.OTHER_ROLE} end"""


def taken(role: str) -> str:
    """SQL for the sign of losing the role with this number, which for a site's own role is null."""
    return f"""case when {role} in {STAFF_ROLES} then {Sign.STAFF_ROLE_ENDED}
        when {role} = '{STUDENT_ROLE}' then {Sign.WITHDRAWN} end"""
