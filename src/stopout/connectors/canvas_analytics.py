"""A Canvas course's page views and participations as a plain event table."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from stopout.connectors.canvas_api import Api, Record, RefusedError
from stopout.connectors.canvas_people import ENDED, PENDING, Person
from stopout.connectors.connector import moment

LOG_COLUMNS = ("course_id", "learner_id", "time", "event", "count")
KINDS = {"/discussion_topics": "discussion", "/assignments": "problem", "/quizzes": "problem", "/pages": "wiki"}
"""A participation's kind, by a part of its address. Taking part in a page is editing it."""
USUAL_LAG = timedelta(days=2)
"""Analytics is cached for half a day. Views that are much later than that are not being counted."""
FEWEST_TO_JUDGE = 3
"""One or two learners may just use the mobile apps, whose requests need not count as page views."""
NEEDS_ANALYTICS = (
    'The token\'s owner needs the permission "Analytics - view pages", and the account must have Analytics switched on.'
)


@dataclass(frozen=True)
class Activity:
    """What analytics has for one learner."""

    learner: Person
    views: Counter[datetime]
    """By the hour in which they fell."""
    participations: list[tuple[datetime, str]]
    """Each one's time and kind."""


def has_analytics(learner: Person) -> bool:
    """Whether Canvas gives this learner's activity. It answers 404 for an enrolment that is pending or has ended."""
    return learner.state not in PENDING + ENDED


def fetch_activity(api: Api, course_id: str, learner: Person) -> Activity:
    """A learner's whole history in the course, which is all that Canvas offers."""
    views, participations = Counter[datetime](), []
    if has_analytics(learner):
        answer = api.one(f"courses/{course_id}/analytics/users/{learner.id}/activity", NEEDS_ANALYTICS)
        for time, count in dict(answer["page_views"]).items():
            views[_hour(datetime.fromisoformat(time))] += int(count)
        for each in answer["participations"]:
            kind = next((kind for part, kind in KINDS.items() if part in (each.get("url") or "")), "other")
            participations.append((datetime.fromisoformat(each["created_at"]), kind))
    return Activity(learner, +views, participations)


def check_up_to_date(activities: list[Activity]) -> None:
    """Raise if most of the class came long after the last view that analytics has, since they would look absent."""
    visits = [each.learner.last_seen for each in activities if each.learner.last_seen]
    hours = [max(each.views) for each in activities if each.views]
    if len(visits) < FEWEST_TO_JUDGE:
        return
    counted_until = max(hours) if hours else min(visits)
    later = sum(visit > counted_until + USUAL_LAG for visit in visits)
    if later >= FEWEST_TO_JUDGE and later > len(visits) / 2:
        since = f" after {counted_until:%Y-%m-%d}" if hours else ""
        raise RefusedError(
            f"Canvas's analytics has no page views{since}, though {later:,} learners came. "
            "Try again later, or ask the administrator whether page views are recorded."
        )


def log_rows(course_id: str, activities: list[Activity]) -> Iterator[Record]:
    """The log's rows. A home keeps the largest count that any pull gave for a row, so an hour's count may grow."""
    for activity in activities:
        learner, views = activity.learner, dict(activity.views)
        # The last visit is known at once. As one view in its hour, it is absorbed when the hour's count arrives.
        if learner.last_seen:
            views.setdefault(_hour(learner.last_seen), 1)
        counts = {(hour, "access"): count for hour, count in views.items()} | Counter(activity.participations)
        for (time, kind), count in sorted(counts.items()):
            yield dict(zip(LOG_COLUMNS, (course_id, learner.id, moment(time.timestamp()), kind, count), strict=True))


def _hour(time: datetime) -> datetime:
    """Canvas counts by the hours of UTC, and writes them in the zone of the token's owner."""
    return time.astimezone(UTC).replace(minute=0, second=0, microsecond=0)
