"""Making and revoking sign-ins. Passwords, sessions and the tokens of invitations are Django's."""

from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse

from stopout.store.models import Account, Tutor

OWNER = "(owner)"
"""The user behind the printed link. No form accepts a name with brackets."""


@transaction.atomic
def owner() -> User:
    """The administrator whom the printed link signs in. It has no password."""
    user = User.objects.filter(username=OWNER).first()
    return user or make_account(OWNER, "Administrator", administrator=True)


@transaction.atomic
def make_account(
    username: str, name: str, *, email: str = "", tutor: Tutor | None = None, administrator: bool = False
) -> User:
    """A person who can sign in once they have taken up an `invitation`."""
    user = User.objects.create_user(username, email, first_name=name, is_superuser=administrator)
    Account.objects.create(user=user, tutor=tutor)
    return user


def people() -> QuerySet[User]:
    """Everyone who has, or had, a sign-in of their own."""
    return User.objects.exclude(username=OWNER).select_related("account__tutor").order_by("-is_active", "first_name")


def invitation(user: User) -> str:
    """The path at which a person chooses their password. It works once."""
    return reverse("invitation", args=(user.pk, default_token_generator.make_token(user)))


def reset(user: User, *, active: bool) -> None:
    """End a person's sessions, password and invitations for good: Django ties them all to the password's hash."""
    user.is_active = active
    user.set_unusable_password()
    user.save()
