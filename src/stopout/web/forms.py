"""The forms by which data comes in and a list is made. A field that sets an option has that option's name."""

import zoneinfo
from functools import partial
from typing import Any, ClassVar

import numpy as np
from django import forms
from markupsafe import Markup

from stopout.commands.inspect import Inspection
from stopout.connectors.connector import checked_address
from stopout.core.errors import StopoutError
from stopout.core.words import OPTION
from stopout.people.search import search_text
from stopout.sources.platforms import PLATFORMS
from stopout.store.models import Connection, Role
from stopout.store.reading import latest_list
from stopout.web.uploads import LIMIT_BYTES

LIMIT = f"{LIMIT_BYTES // 10**9} GB"
COLUMNS = {
    "learner_id": "Column of the learner",
    "time": "Column of the time",
    "course_id": "Column of the course",
    "event": "Column of the kind of event",
    "count": "Column of the count",
}
"""The columns that can be named, each with the label of its field."""
ONE_COURSE = "The whole log is one course"
PERCENT = 100


class ManyFilesInput(forms.FileInput):
    """A file chooser that takes several files."""

    allow_multiple_selected = True


class ManyFilesField(forms.FileField):
    """Any number of files."""

    widget = ManyFilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        """Check each file."""
        return [forms.FileField.clean(self, file) for file in data or []]


class FilesForm(forms.Form):
    """The files to add."""

    log = ManyFilesField(
        label="Activity log",
        required=False,
        help_text="As your platform exports it. In Moodle: Reports, Logs, Get these logs, then Download.",
    )
    roster = forms.FileField(label="Roster", required=False, help_text="Names, email addresses, roles and tutors.")
    courses = forms.FileField(label="Course dates", required=False, help_text="Starts, ends, deadlines and breaks.")
    work = ManyFilesField(label="Work", required=False, help_text="Due dates, submissions and marks, or a gradebook.")

    def clean(self) -> None:
        """Refuse no files, and too much."""
        files = [file for given in self.given().values() for file in given]
        if not files and not self.errors:
            raise forms.ValidationError("Choose at least one file.")
        if sum(file.size for file in files) > LIMIT_BYTES:
            raise forms.ValidationError(f"The files are over {LIMIT} together. Zip them, or add them in turn.")

    def given(self) -> dict[str, list[Any]]:
        """The files of each field that has any."""
        return {name: each if isinstance(each, list) else [each] for name, each in self.cleaned_data.items() if each}


def _time_zones(none: str = "As the file has it") -> list[tuple[str, str]]:
    places = sorted(name for name in zoneinfo.available_timezones() if "/" in name and not name.startswith("Etc/"))
    return [("", none), *((name, name) for name in ("UTC", *places))]


class ReadingForm(forms.Form):
    """How to read the files, where they leave it open."""

    date_order = forms.ChoiceField(
        label="Date order",
        required=False,
        choices=[
            ("", "As the dates show"),
            ("dmy", "dmy: day, month, year"),
            ("mdy", "mdy: month, day, year"),
            ("ymd", "ymd: year, month, day"),
        ],
    )
    encoding = forms.CharField(label="Encoding", required=False, help_text="Such as cp1250 or shift-jis.")
    year = forms.IntegerField(label="Year", required=False, help_text="Of the newest row, if the dates have none.")
    timezone = forms.ChoiceField(label="Time zone", required=False, choices=_time_zones, help_text="Where days begin.")
    format = forms.ChoiceField(
        label="Format",
        required=False,
        choices=[("", "As the content shows"), *((name, name) for name in sorted({each.NAME for each in PLATFORMS}))],
    )

    def __init__(self, data: Any, earlier: dict[str, Any]) -> None:
        super().__init__(data, initial=earlier, label_suffix="")
        for column, label in COLUMNS.items():
            self.fields[f"column_{column}"] = forms.CharField(label=label, required=False, help_text="Its heading.")
        self.fields["column_none"] = forms.BooleanField(label=ONE_COURSE, required=False)

    def fields_for(self, options: list[str]) -> list[forms.BoundField]:
        """The fields that set those options."""
        return [field for field in self if ("column" if field.name.startswith("column_") else field.name) in options]

    @staticmethod
    def options(answers: dict[str, Any]) -> dict[str, Any]:
        """The keywords that this form's answers stand for."""
        given = {name: answer for name, answer in answers.items() if answer}
        columns = {column: given.pop(f"column_{column}") for column in COLUMNS if f"column_{column}" in given}
        if given.pop("column_none", False):
            columns["course_id"] = ""
        return given | ({"column": columns} if columns else {})


