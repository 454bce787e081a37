import pytest
from reported_signs import signs

STEPS = "learner_id,step,week_number,step_number,first_visited_at,last_completed_at"
ENROLMENTS = "learner_id,enrolled_at,unenrolled_at,role,fully_participated_at"


def day(number, hour=10):
    return f"2024-03-{number} {hour}:00:00 UTC"


RUN = {
    "step-activity": [STEPS, f"a,1.1,1,1,{day(11)},{day(11, 12)}", f"a,1.1,1,10,{day(12)},{day(13)}"],
    "question-response": ["learner_id,quiz_question,submitted_at", f"b,1.8.1,{day(14)}", f",1.8.1,{day(14)}"],
    "comments": ["id,author_id,parent_id,step,text,timestamp", f'1,c,,1.2,"Hello,\nall",{day(15)}'],
    "peer-review-assignments": ["id,step,author_id,first_viewed_at,submitted_at", f"1,2.3,d,{day(11)},{day(16)}"],
    "peer-review-reviews": ["id,step,reviewer_id,assignment_id,created_at", f"1,2.3,e,1,{day(17)}"],
    "enrolments": [ENROLMENTS, f"a,{day(10)},{day(18)},learner,", f"s,{day(10)},,organisation_admin,"],
    "team-members": ["id,first_name,last_name,team_role,user_role", "t,Tam,Reed,lead_educator,learner"],
}


def write_run(write, run="glass-2"):
    paths = [write(lines, f"export/{run}_{dataset}.csv") for dataset, lines in RUN.items()]
    return paths[0].parent


def test_every_dataset_of_a_run_is_read(read, write):
    result = read(write_run(write))
    assert [(learner, time[8:10], kind) for _, learner, time, kind in result.events] == [
        *(("a", number, "access") for number in ("11", "12", "13")),
        ("b", "14", "problem"),
        ("c", "15", "discussion"),
        ("d", "16", "problem"),
        ("e", "17", "problem"),
    ]
    assert (result.staff, result.objects) == ({"s", "t"}, {"1.1", "1.10", "1.8", "1.2", "2.3"})


def test_each_run_is_a_course(read, write):
    write_run(write, "glass-2")
    courses = [event[0] for event in read(write_run(write, "glass-3")).events]
    assert courses == ["glass-2"] * 7 + ["glass-3"] * 7


@pytest.mark.parametrize(("options", "course"), [({}, "glass"), ({"column": ["course_id="]}, "course")])
def test_a_renamed_file_takes_its_folders_name_and_says_so(options, course, read, write):
    result = read(write(RUN["step-activity"], "glass/steps.csv"), **options)
    assert {event[0] for event in result.events} == {course}
    assert any('"glass"' in note for note in result.log.notes) == (not options)


def test_what_the_rows_show_about_people(write):
    found = signs(write_run(write))
    assert found >= {("a", "ENROLLED"), ("a", "WITHDRAWN"), ("s", "STAFF_ROLE"), ("d", "HANDED_IN", "2.3")}
