"""Stand-ins for a Moodle site: a small invented one, and one that replays a real site's saved answers."""

import csv
import io
import json
import time
from datetime import datetime
from zoneinfo import ZoneInfo

PASSWORD = "kiln-and-wheel-7"
DAY = 86_400
HEADER = "Time,User full name,Affected user,Event context,Component,Event name,Description,Origin,IP address".split(",")  # noqa: SIM905
HTML = {"Content-Type": "text/html; charset=utf-8"}


def error(code, message="Refused"):
    return {"exception": "moodle_exception", "errorcode": code, "message": message}


class Pages:
    """Signing in and the Logs report. A subclass has `rows`, as Unix time and cells, and answers the web service."""

    zone, states_zone, token = "Europe/Madrid", True, "first-token"
    bad_token, bad_password = error("invalidtoken"), {"error": "Invalid login", "errorcode": "invalidlogin"}

    def __init__(self):
        self.downloads, self.answers = [], {}

    def __call__(self, request):
        form, query = ({key: value[0] for key, value in each.items()} for each in (request.form, request.query))
        signed_in = "MoodleSession=in" in request.headers.get("Cookie", "")
        if request.path == "/login/token.php":
            return 200, {}, {"token": self.token} if form["password"] == PASSWORD else self.bad_password
        if request.path == "/webservice/rest/server.php":
            if form["wstoken"] != self.token:
                return 200, {}, self.bad_token
            function = form["wsfunction"]
            return 200, {}, self.answers[function] if function in self.answers else self.service(function, form)
        if request.path == "/login/index.php":
            if (form.get("password"), form.get("logintoken")) == (PASSWORD, "hidden"):
                return 303, {"Set-Cookie": "MoodleSession=in; Path=/", "Location": "/my/"}, ""
            return self.page('<input type="hidden" name="logintoken" value="hidden">')
        if not signed_in:
            return 303, {"Location": "/login/index.php"}, ""
        return self.report(query) if request.path == "/report/log/index.php" else self.page("")

    def page(self, body):
        settings = json.dumps({"usertimezone": self.zone}, separators=",:").replace("/", "\\/")
        return 200, HTML, f"<script>M.cfg = {settings if self.states_zone else {}};</script>{body}"

    def report(self, query):
        self.downloads.append(query)
        day = int(query.get("date", 0))
        rows = [cells for at, cells in self.log(query["id"]) if not day or day < at < day + DAY]
        rows = [cells for cells in rows if "edulevel" not in query or "override" in cells[6]]
        text = io.StringIO()
        csv.writer(text).writerows([HEADER, *rows] if rows else [])
        return 200, {"Content-Type": "text/csv"}, self.sent("\ufeff" + text.getvalue(), query)

    def sent(self, text, query):
        return text


def options_of(form):
    return {name: form[key.replace("name", "value")] for key, name in form.items() if key.endswith("[name]")}


def page_of(users, options, most=3):
    first = int(options["limitfrom"])
    return users[first : first + min(most, int(options["limitnumber"]))]


