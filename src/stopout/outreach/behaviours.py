"""The behaviours that reasons speak of: which features belong to each, and how each is put into words."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Wording:
    """One number that a teacher can check, and a phrase for it."""

    feature: str
    phrase: Callable[[int], str]
    total: str | None = None
    """The feature that sums this one over all weeks, from which the learner's usual week is found."""
    unit: float = 1
    more_is_worse: bool = False
    least_gap: int = 1
    """A smaller difference from the class or the usual week is not worth a teacher's notice."""
    classmate: Callable[[int], str] = str


@dataclass(frozen=True)
class Behaviour:
    name: str
    features: tuple[str, ...]
    wordings: tuple[Wording, ...]
    """The first whose numbers best bear out the attribution is used."""


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}" + "s" * (number != 1)


def _ago(days: int) -> str:
    return f"{_count(days, 'day')} ago" if days else "on the last day"


def _features_of(*kinds: str) -> tuple[str, ...]:
    return tuple(kind + span for kind in kinds for span in ("", "_ever", "_share", "_days_month"))


def _kind(name: str, kind: str, noun: str) -> Behaviour:
    week = Wording(kind, lambda n: f"{_count(n, noun)} this week", f"{kind}_ever", least_gap=2)
    ever = Wording(f"{kind}_ever", lambda n: f"{_count(n, noun)} so far", least_gap=2)
    return Behaviour(name, _features_of(kind), (week, ever))


BEHAVIOURS = (
    Behaviour(
        "recency",
        (
            *("days_absent", "gap_before_last_visit", "days_since_visit_before_last"),
            *("faded_days_2", "faded_effort_2", "hour_last_seen", "hour_last_seen_today"),
        ),
        (
            Wording("days_absent", lambda n: f"last seen {_ago(n)}", more_is_worse=True, classmate=_ago),
            Wording(
                "gap_before_last_visit", lambda n: f"{_count(n, 'day')} between the last two visits", more_is_worse=True
            ),
        ),
    ),
    Behaviour(
        "this week's attendance",
        ("active_days", "active_days_against_class", "faded_days_7", "faded_share_7"),
        (Wording("active_days", lambda n: f"active on {_count(min(n, 7), 'day')} this week", "active_days_ever"),),
    ),
    Behaviour(
        "earlier attendance",
        (
            *("tenure", "days_late_starting", "active_days_last_week", "active_days_month", "active_days_ever"),
            *("share_of_days", "active_weeks_month", "faded_days_21", "faded_share_21"),
            *("faded_days_60", "faded_share_60"),
        ),
        (
            Wording("active_days_ever", lambda n: f"active on {_count(n, 'day')} so far"),
            Wording("active_days_month", lambda n: f"active on {_count(n, 'day')} in the last four weeks"),
        ),
    ),
    Behaviour(
        "effort",
        (
            *("actions", "actions_last_week", "actions_ever", "actions_last_visit"),
            *("actions_against_class", "actions_ever_against_class", "faded_effort_7", "faded_effort_21"),
            *("effective_seconds", "effective_seconds_ever", "seconds_last_visit"),
            *_features_of("access", "wiki", "navigate", "page_close", "other"),
        ),
        (
            # Effective time counts half an hour for each break, so it would not read as time online.
            Wording("actions", lambda n: f"{_count(n, 'action')} this week", "actions_ever", least_gap=3),
            Wording("actions_ever", lambda n: f"{_count(n, 'action')} so far", least_gap=5),
        ),
    ),
    _kind("exercises", "problem", "exercise action"),
    _kind("videos", "video", "video action"),
    _kind("discussion", "discussion", "forum action"),
    Behaviour(
        "progress",
        ("new_items", "items_ever", "items_against_class"),
        (
            Wording("items_ever", lambda n: f"{_count(n, 'item')} opened so far"),
            Wording("new_items", lambda n: f"{_count(n, 'new item')} this week", "items_ever"),
        ),
    ),
    Behaviour(
        "stopping point",
        ("exit_rate_of_last_item",),
        (
            Wording(
                "exit_rate_of_last_item",
                lambda n: f"{n}% of others took a week off after the same item",
                unit=0.01,
                least_gap=5,
                classmate="{}%".format,
                more_is_worse=True,
            ),
        ),
    ),
)
