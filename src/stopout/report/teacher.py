"""report.html: whom to contact this week. The browser draws its rows and charts from packed columns."""

from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path

from stopout.core.days import WEEK
from stopout.engine.outputs import FORMULA_STARTS
from stopout.outreach.columns import BANDS
from stopout.outreach.learner_kinds import LEARNER_KINDS, RECENTLY_LAPSED_DAYS
from stopout.outreach.notes import alarms, notes_on_calendar
from stopout.outreach.reasons import GOOD_SIGN
from stopout.outreach.run import Run
from stopout.outreach.shortlist import LARGEST_CAP
from stopout.report.packing import pack
from stopout.report.page import CHART_ASSETS, HERE, write_page
from stopout.report.summary import Summary, headline

SCRIPTS = ("unpack", "download", "learners", "row", "list", "overview", "trends", "record", "teacher")
ASSETS = (*CHART_ASSETS, HERE / "styles/teacher.css", *(HERE / f"scripts/{name}.js" for name in SCRIPTS))


def write_report(
    path: Path,
    summary: Summary,
    run: Run,
    *,
    notes: Sequence[str] = (),
    audience: str = "",
) -> None:
    """`warnings` stand above the list and `notes` below it. `audience` names the part of a split report."""
    as_of = run.as_of
    kinds = [{"name": name, "label": kind.label, "step": run.next_steps[name]} for name, kind in LEARNER_KINDS.items()]
    courses = summary.courses["course_id"]
    tables = {"learners": summary.learners, "weeks": summary.weeks, "record": summary.record}
    data = {
        "asOf": as_of,
        "courses": courses,
        "kinds": kinds,
        "bands": BANDS,
        "goodSign": GOOD_SIGN,
        "recentlyLapsedDays": RECENTLY_LAPSED_DAYS,
        "formulaStarts": FORMULA_STARTS,
        "tables": {name: pack(table) for name, table in tables.items()},
    }
    write_page(
        path,
        HERE / "templates/teacher.html",
        assets=ASSETS,
        data=data,
        **headline(summary.learners),
        place=courses[0] if len(courses) == 1 else f"{len(courses):,} courses",
        week=_span(as_of + timedelta(1), as_of + timedelta(WEEK)),
        top=run.top,
        cap=LARGEST_CAP,
        alarms=alarms(summary.courses),
        warnings=[*run.warnings, *notes_on_calendar(summary.courses)],
        notes=notes,
        audience=audience,
    )


def _span(first: date, last: date) -> str:
    """
    >>> _span(date(2024, 1, 29), date(2024, 2, 4)), _span(date(2024, 2, 5), date(2024, 2, 11))
    ('29 January to 4 February 2024', '5 to 11 February 2024')
    """
    return f"{first.day}{f' {first:%B}' * (first.month != last.month)} to {last.day} {last:%B %Y}"
