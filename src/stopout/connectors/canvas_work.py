"""A Canvas course's assignments and submissions as a work table."""

from collections import Counter
from collections.abc import Collection, Iterator
from datetime import datetime

from stopout.connectors.canvas_api import Api, Record
from stopout.people.work_table import item_key

WORK_COLUMNS = ("course_id", "learner_id", "item", "due", "weight", "submitted", "score", "marked")
NO_WORK = {"not_graded", "wiki_page"}
OUTSIDE_CANVAS = {"on_paper", "none", "external_tool", "attendance"}
"""Canvas may learn that such work was handed in only when it is marked."""
EXCUSED = {"score": "excused"}
NEEDS_ASSIGNMENTS = "The token's owner must be able to open the course's assignments."
NEEDS_GRADES = 'The token\'s owner must teach the course, with the permission "Grades - view all grades".'


def fetch_assignments(api: Api, course_id: str) -> Iterator[Record]:
    """The published work, with the due dates of those who have no override."""
    for each in api.each(f"courses/{course_id}/assignments", NEEDS_ASSIGNMENTS, override_assignment_dates="false"):
        if each["published"] and not NO_WORK & {each.get("grading_type"), *each["submission_types"]}:
            yield each


def fetch_submissions(api: Api, course_id: str) -> Iterator[Record]:
    """A record for each learner and each assignment that is set for them, whether or not it was handed in."""
    return api.each(
        f"courses/{course_id}/students/submissions",
        NEEDS_GRADES,
        student_ids=("all",),
        include=("visibility", "submission_history"),
        exclude_response_fields=("body", "attachments", "discussion_entries", "preview_url"),
    )


def work_rows(api: Api, course: Record, learners: Collection[int]) -> Iterator[Record]:
    """A row for each assignment, and one for each learner's part in it."""
    course_id = str(course["id"])
    assignments = {each["id"]: each for each in fetch_assignments(api, course_id)}
    parts = {
        (each["assignment_id"], each["user_id"]): _part(each, assignments[each["assignment_id"]])
        for each in fetch_submissions(api, course_id)
        if each["assignment_id"] in assignments
    }
    uses = Counter(item_key(each["name"]) for each in assignments.values())
    for id, assignment in assignments.items():
        name = assignment["name"]
        item = {"course_id": course_id, "item": name if uses[item_key(name)] == 1 else f"{name} ({id})"}
        yield item | {"due": assignment["due_at"], "weight": _weight(assignment, course)}
        for learner in learners:
            yield item | {"learner_id": learner} | parts.get((id, learner), EXCUSED)


def _weight(assignment: Record, course: Record) -> float | None:
    """Points are shares of the course's mark only if its groups of assignments are not weighted."""
    if course.get("apply_assignment_group_weights"):
        return None
    return 0 if assignment.get("omit_from_final_grade") else assignment.get("points_possible")


def _part(submission: Record, assignment: Record) -> Record:
    """The cells of one learner's row."""
    if submission.get("excused") or submission.get("assignment_visible") is False:
        return EXCUSED
    # Canvas has worked this date out from the overrides for the learner, their group and their sections.
    due = submission.get("cached_due_date", assignment["due_at"])
    score, label = submission.get("score"), submission.get("late_policy_status")
    marked = submission.get("graded_at") if score is not None else None
    cells = {"due": due, "score": score, "marked": marked}
    attempts = (submission, *(submission.get("submission_history") or ()))
    if first := _earliest(*(attempt.get("submitted_at") for attempt in attempts)):
        return cells | {"submitted": first}
    # The course's policy can give missing work a mark above zero, which then has no grader.
    if label == "missing" or (submission.get("missing") and not submission.get("grader_id")):
        return {"due": due} if score else cells
    if marked and ((score or 0) > 0 or submission.get("grade") == "complete"):
        return cells | {"submitted": marked if label == "late" else _earliest(due, marked)}
    is_unknown = score is None and OUTSIDE_CANVAS.issuperset(assignment["submission_types"])
    # Any other label is a teacher's word that the work is not missing. An override can also lift the due date.
    return EXCUSED if is_unknown or label or (assignment["due_at"] and not due) else cells


def _earliest(*times: str | None) -> str | None:
    return min(filter(None, times), key=datetime.fromisoformat, default=None)
