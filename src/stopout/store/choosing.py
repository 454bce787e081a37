"""Who is put forward, once earlier lists, contacts, snoozes, tutors' quotas and the hold-back have had their say."""

import hmac
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from numbers import Integral, Real

import numpy as np
from django.db.models import Max, Q, QuerySet

from stopout.core.errors import StopoutError
from stopout.core.words import counted
from stopout.outreach.listing import ranks
from stopout.outreach.run import Run
from stopout.outreach.shortlist import LEAST_RISK, only_looked, open_to_contact
from stopout.store.bulk import select
from stopout.store.models import Assignment, Contact, Entry, IssuedList, Learner, ListPart

REST = timedelta(weeks=2)
"""How long a contact is given to work before the learner can be put forward again."""
WAIT = timedelta(weeks=2)
"""How long someone is held back, which is also how long their return is watched for."""


@dataclass(frozen=True)
class Policy:
    """The choices that `run` adds to those of `predict`."""

    quota: int | None = None
    hold_back: float = 0
    key: str = ""
    """Decides the draws."""

    def __post_init__(self) -> None:
        if self.quota is not None and (not isinstance(self.quota, Integral) or self.quota < 1):
            raise StopoutError(f"`quota` must be a whole number of learners, at least 1, not {self.quota}.")
        if not isinstance(self.hold_back, Real) or not 0 <= self.hold_back < 1:
            raise StopoutError(f"`hold_back` is a share from 0 to under 1, such as 0.2, not {self.hold_back}.")

    def holds(self, day: date, course: str, learner: str) -> bool:
        """A coin of that learner's own, which nobody without the key can foresee."""
        digest = hmac.digest(self.key.encode(), f"draw\n{day}\n{course}\n{learner}".encode(), "sha256")
        return int.from_bytes(digest[:8]) < self.hold_back * 2**64


@dataclass(frozen=True)
class Choice:
    """The outcome, row for row with a run's learners."""

    flagged: np.ndarray
    new: np.ndarray
    held_back: np.ndarray
    last_contacted: np.ndarray
    order: np.ndarray
    """The rows as a page lists them. It tells nothing of who is held back."""
    concealing: bool
    draws: list[Assignment]
    notes: list[str]


def choose(run: Run, pks: np.ndarray, tutors: list[tuple[str, ...]], policy: Policy, contacts_until: date) -> Choice:
    """Go down the list until its places are filled. Whoever is passed over or held back leaves theirs to the next."""
    learners, day = run.learners, run.as_of
    in_courses = Learner.objects.filter(course_id__in=run.courses["course_id"].tolist())

    def among(found: Iterable[int]) -> np.ndarray:
        return np.isin(pks, list(found))

    def put_forward(issued: IssuedList | None) -> np.ndarray:
        rows = Entry.objects.filter(issued=issued, position__lt=issued.flagged) if issued else Entry.objects.none()
        return among(rows.values_list("learner", flat=True))

    earlier = IssuedList.objects.filter(as_of__lt=day).order_by("as_of").last()
    last_time, already = put_forward(earlier), put_forward(IssuedList.objects.filter(as_of=day).first())
    # A contact that this very list led to must not take the learner off it when the day is run again.
    last_contacted = _last_day(pks, Contact.objects.filter(date__lte=contacts_until), "date")
    if already.any() and contacts_until != day:
        last_contacted[already] = _last_day(pks, Contact.objects.filter(date__lte=day), "date")[already]
    resting = last_contacted > np.datetime64(day - REST)
    paused = among(in_courses.filter(Q(excused=True) | Q(snoozed_until__gt=day)).values_list("pk", flat=True))
    recent = Assignment.objects.filter(day__gt=day - WAIT, day__lte=day)
    held = among(recent.filter(held_back=True).values_list("learner", flat=True))
    waited = _days_waited(pks, day)
    undrawn = ~(last_time | already | among(recent.values_list("learner", flat=True))) & np.isnan(waited)
    drawing = policy.hold_back > 0 and not IssuedList.objects.filter(as_of__gt=day).exists()

    places, order, eligible = _Places(run, tutors, policy.quota), _priority(run), learners["reachable"].copy()
    if run.top is None and policy.quota is None:
        eligible &= learners["flagged"] | ~(learners["dropout_risk"].round(2) < LEAST_RISK)
    # The wait itself may have put someone out of reach. Whoever has stayed away all through it goes first.
    owed = open_to_contact(learners) & (np.nan_to_num(learners["days_absent"], nan=np.inf) >= waited)
    eligible = (eligible | owed) & ~(resting | paused | held)
    walk = np.append(order[owed[order]], order[~owed[order]])
    flagged, draws = np.zeros(len(pks), bool), []
    for row in walk[eligible[walk]].tolist():
        if not places.has_room(row):
            continue
        if drawing and undrawn[row]:
            held[row] = policy.holds(day, learners["course_id"][row], learners["learner_id"][row])
            draws.append(Assignment(learner_id=int(pks[row]), day=day, held_back=held[row], share=policy.hold_back))
        if not held[row]:
            flagged[row] = True
            places.take(row)

    listed_then = ListPart.objects.filter(issued=earlier).values_list("course_id", flat=True)
    new = flagged & ~last_time & np.isin(run.courses["course_id"], list(listed_then))[learners["course"]]
    concealing = bool(policy.hold_back or held.any())
    others = np.lexsort((learners["learner_id"].astype(str), learners["course"])) if concealing else order
    order = np.append(order[flagged[order]], others[~flagged[others]])
    passed_over = {"contacted in the last two weeks": resting, "snoozed or excused": paused & ~resting}
    notes = [
        f"Passed over {counted(count, 'learner')} {why}."
        for why, rows in passed_over.items()
        if (count := (rows & learners["flagged"]).sum())
    ]
    notes += [f"Held back for two weeks: {counted(held.sum(), 'learner')}. Only at_risk.csv says who."] * concealing
    if policy.hold_back and not drawing:
        notes.append("The home has a later list, so `hold_back` drew nobody new for this day.")
    return Choice(flagged, new, held, last_contacted, order, concealing, draws, notes)


