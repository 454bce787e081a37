"""Pulling from Canvas with a teacher's token, one whole course at a time."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import urlsplit

from stopout.connectors import canvas_analytics as analytics
from stopout.connectors import canvas_work as work
from stopout.connectors.canvas_api import Api, Record, RefusedError, open_api
from stopout.connectors.canvas_people import ENDED, NEEDS_ROSTER, ROSTER_COLUMNS, STUDENT, fetch_people, roster_rows
from stopout.connectors.connector import Checked, Cursor, Piece, Site, write_table
from stopout.core.errors import StopoutError
from stopout.core.words import counted, some

PUBLISHED = ("available", "completed")
GRADE_RIGHTS = ("view_all_grades", "manage_grades")
"""Without either, Canvas does not refuse the class's submissions, but gives just the caller's own."""
SETTLED_AFTER = timedelta(weeks=4)
"""By then an ended course has its last marks, and a silent one is no longer taken to be running."""
RESUME_WITHIN = timedelta(hours=3)
"""After a longer interruption the courses already pulled are pulled again, or they would lag behind the rest."""
NEEDS_COURSE = "Check the address and the course's id, and that the token's owner teaches it."


def secret_needed(site: Site) -> str | None:
    """`token`, unless the site has one."""
    return None if site.token else "token"


def check(site: Site) -> Checked:
    """Try each call of a pull on the newest course that allows them all, and on every course that was named."""
    with open_api(site) as api:
        courses, named, refusals, notes = _courses(api, site), _named(site), [], []
        for course in courses:
            try:
                notes += _try_calls(api, course)
            except RefusedError as error:
                refusals.append(_about(course, error))
                continue
            if not named:
                break
        if refusals and (named or len(refusals) == len(courses)):
            raise StopoutError(refusals[0])
        if not courses:
            raise StopoutError(
                f"The token's owner teaches no published course at {api.root}. Use a teacher's or a TA's token, "
                "or name the course with `course`."
            )
        found = f"Found {counted(len(courses), 'course')}: {some([_title(course) for course in courses])}."
        return Checked(replace(site, timezone=site.timezone or courses[0].get("time_zone")), [found, *notes])


def pull(site: Site, cursor: Cursor, folder: Path) -> Iterator[Piece]:
    """A piece for each course that may have changed, the longest unpulled first.

    The cursor has each course's last pull under `courses`, and under `began` the start of a pull that is unfinished.
    """
    now, pulls, left_out = _now(), dict(cursor.get("courses", {})), []
    resumes = "began" in cursor and now - datetime.fromisoformat(cursor["began"]) < RESUME_WITHIN
    began = cursor["began"] if resumes else now.isoformat()
    with open_api(site) as api:
        courses = {str(course["id"]): course for course in _courses(api, site)}
        for id, last in pulls.items():
            if id not in courses and not _named(site) and _is_running(last, now):
                raise StopoutError(
                    f"Course {id} was running, but the token's owner no longer teaches it, or it is unpublished. Its "
                    f"class would look absent. Restore it, or connect again and name the others with `course`."
                )
        for id in sorted(courses, key=lambda id: pulls.get(id, {}).get("at", "")):
            last = pulls.get(id, {})
            if (resumes and last.get("at", "") >= began) or last.get("settled") == _standing(courses[id]):
                continue
            try:
                piece = _pull_course(api, courses[id], folder, now)
            except RefusedError as error:
                if _named(site) or (last and _is_running(last, now)):
                    raise StopoutError(_about(courses[id], error)) from None
                left_out.append(_about(courses[id], error))
                continue
            pulls[id] = piece.cursor
            yield replace(piece, cursor={"courses": dict(pulls), "began": began})
    if left_out and not pulls:
        raise StopoutError(left_out[0])
    yield Piece({"courses": pulls}, notes=[f"{why} It is left out." for why in left_out])


def _now() -> datetime:
    return datetime.now(UTC)


def _named(site: Site) -> list[str]:
    """The ids of the courses that the user chose, by `course` or by the address of one of a course's pages."""
    ids = [*re.findall(r"/courses/([^/]+)", urlsplit(site.url).path), *map(str, site.courses)]
    if not all(re.fullmatch(r"[0-9]+(~[0-9]+)?", id) for id in ids):
        raise StopoutError("A Canvas course goes by the number in its address, such as 123 for /courses/123.")
    return list(dict.fromkeys(ids))


def _courses(api: Api, site: Site) -> list[Record]:
    """The courses that were named, or else those that the token's owner teaches, the newest first."""
    found = [api.one(f"courses/{id}", NEEDS_COURSE, include=("term",)) for id in _named(site)] or [
        course
        for role in ("teacher", "ta")
        for course in api.each(
            "courses", "Check the address.", enrollment_type=role, state=PUBLISHED, include=("term",)
        )
        if not course.get("access_restricted_by_date")
    ]
    return sorted({course["id"]: course for course in found}.values(), key=lambda course: -course["id"])


