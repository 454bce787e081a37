"""Who reaches what. Every route passes `AccessMiddleware`, and every learner is fetched through a `Viewer`."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin

from stopout.store import reading, totals
from stopout.store.models import Account, Contact, Entry, IssuedList, Learner, Tutor
from stopout.web.site import Site

NOT_FOUND = "There is no such learner among yours."
"""The same words for another tutor's learner as for nobody, so that they do not tell who is enrolled."""


class Level(IntEnum):
    """How much a person may reach. Each level has all that the lower ones have."""

    STRANGER = 0
    TUTOR = 1
    COORDINATOR = 2
    ADMINISTRATOR = 3


@dataclass(frozen=True)
class Viewer:
    """The person behind a request, and the learners whom they may see."""

    level: Level
    name: str = ""
    tutor: Tutor | None = None

    @classmethod
    def of(cls, user: Any) -> "Viewer":
        """The viewer that a Django user is. One without an account is a stranger."""
        account = Account.objects.select_related("tutor").filter(user=user.pk).first() if user.is_active else None
        if account is None:
            return cls(Level.STRANGER)
        return cls(level_of(account, user), user.first_name or user.username, account.tutor)

    @property
    def sees_everyone(self) -> bool:
        """Whether they reach the whole school."""
        return self.level >= Level.COORDINATOR

    def entries(self, issued: IssuedList, *, flagged: bool = False) -> QuerySet[Entry]:
        """Their learners' entries on a list, in its order."""
        return reading.entries(issued, self.tutor, flagged=flagged)

    def totals(self, issued: IssuedList) -> dict[str, Any]:
        """What their learners on a list add up to."""
        return totals.totals(issued, self.tutor)

    def overview_json(self, issued: IssuedList) -> str:
        """The figures of their learners' courses."""
        return totals.overview_json(issued, self.tutor)

    def cells(self, entry: Entry) -> dict[str, Any]:
        """What they may know of an entry. No page or export says who is held back."""
        cells = reading.cells(entry, for_tutor=not self.sees_everyone)
        cells.pop("held_back", None)
        return cells

    def sees_risks(self, issued: IssuedList) -> bool:
        """Whether they may sort a list by risk, which could show who is held back from it."""
        return self.sees_everyone or not issued.concealing

    def learners(self, ids: Iterable[tuple[str, str]]) -> list[Learner]:
        """The learners with these course and learner ids, if all of them are theirs."""
        found = [self._learners.filter(course_id=course, learner_id=id).first() for course, id in dict.fromkeys(ids)]
        if None in found:
            raise Http404(NOT_FOUND)
        return [learner for learner in found if learner]

    def contact(self, id: int) -> Contact:
        """A contact with one of their learners."""
        contact = Contact.objects.filter(pk=id).first()
        if contact is None or not self._learners.filter(pk=contact.learner.pk).exists():
            raise Http404(NOT_FOUND)
        return contact

    @property
    def _learners(self) -> QuerySet[Learner]:
        if self.sees_everyone:
            return Learner.objects.all()
        return Learner.objects.filter(tutors=self.tutor) if self.tutor else Learner.objects.none()


def level_of(account: Account, user: User) -> Level:
    """An account's level. Being tied to a tutor outranks all else."""
    if account.tutor:
        return Level.TUTOR
    return Level.ADMINISTRATOR if user.is_superuser else Level.COORDINATOR


class Request(HttpRequest):
    """A request that has passed `AccessMiddleware`."""

    viewer: Viewer
    served: Site


class AccessMiddleware(MiddlewareMixin):
    """Lets a request reach a view only at the `level` that its route declares, or else only an administrator."""

    def process_request(self, request: Request) -> None:
        """Say who is asking."""
        request.served, request.viewer = request.META[Site.KEY], Viewer.of(request.user)

    def process_view(self, request: Request, view: Any, args: Any, kwargs: Any) -> HttpResponse | None:
        """Send a stranger to sign in, and refuse anyone else whose level is too low."""
        if request.viewer.level >= getattr(view, "level", Level.ADMINISTRATOR):
            return None
        if request.viewer.level > Level.STRANGER:
            raise PermissionDenied
        if getattr(view, "answers_in_json", False):
            return JsonResponse({"error": "You are no longer signed in. Load the page again."}, status=401)
        return redirect_to_login(request.get_full_path())
