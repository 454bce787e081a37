import duckdb
import pytest

from stopout.core.signs import Sign
from stopout.people import ids
from stopout.people.vocabulary import role_sign, sql_role_sign, unknown_roles, unknown_statuses

IMS = "http://purl.imsglobal.org/vocab/lis/v2"


def in_sql(expression, value):
    return duckdb.connect().execute(f"select {expression} from (select ?::varchar as cell)", [value]).fetchall()[0][0]


@pytest.mark.parametrize(
    ("spell", "given", "kept"),
    [
        (ids.sql_canvas_id, "98760000000004020", "4020"),
        (ids.sql_canvas_id, "9876~4020", "4020"),
        (ids.sql_canvas_id, "0042", "0042"),
        (ids.sql_canvas_id, "0 is a long course title", "0 is a long course title"),
        (ids.sql_edx_course, "Kiln/G1/2025_T1", "course-v1:Kiln+G1+2025_T1"),
        (ids.sql_edx_course, "ccx-v1:Kiln+G1+2025+ccx@2", "ccx-v1:Kiln+G1+2025+ccx@2"),
        (ids.sql_email, "MAILTO:One@Example.org", "one@example.org"),
        (ids.sql_email, "aB3", "aB3"),
    ],
)
def test_each_id_has_one_spelling_in_logs_and_tables(spell, given, kept):
    assert in_sql(spell("cell"), given) == kept
    assert ids.id_key(given) == ids.id_key(kept)


def test_a_block_belongs_to_its_course():
    course = ids.sql_edx_course("cell")
    assert in_sql(course, "block-v1:K+G+1+type@video+block@v") == "course-v1:K+G+1"
    assert in_sql(course, "ccx-block-v1:K+G+1+ccx@2+type@video+block@v") == "ccx-v1:K+G+1+ccx@2"


ROLES = {
    Sign.STAFF_ROLE: [
        *("Non-editing teacher", "TeacherEnrollment", "StudentViewEnrollment", "Student, Teacher", "Trainer/in"),
        *(
            f"{IMS}/membership/Instructor#TeachingAssistant",
            f"{IMS}/institution/person#Student,{IMS}/membership#Mentor",
        ),
        *("urn:lti:role:ims/lis/Instructor", "Profesor sin permiso de edición", '["Member","Instructor"]'),
    ],
    Sign.LEARNER_ROLE: ["STUDENT ", "Student teacher", "StudentEnrollment", "Étudiant", "Learner#Instructor"],
    None: ["Design student", "Member", "Staffordshire", "Teacher education", "", None],
}


@pytest.mark.parametrize(("cell", "sign"), [(cell, sign) for sign, cells in ROLES.items() for cell in cells])
def test_roles_are_matched_whole(cell, sign):
    assert role_sign(cell) == in_sql(sql_role_sign("cell"), cell) == sign
    assert in_sql(sql_role_sign("cell", [cell or "it's"]), cell) == sign


def test_values_that_were_not_understood_are_named():
    assert '"Wizard".' in unknown_roles(["Student", "Member", "Wizard", None], "a.csv")[0]
    assert '"On leave".' in unknown_statuses(["Active", "On leave", "-"], "a.csv")[0]
    assert unknown_roles(["Student"], "a.csv") == []
