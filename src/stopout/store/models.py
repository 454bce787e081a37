"""The tables of a home's database. Any change here needs a migration."""

import secrets

from django.conf import settings
from django.db import models
from django.utils import timezone


def new_secret() -> str:
    """A random key."""
    return secrets.token_urlsafe(48)


class School(models.Model):
    """The one row of facts about the whole home."""

    secret = models.TextField(default=new_secret)
    """Signs sessions, decides who is held back, and keys the digests of what was forgotten."""
    forgotten_before = models.DateField(null=True)


class Source(models.Model):
    """Something that was added: the rows of a log, a roster, a table of courses or a table of work."""

    kind = models.TextField()
    position = models.IntegerField(default=0)
    """A later source supersedes what it restates of an earlier one."""
    file = models.TextField(default="")
    """A log's Parquet file in the home's folder `events`. A file that no row names is no part of the home."""
    content = models.JSONField(default=dict)


class Forgotten(models.Model):
    """The keyed digest of an erased learner or course, by which later exports are kept from bringing them back."""

    digest = models.TextField(unique=True)


class Role(models.Model):
    """A person's word that someone is staff, or a learner. It outranks the log and the roster."""

    course_id = models.TextField()
    learner_id = models.TextField()
    staff = models.BooleanField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=("course_id", "learner_id"), name="one_role"),)


class Tutor(models.Model):
    """Someone who looks after learners. All spellings of their name have one `key`."""

    key = models.TextField(unique=True)
    name = models.TextField()


class Learner(models.Model):
    """One person in one course, as the latest list describes them."""

    course_id = models.TextField()
    learner_id = models.TextField(db_index=True)
    name = models.TextField(default="")
    email = models.TextField(default="")
    group = models.TextField(default="")
    search = models.TextField(default="")
    """Their id, name and email as `search_text` gives them."""
    about = models.JSONField(default=dict)
    """The roster's other columns."""
    tutors = models.ManyToManyField(Tutor, related_name="learners")
    reassigned = models.BooleanField(default=False)
    """Whether a person chose the `tutors`, so that the roster no longer does."""
    snoozed_until = models.DateField(null=True)
    excused = models.BooleanField(default=False)
    work = models.JSONField(default=list)
    """What they handed in and missed, as of the latest list that has them."""

    class Meta:
        constraints = (models.UniqueConstraint(fields=("course_id", "learner_id"), name="one_learner"),)


class IssuedList(models.Model):
    """One day's list, as it was issued."""

    as_of = models.DateField(unique=True)
    issued_at = models.DateTimeField(default=timezone.now)
    target = models.TextField(default="dropout")
    dropout_means = models.TextField(default="")
    top = models.IntegerField(null=True)
    quota = models.IntegerField(null=True)
    hold_back = models.FloatField(default=0)
    concealing = models.BooleanField(default=False)
    """Whether anyone may be held back from it. Tutors then see no ranks, and the risks only of those put forward."""
    listed = models.IntegerField(default=0)
    flagged = models.IntegerField(default=0)
    new = models.IntegerField(default=0)
    next_steps = models.JSONField(default=dict)
    warnings = models.JSONField(default=list)
    """For everyone."""
    reading = models.JSONField(default=list)
    """Not for tutors: these notes may name anyone."""
    entries: "models.Manager[Entry]"


class ListPart(models.Model):
    """Something large that belongs to a list and names no learner: its `model`, or what is shown of one course."""

    issued = models.ForeignKey(IssuedList, models.CASCADE, related_name="parts", db_index=False)
    name = models.TextField()
    course_id = models.TextField(default="")
    content = models.JSONField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=("issued", "name", "course_id"), name="one_part"),)