def _last_day(pks: np.ndarray, found: QuerySet, field: str) -> np.ndarray:
    """For each learner, the latest date in `field` of their rows among those `found`, or NaT."""
    # Those of earlier terms have lower keys, so the range spares a look at their rows.
    last = found.filter(learner__gte=pks.min(initial=2**31)).values("learner").annotate(last=Max(field))
    rows, days = select(last, pk=("learner", int), day=("last", "datetime64[D]")), np.full(len(pks), "NaT", "M8[D]")
    _, listed, theirs = np.intersect1d(pks, rows["pk"], assume_unique=True, return_indices=True)
    days[listed] = rows["day"][theirs]
    return days


def _days_waited(pks: np.ndarray, day: date) -> np.ndarray:
    """The days since the draw, for those who were held back and have not been put forward since, and else NaN."""
    held = Assignment.objects.filter(held_back=True, day__lt=day)
    shown = Entry.objects.filter(learner__in=held.values("learner"), flagged=True, issued__as_of__lt=day)
    drawn = _last_day(pks, held, "day")
    days = (np.datetime64(day) - drawn) / np.timedelta64(1, "D")
    return np.where(_last_day(pks, shown, "issued__as_of") >= drawn, np.nan, days)


def _priority(run: Run) -> np.ndarray:
    """The rows in the order of need: as `predict` has them within a course, and by risk between courses."""
    learners, course = run.learners, run.learners["course"]
    rank, looked = learners["dropout_rank"], only_looked(learners, run.courses["open"][course])
    # Where risks are not known, a course's first tenth goes with the first tenth of another.
    standing = ranks(course, -rank, rank) / np.bincount(course)[course]
    risk = np.nan_to_num(learners["dropout_risk"], nan=-1)
    mixed = np.lexsort((standing, -risk, looked))
    order = np.empty(len(course), np.int64)
    order[np.argsort(course[mixed], kind="stable")] = np.lexsort((rank, looked, course))
    return order


class _Places:
    """The places that are left in each course, and with a quota for each tutor."""

    def __init__(self, run: Run, tutors: list[tuple[str, ...]], quota: int | None) -> None:
        if quota and not any(tutors):
            raise StopoutError("`quota` is for each tutor, and nobody has one. Add a `roster` with a column tutor.")
        course = run.learners["course"]
        self._course, self._tutors, self._quota, self._taken = course.tolist(), tutors, quota, Counter[str]()
        self._left = np.bincount(course, None if quota and not run.top else run.learners["flagged"]).tolist()

    def has_room(self, row: int) -> bool:
        if self._left[self._course[row]] < 1:
            return False
        return not self._quota or any(self._taken[tutor] < self._quota for tutor in self._tutors[row] or ("",))

    def take(self, row: int) -> None:
        self._left[self._course[row]] -= 1
        self._taken.update(self._tutors[row] or ("",))
