"""The teacher's page, which the offline report and the app share. Its scripts ask a backend for all that they show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from markupsafe import Markup

from stopout.core.days import WEEK
from stopout.core.tables import take
from stopout.engine.formulas import FORMULA_START
from stopout.evaluation.record import Record
from stopout.outreach.columns import AT_RISK, STATUSES
from stopout.outreach.learner_kinds import LEARNER_KINDS
from stopout.outreach.learner_view import MOST_ITEMS
from stopout.outreach.notes import alarms, notes_on_calendar
from stopout.outreach.run import Run
from stopout.outreach.shortlist import HIGH_RISK, LARGEST_CAP, LEAST_RISK
from stopout.people.search import PLAIN_LETTERS
from stopout.report.packing import pack
from stopout.report.page import CHART_ASSETS, HERE, render_page, write_page
from stopout.report.summary import SHOWN_FROM_ROSTER, Summary
from stopout.targets.dropout import DROPOUT

TEMPLATE = HERE / "templates/teacher.html"
STYLES = ("controls", "teacher", "dialogs")
SHARED_SCRIPTS = (
    *("dates", "titles", "address", "download", "dialogs", "pager", "views", "controls", "choice", "row", "list"),
    *("headline", "overview", "trends", "record", "learner", "templates", "mail", "writing", "teacher"),
)
FILE_SCRIPTS = ("backends/unpack", "backends/queries", "backends/file")
APP_SCRIPTS = ("backends/app", "follow_up")
MOST_WORK_ROWS = 100_000
"""About a megabyte. A report that would hold more keeps the work of those to contact alone."""
EXPORTED = ("course_id", "learner_id", *SHOWN_FROM_ROSTER, *AT_RISK)
"""The columns of the page's spreadsheet: those of at_risk.csv, with the ones that say who is meant first."""


@dataclass(frozen=True)
class ListFacts:
    """What the page says of a list as a whole. The courses and counts are of the learners whom its reader may see."""

    as_of: date
    target: str
    dropout_means: str
    top: int | None
    next_steps: Mapping[str, str]
    courses: Mapping[str, str]
    """The title of each course, by its id."""
    eligible: int
    """How many could be put forward: the reachable, or the active if the target is absence."""
    flagged: int
    new: int
    alarms: Sequence[str] = ()
    warnings: Sequence[str] = ()
    stale: Sequence[str] = ()
    """What is out of date in the home."""
    notes: Sequence[str] = ()
    """These stand below the list."""
    notice: str | None = None
    audience: str = ""
    """Whom the page is for, in its title."""


def app_page(facts: ListFacts, *, api: str, csrf: str, navigation: str = "", styles: str = "") -> str:
    """The page for the app, whose server answers below the address `api`. `navigation` is HTML, and is not escaped."""
    contents = _contents(facts, APP_SCRIPTS, {"api": api, "csrf": csrf})
    return render_page(TEMPLATE, in_app=True, navigation=Markup(navigation), app_styles=Markup(styles), **contents)


def write_report(
    path: Path,
    run: Run,
    summary: Summary,
    record: Record,
    notice: str | None,
    *,
    notes: Sequence[str] = (),
    audience: str = "",
) -> None:
    """Write the page as one file, with the learners of `summary` packed into it."""
    learners, titled = summary.learners, summary.titled_courses
    facts = ListFacts(
        as_of=run.as_of,
        target=run.target,
        dropout_means=run.dropout_means,
        top=run.top,
        next_steps=run.next_steps,
        courses=dict(zip(summary.courses["course_id"], summary.courses["title"], strict=True)),
        eligible=(learners["reachable"] if run.target == DROPOUT.name else learners["status"] == "active").sum(),
        flagged=learners["flagged"].sum(),
        new=learners["newly_at_risk"].sum(),
        alarms=alarms(titled),
        warnings=[*run.warnings, *notes_on_calendar(titled)],
        notes=notes,
        notice=notice,
        audience=audience,
    )
    work, kept_for = summary.work, "nobody" if summary.anonymous else "everyone"
    if len(work["row"]) > MOST_WORK_ROWS:
        work, kept_for = take(work, learners["flagged"][work["row"]]), "flagged"
    tables = {
        "learners": learners,
        "weeks": summary.weeks,
        "record": record.lists,
        "work": work,
        "risks": summary.risks,
    }
    data = {
        "workKeptFor": kept_for,
        "columns": {name: learners[name].dtype.kind for name in EXPORTED if name in learners},
        "statuses": STATUSES,
        "plainLetters": PLAIN_LETTERS,
        "results": record.results,
        "tables": {name: pack(table) for name, table in tables.items()},
    }
    write_page(path, TEMPLATE, in_app=False, **_contents(facts, FILE_SCRIPTS, data))


def _contents(facts: ListFacts, backend: Sequence[str], for_backend: Mapping[str, Any]) -> dict[str, Any]:
    """What the template and the scripts are given."""
    by_dropout, titles = facts.target == DROPOUT.name, list(facts.courses.values())
    kinds = {name: {"label": kind.label, "step": facts.next_steps[name]} for name, kind in LEARNER_KINDS.items()}
    data = {"byDropout": by_dropout, "asOf": facts.as_of, "kinds": kinds, "mostItems": MOST_ITEMS}
    data |= {"courses": list(facts.courses), "titles": titles}
    return vars(facts) | {
        "assets": (
            *CHART_ASSETS,
            *(HERE / f"styles/{name}.css" for name in STYLES),
            *(HERE / f"scripts/{name}.js" for name in (*backend, *SHARED_SCRIPTS)),
        ),
        "data": {**data, "formulaStart": FORMULA_START, **for_backend},
        "by_dropout": by_dropout,
        "place": titles[0] if len(titles) == 1 else f"{len(titles):,} courses",
        "week": _span(facts.as_of + timedelta(1), facts.as_of + timedelta(WEEK)),
        "cap": LARGEST_CAP,
        "high_risk": HIGH_RISK,
        "least_risk": LEAST_RISK,
    }


def _span(first: date, last: date) -> str:
    """
    >>> _span(date(2024, 1, 29), date(2024, 2, 4)), _span(date(2024, 2, 5), date(2024, 2, 11))
    ('29 January to 4 February 2024', '5 to 11 February 2024')
    """
    return f"{first.day}{f' {first:%B}' * (first.month != last.month)} to {last.day} {last:%B %Y}"
