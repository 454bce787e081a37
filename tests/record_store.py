"""Statements, and a mock store that follows xAPI 1.0.3, Communication 2.1.3 and 2.1.4."""

import json
from base64 import b64encode
from datetime import UTC, datetime, timedelta
from itertools import count
from uuid import UUID

START = datetime(2024, 3, 4, tzinfo=UTC)
SITE = "https://lms.example.org"
KEY, SECRET, TOKEN = "key", "sécret-of-the-key", "a-bearer-token"
_AS = "https://yetanalytics.com/profiles/prepositions/concepts/context-extensions/as"
_MOODLE = "http://lrs.learninglocker.net/define/extensions/info"
_numbers = count(1)


def _agent(name, site=SITE):
    return {"account": {"homePage": site, "name": name}}


def statement(name, minute, verb="viewed", site=SITE, moodle=None, logged_in_as=None, zone=UTC):
    """A statement with a new id, of so many minutes after `START`."""
    course = {"id": f"{SITE}/course/1", "definition": {"type": "http://adlnet.gov/expapi/activities/course"}}
    extensions = {_MOODLE: {"event_name": moodle}} if moodle else {}
    extensions |= {_AS: _agent(logged_in_as)} if logged_in_as else {}
    return {
        "id": str(UUID(int=next(_numbers), version=4)),
        "timestamp": (START + timedelta(minutes=minute)).astimezone(zone).isoformat(),
        "actor": _agent(name, site),
        "verb": {"id": f"http://adlnet.gov/expapi/verbs/{verb}"},
        "object": {"id": f"{SITE}/page/1"},
        "context": {"contextActivities": {"parent": [course]}, "extensions": extensions},
    }


def voiding(target, minute):
    """A statement that voids another."""
    reference = {"objectType": "StatementRef", "id": target["id"]}
    return statement("admin", minute, "voided") | {"object": reference, "context": {}}


class MockStore:
    """With `by="timestamp"` it filters and sorts on that instead of stored time, though it claims to be consistent."""

    def __init__(self, by="stored", page=3):
        self.by, self.page, self.now = by, page, START + timedelta(days=400)
        self.held, self.unready, self.results = [], [], []
        self.sent, self.requests_left, self.on_request = 0, None, lambda: None

    def add(self, *statements, ready=True):
        """Store statements at one time. Those that are not `ready` are not yet found by queries."""
        self.now += timedelta(minutes=1)
        (self.held if ready else self.unready).extend(each | {"stored": self.now.isoformat()} for each in statements)

    def catch_up(self):
        self.held, self.unready = self.held + self.unready, []

    def export(self):
        """What a query for everything finds."""
        voided = {each["object"]["id"] for each in self.held if each["verb"]["id"].endswith("/voided")}
        return [each for each in self.held if each["id"] not in voided]

    def __call__(self, request):
        signed_in = (f"Basic {b64encode(f'{KEY}:{SECRET}'.encode()).decode()}", f"Bearer {TOKEN}")
        if request.headers["Authorization"] not in signed_in:
            return 401, {}, ""
        if request.headers["X-Experience-API-Version"] != "1.0.3":
            return 400, {}, ""
        if self.requests_left is not None:
            self.requests_left -= 1
            if self.requests_left < 0:
                return 500, {}, ""
        self.on_request()
        query = {name: values[0] for name, values in request.query.items()}
        if request.path.startswith("/xapi/more/"):
            return self._page(self.results[int(request.path.rpartition("/")[2])], self.page)
        if request.path != "/xapi/statements":
            return 404, {}, ""
        found = self.export()
        if id := query.get("statementId") or query.get("voidedStatementId"):
            same = [each for each in self.held if each["id"] == id and (each in found) == ("statementId" in query)]
            return (200, {}, same[0]) if same else (404, {}, "")
        if "agent" in query:
            found = [each for each in found if each["actor"] == json.loads(query["agent"])]
        if "since" in query:
            found = [each for each in found if self._time(each) > datetime.fromisoformat(query["since"])]
        if "until" in query:
            found = [each for each in found if self._time(each) <= datetime.fromisoformat(query["until"])]
        found.sort(key=self._time, reverse=query.get("ascending") != "true")
        return self._page(found, min(self.page, int(query["limit"])))

    def _time(self, statement):
        return datetime.fromisoformat(statement[self.by])

    def _page(self, found, size):
        self.results.append(found[size:])
        self.sent += len(found[:size])
        first_unready = min((datetime.fromisoformat(each["stored"]) for each in self.unready), default=None)
        complete = first_unready - timedelta(seconds=30) if first_unready else self.now
        more = f"/xapi/more/{len(self.results) - 1}" if found[size:] else ""
        headers = {"X-Experience-API-Consistent-Through": complete.isoformat()}
        return 200, headers, {"statements": found[:size], "more": more}
