"""A stand-in for Canvas's REST API, after its documentation and source. It has not been compared with a live site."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

TOKEN = "7~made-up-token"
ZONE = ZoneInfo("America/Denver")
MOST_PER_PAGE = 7
UNAUTHORIZED = (
    401,
    {},
    {"status": "unauthorized", "errors": [{"message": "user not authorized to perform that action"}]},
)
NOT_FOUND = 404, {}, {"errors": [{"message": "The specified resource does not exist."}]}
_TODAY = datetime.now(ZONE).replace(hour=0, minute=0, second=0, microsecond=0)


def ago(days, hour=10, minute=0):
    """A time on the school's clock."""
    return (_TODAY - timedelta(days)).replace(hour=hour, minute=minute)


def utc(time):
    return time and time.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


@dataclass
class Course:
    id: int
    about: dict = field(default_factory=dict)
    role: str = "teacher"
    analytics: tuple | None = None
    """The refusal, if there is one."""
    enrolments: list = field(default_factory=list)
    views: dict = field(default_factory=dict)
    participations: dict = field(default_factory=dict)
    assignments: list = field(default_factory=list)
    submissions: list = field(default_factory=list)

    def json(self):
        plain = {"id": self.id, "name": f"Pottery {self.id}", "workflow_state": "available", "time_zone": ZONE.key}
        return plain | {"start_at": None, "end_at": None, "term": {"start_at": None, "end_at": None}} | self.about

    def enrol(self, user, type="Student", state="active", section=1, days=(), changed=60):
        """Enrol someone who viewed three pages on each of some `days` ago."""
        self.views.setdefault(user, {}).update({ago(day): 3 for day in days})
        self.enrolments.append(
            {
                "user_id": user,
                "user": {"id": user, "name": f"{type} {user}"},
                "type": f"{type}Enrollment",
                "enrollment_state": state,
                "course_section_id": section,
                "created_at": utc(ago(400)),
                "updated_at": utc(ago(changed)),
                "last_activity_at": utc(ago(min(days), minute=20)) if days else None,
            }
        )

    def came(self, user, time):
        """A visit that analytics does not have yet."""
        next(each for each in self.enrolments if each["user_id"] == user)["last_activity_at"] = utc(time)

    def assign(self, id, name, due, **fields):
        plain = {"published": True, "submission_types": ["online_upload"], "grading_type": "points"}
        self.assignments.append(plain | {"id": id, "name": name, "due_at": utc(due), "points_possible": 10} | fields)

    def submit(self, assignment, user, **fields):
        due = next(each["due_at"] for each in self.assignments if each["id"] == assignment)
        blank = dict.fromkeys(("submitted_at", "score", "grade", "graded_at", "grader_id", "late_policy_status"))
        plain = {"assignment_id": assignment, "user_id": user, "cached_due_date": due, "assignment_visible": True}
        self.submissions.append(blank | plain | {"excused": None, "missing": False} | fields)


class Canvas:
    """Pass it to `serving`. `instead` may answer a request in its place."""

    def __init__(self, *courses):
        self.courses, self.paths, self.instead = {course.id: course for course in courses}, [], lambda request: None

    def __call__(self, request):
        self.paths.append(request.path)
        if answer := self.instead(request):
            return answer
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            challenge = {"WWW-Authenticate": 'Bearer realm="canvas-lms"'}
            return 401, challenge, {"errors": [{"message": "Invalid access token."}]}
        if request.path == "/api/v1/courses":
            role, states = request.query["enrollment_type"][0], request.query.get("state[]", ["available"])
            theirs = [course.json() for course in self.courses.values() if course.role == role]
            return _page(request, [course for course in theirs if course["workflow_state"] in states])
        found = re.fullmatch(r"/api/v1/courses/(\d+)/?(.*)", request.path)
        if not found or int(found[1]) not in self.courses:
            return NOT_FOUND
        return _of_course(self.courses[int(found[1])], found[2], request)


def _of_course(course, part, request):
    query, teaches = request.query, course.role != "student"
    if not part:
        return 200, {}, course.json()
    if part == "permissions":
        return 200, {}, dict.fromkeys(query["permissions[]"], teaches)
    if found := re.fullmatch(r"analytics/users/(\d+)/activity", part):
        user = int(found[1])
        states = {each["enrollment_state"] for each in course.enrolments if each["user_id"] == user}
        if course.analytics or not states & {"active", "completed"}:
            return course.analytics or NOT_FOUND
        taken = [{"created_at": utc(time), "url": url} for time, url in course.participations.get(user, ())]
        views = {time.isoformat(): count for time, count in course.views[user].items()}
        return 200, {}, {"page_views": views, "participations": taken}
    states = query.get("state[]", ["active", "invited"])
    enrolments = [each for each in course.enrolments if each["enrollment_state"] in states]
    users = {each["user_id"]: each["user"] | {"email": f"{each['user_id']}@example.org"} for each in enrolments}
    lists = {
        "enrollments": enrolments,
        "users": list(users.values()),
        "sections": [{"id": id, "name": f"Section {id}"} for id in (1, 2, 3)],
        "assignments": course.assignments,
        "students/submissions": course.submissions if teaches and query.get("student_ids[]") == ["all"] else [],
    }
    return _page(request, lists[part])


def _page(request, records):
    """A page, with an opaque bookmark and no link to the last."""
    size = min(int(request.query.get("per_page", [10])[0]), MOST_PER_PAGE)
    (bookmark,) = request.query.get("page", ["bookmark:0"])
    first = int(bookmark.removeprefix("bookmark:"))
    starts = {"current": first} | ({"next": first + size} if first + size < len(records) else {}) | {"first": 0}
    queries = {rel: urlencode(request.query | {"page": f"bookmark:{at}"}, True) for rel, at in starts.items()}
    links = ",".join(f'<{request.origin}{request.path}?{query}>; rel="{rel}"' for rel, query in queries.items())
    return 200, {"link": links}, records[first : first + size]