class StaffForm(forms.Form):
    """Who is staff: a tick for each person who is taken for it, and room for those who were missed."""

    staff = forms.TypedMultipleChoiceField(coerce=int, required=False, widget=forms.CheckboxSelectMultiple)
    other_staff = forms.CharField(
        label="Other staff",
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="A name or id on each line, as the log has it.",
    )

    def __init__(self, inspection: Inspection, data: Any = None) -> None:
        said = {(role.course_id, role.learner_id): role.staff for role in Role.objects.all()}
        self._learners = inspection.learners
        self._people = [(each.course_id, each.learner_id) for each in inspection.staff]
        self._before = [said.get(person, True) for person in self._people]
        labels = [f"{each.name or each.learner_id} ({each.course_id}): {each.sign}" for each in inspection.staff]
        for person in (person for person, staff in said.items() if staff and person not in self._people):
            self._people.append(person)
            self._before.append(True)
            labels.append(f"{person[1]} ({person[0]}): named as staff earlier")
        super().__init__(data, label_suffix="", initial={"staff": np.flatnonzero(self._before).tolist()})
        ticks: Any = self.fields["staff"]
        ticks.choices, ticks.label = list(enumerate(labels)), "Taken for staff, and left off the list"

    def clean_other_staff(self) -> list[tuple[str, str]]:
        """The course and id of each person who is named, in every course that they are in."""
        lines = {_plain(line): line.strip() for line in self.cleaned_data["other_staff"].splitlines() if line.strip()}
        found: dict[str, list[tuple[str, str]]] = {key: [] for key in lines}
        if lines:
            columns = (self._learners[name].tolist() for name in ("course_id", "learner_id", "name"))
            for course, id, name in zip(*columns, strict=True):
                for key in {_plain(id), _plain(name or "")} & found.keys():
                    found[key].append((course, id))
        for key, people in found.items():
            ids = sorted({id for _, id in people})
            if not ids:
                raise forms.ValidationError(f"No learner in this log has the name or id {lines[key]}.")
            if len(ids) > 1:
                raise forms.ValidationError(f"Several people are {lines[key]}. Give one's id: {', '.join(ids)}.")
        return [person for people in found.values() for person in people]

    def changes(self) -> dict[tuple[str, str], bool]:
        """Whether each person is staff, for those of whom the user has said something new."""
        ticked = set(self.cleaned_data["staff"])
        changed = {
            person: number in ticked
            for number, person in enumerate(self._people)
            if (number in ticked) != self._before[number]
        }
        return changed | dict.fromkeys(self.cleaned_data["other_staff"], True)


def _plain(text: str) -> str:
    return " ".join(search_text(text).split())


def latest_choices() -> dict[str, Any]:
    """The keywords for `run` by which the latest list was made."""
    last = latest_list()
    return {"top": last.top, "quota": last.quota, "hold_back": last.hold_back} if last else {}


class ListForm(forms.Form):
    """How to make a list. It starts from the choices of the latest one."""

    as_of = forms.DateField(
        label="Last day known",
        required=False,
        widget=forms.DateInput({"type": "date"}),
        help_text="If empty, the log's last complete day.",
    )
    top = forms.IntegerField(
        label="How many a course", required=False, min_value=1, help_text="If empty, about as many as are at risk."
    )
    quota = forms.IntegerField(
        label="How many a tutor", required=False, min_value=1, help_text="Needs tutors on the roster."
    )
    hold_back = forms.FloatField(
        label="Hold back (%)",
        required=False,
        min_value=0,
        max_value=PERCENT,
        help_text="This share of the newly chosen wait two weeks, so that the effect of contact can be measured.",
    )

    def __init__(self, data: Any = None) -> None:
        initial = latest_choices()
        initial["hold_back"] = round(initial.get("hold_back", 0) * PERCENT, 6) or None
        super().__init__(data, label_suffix="", initial=initial)

    def options(self) -> dict[str, Any]:
        """The keywords for `run`."""
        return self.cleaned_data | {"hold_back": (self.cleaned_data["hold_back"] or 0) / PERCENT}


