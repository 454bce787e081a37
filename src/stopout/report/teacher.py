"""report.html: whom to contact this week. The browser draws its rows and charts from packed columns."""

from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path

from stopout.core.days import WEEK
from stopout.engine.formulas import FORMULA_START
from stopout.evaluation.record import Record
from stopout.outreach.columns import AT_RISK, STATUSES
from stopout.outreach.learner_kinds import LEARNER_KINDS
from stopout.outreach.notes import alarms, notes_on_calendar
from stopout.outreach.run import Run
from stopout.outreach.shortlist import HIGH_RISK, LARGEST_CAP, LEAST_RISK
from stopout.report.packing import pack
from stopout.report.page import CHART_ASSETS, HERE, write_page
from stopout.report.summary import SHOWN_FROM_ROSTER, Summary
from stopout.targets.dropout import DROPOUT

SCRIPTS = ("unpack", "download", "learners", "row", "list", "overview", "trends", "record", "teacher")
ASSETS = (*CHART_ASSETS, HERE / "styles/teacher.css", *(HERE / f"scripts/{name}.js" for name in SCRIPTS))
EXPORTED = ("course_id", "learner_id", *SHOWN_FROM_ROSTER, *AT_RISK)
"""The columns of the page's spreadsheet: those of at_risk.csv, with the ones that say who is meant first."""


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
    """Write the page for the learners of `summary`. `notes` stand below the list, and `audience` in the title."""
    courses, learners = summary.courses["course_id"], summary.learners
    by_dropout = run.target == DROPOUT.name
    data = {
        "byDropout": by_dropout,
        "asOf": run.as_of,
        "courses": courses,
        "columns": {name: learners[name].dtype.kind for name in EXPORTED if name in learners},
        "statuses": STATUSES,
        "kinds": {name: {"label": kind.label, "step": run.next_steps[name]} for name, kind in LEARNER_KINDS.items()},
        "formulaStart": FORMULA_START,
        "results": record.results,
        "tables": {"learners": pack(learners), "weeks": pack(summary.weeks), "record": pack(record.lists)},
    }
    write_page(
        path,
        HERE / "templates/teacher.html",
        assets=ASSETS,
        data=data,
        by_dropout=by_dropout,
        dropout_means=run.dropout_means,
        eligible=(learners["reachable"] if by_dropout else learners["status"] == "active").sum(),
        flagged=learners["flagged"].sum(),
        new=learners["newly_at_risk"].sum(),
        place=courses[0] if len(courses) == 1 else f"{len(courses):,} courses",
        week=_span(run.as_of + timedelta(1), run.as_of + timedelta(WEEK)),
        top=run.top,
        cap=LARGEST_CAP,
        high_risk=HIGH_RISK,
        least_risk=LEAST_RISK,
        alarms=alarms(summary.courses),
        notice=notice,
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