class Invented(Pages):
    """User 2 teaches course 7, and studies in course 8. Learners 11 to 16 came daily, until 1 to 6 days ago."""

    title, spelling, may_ask_suspended = "Wood &amp; Metal", "{0.day}/{0:%m/%y, %H:%M:%S}", True

    def __init__(self, days=40, now=None):
        super().__init__()
        self.now = int(now or time.time())
        self.learners, self.suspended, self.hidden, self.own_dates = list(range(11, 18)), {16}, set(), {}
        self.events, self.due = [], self.now - 10 * DAY
        for user in range(11, 17):
            for ago in range(user - 10, days):
                self.visit(user, self.now - ago * DAY - 17 * user)

    def visit(self, user, at):
        self.events.append((at, user, "Course viewed", f"The user with id '{user}' viewed the course with id '7'."))

    def last_access(self, user):
        return max((at for at, actor, *_ in self.events if actor == user), default=0)

    def log(self, course):
        assert course == "7"
        for at, user, event, words in sorted(self.events, reverse=True):
            text = self.spelling.format(datetime.fromtimestamp(at, ZoneInfo(self.zone)))
            context = "Course: " + self.title.replace("&amp;", "&")
            yield at, [text, f"Person {user}", "-", context, "System", event, words, "web", "192.0.2.1"]

    def report(self, query):
        answer = super().report(query)
        words = "The user with id '2' viewed the log report for the course with id '7'."
        self.events.append((self.now, 2, "Log report viewed", words))
        return answer

    def user(self, user, role):
        return {
            "id": user,
            "fullname": f"Person {user}",
            "email": f"p{user}@example.org",
            "roles": [{"shortname": role}],
            "groups": [{"id": 1, "name": "Lathe &amp; Saw"}],
            "lastcourseaccess": self.last_access(user),
        } | ({} if user in self.suspended else {"enrolledcourses": [{"id": 7}]})

    def people(self, form):
        options = options_of(form)
        users = [self.user(2, "editingteacher" if form["courseid"] == "7" else "student")]
        users += [self.user(each, "student") for each in self.learners if each not in self.hidden]
        if "onlysuspended" in options:
            if not self.may_ask_suspended:
                return error("nopermissions")
            users = [user for user in users if user["id"] in self.suspended]
        return page_of(users, options)

    def service(self, function, form):
        if function == "core_enrol_get_enrolled_users":
            return self.people(form)
        user = int(form.get("userid", 0))
        course = {"id": 7, "fullname": self.title, "shortname": "WM", "enrolledusercount": len(self.learners) + 1}
        essay = {"id": 1, "cmid": 31, "name": "Joints &amp; glue", "duedate": self.due, "nosubmissions": 0}
        handed_in = [
            {"userid": each, "groupid": 0, "status": "draft" if each == 13 else "submitted", "timemodified": self.due}
            for each in (11, 12, 13)
        ]
        none_found = [{"item": "assignment", "itemid": 1, "warningcode": "3", "message": "No user flags found"}]
        attempt = {"userid": user, "state": "finished" if user < 13 else "inprogress", "timefinish": self.due}
        return {
            "core_webservice_get_site_info": {"userid": 2, "functions": []},
            "core_enrol_get_users_courses": [course | {"startdate": self.now - 60 * DAY}, course | {"id": 8}],
            "core_course_get_contents": [{"modules": [{"id": 31, "visible": 1}, {"id": 33, "visible": 0}]}],
            "mod_assign_get_assignments": {
                "courses": [{"assignments": [essay, essay | {"id": 2, "cmid": 33, "name": "Hidden"}]}]
            },
            "mod_assign_get_submissions": {"assignments": [{"assignmentid": 1, "submissions": handed_in}]},
            "mod_assign_get_user_flags": {"assignments": [], "warnings": none_found},
            "mod_assign_get_participant": {"duedate": self.own_dates.get(user, self.due)},
            "mod_quiz_get_quizzes_by_courses": {
                "quizzes": [{"id": 1, "coursemodule": 32, "name": "Safety", "timeclose": self.due}]
            },
            "mod_quiz_get_user_attempts": {"attempts": [attempt]},
            "gradereport_user_get_grade_items": {"usergrades": []},
        }[function]


class Replayed(Pages):
    """The saved answers. A call that was never saved gets the real refusal of a function that is not offered."""

    states_zone = False

    def __init__(self, folder, editing=True):
        super().__init__()
        self.folder, self.editing = folder, editing
        self.bad_token, self.bad_password = self.saved("error_bad_token"), self.saved("error_bad_password")
        self.download = next(folder.glob("exports/logs_POT26_*.csv"))

    def saved(self, name):
        return json.loads((self.folder / f"webservice/{name}.json").read_text(encoding="utf-8"))["response"]

    def log(self, course):
        for cells in list(csv.reader(io.StringIO(self.download.read_text(encoding="utf-8-sig"))))[1:]:
            at = datetime.strptime(cells[0], "%d/%m/%y, %H:%M:%S").replace(tzinfo=ZoneInfo(self.zone))
            yield at.timestamp(), cells

    def service(self, function, form):
        if function == "core_enrol_get_enrolled_users":
            options = options_of(form)
            if "onlysuspended" in options and not self.editing:
                return self.saved("error_no_capability")
            name = "enrolled_users_suspended" if "onlysuspended" in options else "enrolled_users"
            return page_of(self.saved(name), options, most=10)
        if function == "mod_quiz_get_user_attempts":
            return self.saved("quiz_attempts") if form["userid"] == "14" else {"attempts": [], "warnings": []}
        names = {
            "core_webservice_get_site_info": "site_info",
            "core_enrol_get_users_courses": "courses",
            "mod_assign_get_assignments": "assignments",
            "mod_assign_get_submissions": "submissions",
            "mod_assign_get_user_flags": "extensions",
            "mod_quiz_get_quizzes_by_courses": "quizzes",
            "gradereport_user_get_grade_items": "grade_items",
        }
        return self.saved(names.get(function, "error_function_not_in_service"))