class SecretField(forms.CharField):
    """A password or token. It is never shown again, and a browser does not fill in the one for the app."""

    def __init__(self, label: str, help_text: str, strip: bool = False) -> None:
        widget = forms.PasswordInput({"autocomplete": "new-password"})
        super().__init__(label=label, help_text=help_text, strip=strip, required=False, widget=widget)


class ConnectForm(forms.Form):
    """A platform to pull from, with the options of `connect`."""

    PLATFORMS: ClassVar[dict[str, str]] = {"moodle": "Moodle", "canvas": "Canvas", "xapi": "xAPI store"}

    platform = forms.ChoiceField(label="Platform", choices=PLATFORMS)
    url = forms.CharField(
        label="Address",
        widget=forms.TextInput({"inputmode": "url", "autocomplete": "off"}),
        help_text="Like https://lms.example.edu, or Moodle's database: postgresql://reader@host/moodle.",
    )
    user = forms.CharField(
        label="User",
        required=False,
        widget=forms.TextInput({"autocomplete": "off"}),
        help_text="A teacher's username in Moodle, or an xAPI store's key.",
    )
    password = SecretField("Password", "That user's, or the database's. A teacher's own is not kept.")
    token = SecretField("Token", "For Canvas, or in place of a user.", strip=True)
    course = forms.CharField(
        label="Courses", required=False, help_text="Their ids, parted by commas. If empty, all that you reach."
    )
    timezone = forms.ChoiceField(
        label="Time zone",
        required=False,
        choices=partial(_time_zones, "The home's, or the platform's"),
        help_text="Where days begin. A database or an xAPI store does not tell. It cannot be changed later.",
    )
    prefix = forms.CharField(label="Table prefix", required=False, help_text="Of Moodle's database, such as mdl_.")  # type: ignore[assignment]
    ca_file = forms.CharField(
        label="Certificate file",
        required=False,
        help_text="Its path on the machine that runs stopout, if your school signs its own.",
    )
    unencrypted = forms.BooleanField(
        label="Allow no encryption", required=False, help_text="Only on a network of your own."
    )

    def clean_url(self) -> str:
        """An address with no secret in it. A refused one may hold one, so it is not put back in the page."""
        try:
            return checked_address(self.cleaned_data["url"])
        except StopoutError:
            self.data = {name: answer for name, answer in self.data.items() if name != "url"}
            raise forms.ValidationError(
                "Give the address alone, like https://lms.example.edu. A password or token goes in its own field."
            ) from None

    def options(self) -> dict[str, Any]:
        """The keywords for `connect`. An empty secret stays "", since None would stand for the server's own."""
        return self.cleaned_data | {"prefix": self.cleaned_data["prefix"] or None}


class PullForm(forms.Form):
    """The passwords that a pull needs and the home does not keep."""

    def __init__(self, connections: list[Connection]) -> None:
        super().__init__(label_suffix="")
        for connection in connections:
            if not (variable := connection.settings["password_from"]):
                continue
            self.fields[self.field_name(connection)] = SecretField(
                f"Password of {connection.settings['user']}",
                Markup("For {}. It is not kept. If empty, it is taken from {}.").format(connection.url, variable),
            )

    @staticmethod
    def field_name(connection: Connection) -> str:
        """The name of the field for a connection's password."""
        return f"password_{connection.pk}"


LABELS = {"column": "Column"} | {
    name: str(field.label)
    for form in (ConnectForm, FilesForm, ReadingForm, ListForm)
    for name, field in form.base_fields.items()
}


def with_labels(message: object) -> Markup:
    """A message in which each option is called as its field is. All else stays text.

    >>> print(with_labels("Pass `date_order` for <b>."))
    Pass <em>Date order</em> for &lt;b&gt;.
    >>> print(with_labels("Pass `column` learner_id=NAME `column` time=NAME."))
    Pass <em>Column of the learner</em> and <em>Column of the time</em>.
    """
    text = str(Markup.escape(str(message))).replace("`column` course_id= ", f"<em>{ONE_COURSE}</em> ")
    text = text.replace("=NAME `column`", "=NAME and `column`")
    for column, label in COLUMNS.items():
        text = text.replace(f"`column` {column}=NAME", f"<em>{label}</em>")
    return Markup(OPTION.sub(lambda option: f"<em>{LABELS.get(option[1], option[1])}</em>", text))
