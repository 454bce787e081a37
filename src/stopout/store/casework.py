"""What staff do about one learner: record a contact, snooze them, or excuse them."""

import datetime

from django.db import transaction

from stopout.store.models import Contact, Learner


@transaction.atomic
def record_contact(
    learner: Learner,
    *,
    date: datetime.date | None = None,
    by: str = "",
    how: str = "",
    note: str = "",
    result: str = "",
) -> Contact:
    """Record a contact, by default today's. The same one again is not doubled, but may bring its `result`."""
    contact, _ = Contact.objects.get_or_create(
        learner=learner, date=date or datetime.date.today(), by=by.strip(), how=how.strip(), note=note.strip()
    )
    if result.strip():
        contact.result = result.strip()
        contact.save(update_fields=["result"])
    return contact


def snooze(learner: Learner, until: datetime.date | None) -> None:
    """Keep a learner off the lists of days before `until`. None ends a snooze."""
    learner.snoozed_until = until
    learner.save(update_fields=["snoozed_until"])


def excuse(learner: Learner, excused: bool = True) -> None:
    """Keep a learner off all further lists, or with False let them on again."""
    learner.excused = excused
    learner.save(update_fields=["excused"])
