"""Which tutors are owed a digest, what it counts, and where it goes."""

from collections.abc import Sequence
from datetime import date, timedelta

from django.contrib.auth.models import User
from django.db.models import Q

from stopout.core.days import WEEK
from stopout.store.encoding import decoded
from stopout.store.kept_log import ROSTER
from stopout.store.models import Digest, Entry, IssuedList, Source, Tutor
from stopout.store.reading import KINDS, entries
from stopout.store.totals import totals
from stopout.store.tutor_emails import address_in, roster_addresses

GONE = [KINDS.index(kind) for kind in ("withdrawn", "finished")]
"""A tutor who has only such learners has nobody to look after."""


def digest_week(as_of: date, today: date) -> date:
    """The Monday of the week to which a list's digest belongs.

    A list of the last few days belongs to this week, since a quiet weekend can end a log on Friday. An older one
    belongs to the week that followed it.

    >>> [str(digest_week(date(2024, 2, day), today=date(2024, 2, 12))) for day in (4, 9, 11)]
    ['2024-02-05', '2024-02-12', '2024-02-12']
    """
    return _monday(today if 0 <= (today - as_of).days < WEEK else as_of + timedelta(1))


def _monday(day: date) -> date:
    return day - timedelta(day.weekday())


def owed_digests(issued: IssuedList, today: date, *, stale: bool) -> list[Digest]:
    """An unsaved digest for each tutor on a list who has had none this week. The real one may follow a stale one."""
    if stale:
        week = _monday(today)
        had = Q(week=week)
    else:
        week = digest_week(issued.as_of, today)
        had = Q(stale=False) & (Q(week__gte=week) | Q(as_of__gte=issued.as_of))
    on_list = Entry.objects.filter(issued=issued).exclude(kind__in=GONE).values("learner__tutors")
    tutors = Tutor.objects.filter(pk__in=on_list).exclude(pk__in=Digest.objects.filter(had).values("tutor"))
    return [Digest(tutor=tutor, week=week, as_of=issued.as_of, stale=stale) for tutor in tutors.order_by("key")]


def put_forward(issued: IssuedList, tutor: Tutor) -> list[tuple[Entry, bool]]:
    """A tutor's learners to contact, each with whether they are new.

    That is against the list of the tutor's last digest, since with daily runs the last list is only yesterday's.
    """
    told = Digest.objects.filter(tutor=tutor, stale=False, as_of__lt=issued.as_of).values("as_of")
    earlier = IssuedList.objects.filter(as_of__in=told).order_by("as_of").last()
    now = entries(issued, tutor, flagged=True)
    if earlier is None:
        return [(entry, entry.newly_at_risk) for entry in now]
    before = set(entries(earlier, tutor, flagged=True).values_list("learner", flat=True))
    return [(entry, entry.learner.pk not in before) for entry in now]


def addresses_of(tutors: Sequence[Tutor], issued: IssuedList) -> dict[Tutor, list[str]]:
    """Where each tutor's digest goes: to their sign-ins' addresses, else the rosters', else a name that is one.

    There is none for someone whose sign-in was revoked, or for whom a roster has several, as it may for namesakes.
    """
    running = set(totals(issued, None)["courses"])
    on_rosters: dict[str, set[str]] = {}
    rosters = [decoded(each.content) for each in Source.objects.filter(kind=ROSTER).order_by("position")]
    for roster in sorted(rosters, key=lambda each: "pulled" not in each):  # the user's outrank the platform's
        on_rosters |= roster_addresses(roster["table"], running)
    found = {}
    for tutor in tutors:
        users = list(User.objects.filter(account__tutor=tutor))
        active = [user for user in users if user.is_active]
        own = {address for user in active if (address := address_in(user.email or user.username))}
        given = on_rosters.get(tutor.key) or set(filter(None, [address_in(tutor.name)]))
        found[tutor] = sorted(own or (given if len(given) == 1 and (active or not users) else ()))
    return found
