"""The home's tutors, and whose learners are whose."""

from collections.abc import Iterable

from django.db import transaction

from stopout.people.tutors import tutor_key
from stopout.store.models import Learner, Tutor


def tutor_named(name: str) -> Tutor:
    """The tutor of that name in any spelling, who is added if they are new."""
    return Tutor.objects.get_or_create(key=tutor_key(name), defaults={"name": " ".join(name.split())})[0]


@transaction.atomic
def reassign(learner: Learner, tutors: Iterable[str]) -> None:
    """Give a learner to the tutors with these names, whatever later rosters say."""
    learner.tutors.set([tutor_named(name) for name in tutors if tutor_key(name)])
    learner.reassigned = True
    learner.save(update_fields=["reassigned"])