class Entry(models.Model):
    """One learner on one list. There are millions, so words are kept apart in its `detail`, while they matter."""

    issued = models.ForeignKey(IssuedList, models.CASCADE, related_name="entries", db_index=False)
    learner = models.ForeignKey(Learner, models.CASCADE, related_name="entries", db_index=False)
    position = models.IntegerField()
    """From 0, with those put forward first. It does not show who is held back."""
    flagged = models.BooleanField(default=False)
    newly_at_risk = models.BooleanField(default=False)
    held_back = models.BooleanField(default=False)
    rank = models.IntegerField()
    risk = models.FloatField(null=True)
    dropout_rank = models.IntegerField()
    dropout_risk = models.FloatField(null=True)
    dropout_score = models.FloatField(null=True)
    shortlisted = models.BooleanField(db_default=False)
    """Whether the model alone would have put them forward. The track record judges that, whoever was passed over."""
    days_absent = models.IntegerField(null=True)
    status = models.SmallIntegerField(default=0)
    """A position in `STATUSES`."""
    kind = models.SmallIntegerField(default=0)
    """A position in `reading.KINDS`."""
    reachable = models.BooleanField(default=False)
    recently_lapsed = models.BooleanField(default=False)
    came_back = models.BooleanField(default=False)

    class Meta:
        constraints = (models.UniqueConstraint(fields=("learner", "issued"), name="one_entry"),)
        indexes = (models.Index(fields=("issued", "position"), name="list_order"),)


class Detail(models.Model):
    """An entry's other columns: for those put forward, and on the latest list for everyone."""

    entry = models.OneToOneField(Entry, models.DO_NOTHING, primary_key=True, related_name="detail")
    """SQLite deletes the detail with it, as the migration says. Django would first load every entry."""
    reasons = models.TextField()
    band = models.TextField()
    finished = models.BooleanField()
    withdrawn = models.BooleanField()
    recent_weeks = models.TextField()
    """A digit for each week: the days on which they came."""
    weeks_shown = models.IntegerField()


class Contact(models.Model):
    """One time that someone got in touch with a learner."""

    learner = models.ForeignKey(Learner, models.CASCADE, related_name="contacts")
    date = models.DateField(db_index=True)
    by = models.TextField(default="")
    how = models.TextField(default="")
    note = models.TextField(default="")
    result = models.TextField(default="")


class Assignment(models.Model):
    """The draw that decided whether a newly chosen learner was put forward at once, or held back."""

    learner = models.ForeignKey(Learner, models.CASCADE, related_name="assignments", db_index=False)
    day = models.DateField(db_index=True)
    held_back = models.BooleanField()
    share = models.FloatField()
    """The chance that they had of being held back."""

    class Meta:
        constraints = (models.UniqueConstraint(fields=("learner", "day"), name="one_assignment"),)


class Account(models.Model):
    """A person's sign-in to the app. With a `tutor`, it reaches only that tutor's learners."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="account")
    tutor = models.ForeignKey(Tutor, models.PROTECT, null=True, related_name="accounts")


class MessageTemplate(models.Model):
    """Words to start a message from."""

    name = models.TextField(unique=True)
    subject = models.TextField()
    body = models.TextField()


class Connection(models.Model):
    """A platform that each run pulls from. Its token is in a file of its own, which only the owner can read."""

    platform = models.TextField()
    url = models.TextField()
    settings = models.JSONField(default=dict)
    """The other fields of its `Site`, without the secrets."""
    cursor = models.JSONField(default=dict)
    last_file = models.IntegerField(null=True)
    """The number in the log of the last file that was pulled, which the next may continue."""
    pulled_at = models.DateTimeField(null=True)
    """When the last pull that came to its end began."""
    failure = models.TextField(default="")
    """Why the latest pull did not come to its end, if it did not."""

    class Meta:
        constraints = (models.UniqueConstraint(fields=("platform", "url"), name="one_connection"),)


class MailSettings(models.Model):
    """How digests are sent. There is one row, or none while they are off. The password is kept as tokens are."""

    url = models.TextField()
    user = models.TextField(default="")
    sender = models.TextField()
    app_url = models.TextField()
    name_learners = models.BooleanField(default=False)
    ca_file = models.TextField(default="")
    unencrypted = models.BooleanField(default=False)


class Digest(models.Model):
    """A weekly message that was handed to the mail server."""

    tutor = models.ForeignKey(Tutor, models.CASCADE, related_name="digests", db_index=False)
    week = models.DateField()
    """Its Monday."""
    as_of = models.DateField()
    """The day of the list that it spoke of."""
    stale = models.BooleanField(default=False)
    """Whether it only said that the list is stale, so that the week's own digest may still follow."""

    class Meta:
        constraints = (models.UniqueConstraint(fields=("tutor", "week", "stale"), name="one_digest"),)
