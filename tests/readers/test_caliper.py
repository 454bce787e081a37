import json

import pytest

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
