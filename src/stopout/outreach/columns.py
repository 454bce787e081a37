"""The columns of the list."""

from stopout.core.tables import Schema

STATUSES = ("active", "lapsed", "not_started")
BANDS = ("", "low", "medium", "high")

AT_RISK: Schema = {
    "course_id": object,
    "learner_id": object,
    "status": object,
    "rank": int,
    "risk": float,
    "days_absent": float,
    "reasons": object,
    "last_seen": "datetime64[D]",
    "finished": bool,
    "withdrawn": bool,
    "band": object,
    "flagged": bool,
    "newly_at_risk": bool,
    "came_back": bool,
    "kind": object,
    "next_step": object,
    "dropout_rank": int,
    "dropout_risk": float,
}
"""Those of at_risk.csv, before the roster's own. docs/predict.md says what each means."""

LEARNERS: Schema = {
    **AT_RISK,
    "course": int,
    "reachable": bool,
    "flagged_for_absence": bool,
    "dropout_score": float,
    "days_missed": float,
    "days_came": int,
    "recent_weeks": "int8",
    "weeks_shown": int,
}
"""Those of a run. `course` is a position among its courses, and `days_missed` is `days_absent` without breaks.
`recent_weeks` is [learner, week] of active days, the oldest first, and the last `weeks_shown` follow their start."""

WEEKS: Schema = {
    "course_id": object,
    "last_day": "datetime64[D]",
    "ordinary": bool,
    **dict.fromkeys(("active", "active_week_before", "stayed", "actions", "days"), int),
}
"""A course's weeks, counted back from the day of the list. An `ordinary` one is covered, and no break.
`days` is the sum of its learners' active days."""

EARLIER_LISTS: Schema = {
    **dict.fromkeys(("course", "weeks_ago", "row", "rank"), int),
    **dict.fromkeys(("flagged", "finished", "withdrawn"), bool),
    **dict.fromkeys(("score", "risk", "days_absent", "absent"), float),
}
"""Those who could be put forward in earlier weeks.
 `row` is theirs in today's list, and `absent` NaN if it is no fair test."""

RESERVED = (*AT_RISK, "alias", "report")
"""A roster's column with one of these names gets a prefix."""