def _check_access(api: Api, course: Record) -> None:
    rights = api.one(f"courses/{course['id']}/permissions", NEEDS_COURSE, permissions=GRADE_RIGHTS)
    if not any(rights.get(right) in (True, "true") for right in GRADE_RIGHTS):
        raise RefusedError(work.NEEDS_GRADES)
    if course["workflow_state"] not in PUBLISHED:
        raise RefusedError("It is not published, so Canvas has no analytics for it. Publish it first.")


def _try_calls(api: Api, course: Record) -> list[str]:
    """Make each of a pull's calls once. Gives a note if the learners' addresses are withheld."""
    id = str(course["id"])
    _check_access(api, course)
    learners = [each for each in fetch_people(api, id) if each.type == STUDENT and analytics.has_analytics(each)]
    for records in (_sections(api, id), work.fetch_assignments(api, id), work.fetch_submissions(api, id)):
        next(records, None)
    if not learners:
        raise RefusedError("It has no active students yet, so Canvas has no analytics for it.")
    analytics.fetch_activity(api, id, learners[0])
    if any(learner.email for learner in learners):
        return []
    return [f'Course {id} shows no e-mail addresses. They need the permission "Users - view primary email address".']


def _sections(api: Api, course_id: str) -> Iterator[Record]:
    return api.each(f"courses/{course_id}/sections", NEEDS_ROSTER)


def _pull_course(api: Api, course: Record, folder: Path, now: datetime) -> Piece:
    """All of one course. The piece's cursor is the course's own entry."""
    id = str(course["id"])
    _check_access(api, course)
    people, sections = fetch_people(api, id), list(_sections(api, id))
    learners = [person for person in people if person.type == STUDENT]
    activities = [analytics.fetch_activity(api, id, learner) for learner in learners if learner.state not in ENDED]
    analytics.check_up_to_date(activities)
    log = write_table(folder / f"canvas-{id}.csv", analytics.log_rows(id, activities), analytics.LOG_COLUMNS)
    start, end = _dates(course, sections)
    dates = [{"course_id": id, "start": start, "end": end}] if start or end else []
    handed_in = work.work_rows(api, course, [learner.id for learner in learners]) if log else ()
    return Piece(
        _entry(course, end, activities, now),
        log=[log] if log else [],
        roster=write_table(folder / f"canvas-{id}-roster.csv", roster_rows(course, people, sections), ROSTER_COLUMNS),
        courses=write_table(folder / f"canvas-{id}-dates.csv", dates, ("course_id", "start", "end")),
        work=write_table(folder / f"canvas-{id}-work.csv", handed_in, work.WORK_COLUMNS),
    )


def _entry(course: Record, end: str | None, activities: list[analytics.Activity], now: datetime) -> Cursor:
    """What the cursor keeps of a course's pull. One that is long over, and as long silent, is `settled`."""
    visits = [time for each in activities for time in (*each.views, each.learner.last_seen) if time]
    entry: Cursor = {"at": now.isoformat(), "last_visit": max(visits).isoformat() if visits else None, "end": end}
    latest = max([*visits, datetime.fromisoformat(end)] if end else visits, default=None)
    if (end or course["workflow_state"] == "completed") and (not latest or now - latest > SETTLED_AFTER):
        entry["settled"] = _standing(course)
    return entry


def _dates(course: Record, sections: list[Record]) -> tuple[str | None, str | None]:
    """The start and the end. A course's or a section's own dates hold only where it is set to use them."""
    term = course.get("term") or {}
    own = course if course.get("restrict_enrollments_to_course_dates") else {}
    start, end = (own.get(key) or term.get(key) for key in ("start_at", "end_at"))
    for section in sections:
        if section.get("restrict_enrollments_to_section_dates"):
            start = start and min(start, section.get("start_at") or start, key=datetime.fromisoformat)
            end = end and max(end, section.get("end_at") or end, key=datetime.fromisoformat)
    if course["workflow_state"] == "completed":
        end = course.get("end_at") or end
    if start and end and datetime.fromisoformat(end) < datetime.fromisoformat(start):
        return None, None
    return start, end


def _standing(course: Record) -> list[str | None]:
    """What changes when a finished course is opened again."""
    return [course["workflow_state"], *_dates(course, [])]


def _is_running(last: Cursor, now: datetime) -> bool:
    """Whether, by a course's last pull, a gap in its log would now be taken for absence."""
    has_ended = last["end"] and datetime.fromisoformat(last["end"]) < now
    return bool(
        last["last_visit"] and not has_ended and now - datetime.fromisoformat(last["last_visit"]) < SETTLED_AFTER
    )


def _title(course: Record) -> str:
    return f"{course['id']} ({course['name']})"


def _about(course: Record, error: RefusedError) -> str:
    return f"Course {_title(course)} cannot be pulled. {error}"
