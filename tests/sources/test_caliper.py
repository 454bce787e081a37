import json

import pytest
from reported_signs import signs

OFFERING = {"id": "urn:instructure:canvas:course:7", "type": "CourseOffering"}


def event(id, type="ViewEvent", actor="urn:instructure:canvas:user:5", **fields):
    base = {"action": "Viewed", "object": "item", "eventTime": "2024-03-13T10:00:00.000Z", "group": OFFERING}
    return {"id": id, "type": type, "actor": actor} | base | fields


def envelope(*data):
    return {"sensor": "a", "sendTime": "2030-01-01T00:00:00.000Z", "data": data}


@pytest.mark.parametrize("as_array", [False, True])
def test_bare_events_and_envelopes_may_mix(as_array, read, write):
    lines = [event("a"), envelope(OFFERING, event("a"), event("b", "MediaEvent"))]
    result = read(write(json.dumps(lines) if as_array else lines))
    assert result.events == [("7", "5", "2024-03-13 10:00:00", kind) for kind in ("access", "video")]
    assert result.left_out == {"not an event": 1, "repeated event id": 1}


def test_the_course_is_found_wherever_it_is(read, write):
    places = [
        {"group": OFFERING["id"]},
        {"group": {"id": "section", "type": "CourseSection", "subOrganizationOf": OFFERING}},
        {"group": None, "membership": {"organization": OFFERING["id"]}},
        {"group": None, "object": {"id": "item", "isPartOf": {"id": "unit", "isPartOf": OFFERING}}},
    ]
    assert [each[0] for each in read(write([event(str(at), **place) for at, place in enumerate(places)])).events] == [
        "7"
    ] * 4


def test_only_learners_own_events_count(read, write):
    canvas = {"com.instructure.canvas": {"real_user_id": "2", "asset_type": "discussion_topic"}}
    lines = [
        event("a", "NavigationEvent", object={"id": "item", "extensions": canvas}, membership={"roles": ["Learner"]}),
        event("b", actor="2", membership={"roles": ["Instructor#TeachingAssistant"]}),
        event("c", actor={"id": "grader", "type": "SoftwareApplication"}),
        event("d", actor={"id": "6", "type": "Person", "extensions": canvas}),
        event("e", "GradeEvent", "6"),
        event("f", "SessionEvent", "6", group=None),
        json.dumps(envelope(event("g")))[:-9],
    ]
    result = read(write(lines))
    assert (result.learners, result.kinds, result.staff, len(result.left_out)) == (["5"], ["discussion"], {"2"}, 6)


def canvas(thing, number):
    return f"urn:instructure:canvas:{thing}:{9870 * 10**13 + number}"


def enrolment(id, user, type="StudentEnrollment", action="Created", state="active"):
    about = {"user_id": canvas("user", user), "type": type, "workflow_state": state}
    item = {"id": canvas("enrollment", 1), "type": "Entity", "extensions": {"com.instructure.canvas": about}}
    section = {"id": f"{canvas('course', 7)}:section:98700000000000044", "type": "CourseSection"}
    return event(id, "Event", canvas("user", 1), action=action, object=item, group=section)


def submission(id, actor, action="Modified", **fields):
    item = {"id": canvas("submission", 3), "type": "Attempt", "assignee": canvas("user", 5), "assignable": "essay"}
    return event(id, "Event", canvas("user", actor), action=action, object=item, **fields)


def test_canvas_global_ids_become_the_local_ones_and_a_section_is_its_course(read, write):
    section = {"id": f"{canvas('course', 7)}:section:4", "type": "CourseSection"}
    account = {"id": canvas("account", 1), "type": "Organization"}
    lines = [event("a"), event("b", actor=canvas("user", 5), group=section), event("c", group=account)]
    result = read(write(lines))
    assert ([each[:2] for each in result.events], result.left_out) == ([("7", "5")] * 2, {"outside any course": 1})


@pytest.mark.parametrize(("role", "within"), [("Member", OFFERING), ("Manager", {"id": "team", "type": "Group"})])
def test_being_a_member_or_leading_a_group_makes_nobody_staff(role, within, read, write):
    result = read(write([event("a", "MessageEvent", membership={"roles": [role], "organization": within})]))
    assert (result.kinds, result.staff) == (["discussion"], set())


def test_whoever_enrols_people_or_changes_the_course_is_no_learner(read, write):
    changed = event("c", "Event", canvas("user", 2), action="Modified", object=OFFERING)
    result = read(write([event("a"), enrolment("b", 8), changed, enrolment("d", 9, "TaEnrollment")]))
    assert (result.learners, result.staff) == (["5"], {"2", "9"})


def test_a_changed_submission_is_work_by_its_owner_and_marking_by_anyone_else(read, write):
    result = read(write([submission("a", 5), submission("b", 2)]))
    assert (result.learners, result.kinds, result.left_out) == (["5"], ["problem"], {"marking": 1})


def test_flattened_events_go_by_canvas_ids_and_the_type_of_asset(read, write):
    lines = [
        "name,canvas_user_id,type,action,event_time,course_offering_id,event__object_extensions_asset_type",
        "Sam Lee,98700000000000005,NavigationEvent,navigatedto,2024-03-13T10:00:00Z,98700000000000007,wiki_page",
        "Sam Lee,6,navigationevent,navigatedto,2024-03-13T11:00:00Z,7,Quizzes:Quiz",
        "Sam Lee,6,NavigationEvent,navigatedto,2024-03-13T12:00:00Z,7,course",
    ]
    events = [(course, learner, kind) for course, learner, _, kind in read(write(lines)).events]
    assert events == [("7", "5", "access"), ("7", "6", "problem"), ("7", "6", "navigate")]


def test_what_the_rows_show_about_people(write):
    lines = [
        enrolment("a", 6),
        enrolment("b", 7, action="Modified", state="deleted"),
        submission("c", 5, membership={"roles": ["Learner"]}),
        event("d", actor="8", membership={"roles": ["Learner"]}),
    ]
    expected = {("6", "ENROLLED"), ("7", "WITHDRAWN"), ("5", "HANDED_IN", "essay"), ("8", "LEARNER_ROLE")}
    assert signs(write(lines)) == expected
