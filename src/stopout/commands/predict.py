"""From a log to next week's list."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from stopout.activity.history import open_history
from stopout.activity.last_day import visits_after
from stopout.core.days import day_number, parse_day
from stopout.core.keywords import options_from
from stopout.core.progress import Progress, silent
from stopout.core.tables import Table
from stopout.engine.csv_tables import write_csv
from stopout.engine.outputs import replacing, same_file
from stopout.models.model_file import model_json, read_model
from stopout.outreach.earlier_lists import earlier_lists
from stopout.outreach.forecast import Forecast, forecast
from stopout.outreach.next_steps import read_next_steps
from stopout.outreach.notes import alarms, notes_on_calendar, notes_on_day, notes_on_left_off, notes_on_model
from stopout.outreach.shortlist import check_top
from stopout.outreach.triage import Triage, triage
from stopout.report.splitting import FOLDER, Part, earlier_reports, files_by_row, split
from stopout.report.summary import anonymous_courses, summarise
from stopout.report.teacher import write_report
from stopout.sources.inputs import input_files

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Prediction:
    as_of: date
    table: Table
    """The columns of at_risk.csv."""
    notes: list[str]
    forecast: Forecast

    def to_pandas(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.table)


def predict(
    log: Any,
    *,
    as_of: date | str | None = None,
    out: Path | str | None = None,
    top: int | None = None,
    next_steps: Any = None,
    split_by: str | None = None,
    anonymize: bool = False,
    notice: str | None = None,
    model: Path | str | None = None,
    starter: bool = True,
    progress: Progress = silent,
    **options: Any,
) -> Prediction:
    """Say who will be absent in the seven days after `as_of`, which is by default the log's last complete day.

    `log` is a file, folder, archive, glob or data frame, or a list of them. With `out`, the results are also
    written to that folder. `top` is how many to put forward for contact in each course, and `next_steps` a table or
    mapping of what to suggest for each kind of learner. `split_by` adds a report for each value of a column.
    `anonymize` keeps identities out of the reports, and `notice` is a sentence to show at their top. `model` reuses
    an earlier model.json. Other keywords are the fields of `Options`.
    """
    settings = options_from(options, predict)
    check_top(top)
    day = None if as_of is None else parse_day(as_of, "`as_of`")
    saved = None if model is None else read_model(Path(model))
    steps = read_next_steps(next_steps)
    with open_history(log, settings, day, progress) as history:
        last_day = history.last_complete_day() if day is None else day_number(day)
        result = forecast(history, last_day, model=saved, starter=starter, progress=progress)
        past = earlier_lists(history, result, top, saved, starter)
        on_day = [] if day else notes_on_day(result.as_of, sum(history.activity.gather(visits_after, last_day + 1)))
        reading = history.reading_notes(last_day, result.courses["course_id"])
    advice = triage(result, past, top, steps)
    table = at_risk_table(result, advice)
    named_by_file = history.log.courses_named_by_file if anonymize else set()
    courses = anonymous_courses(result.courses["course_id"], named_by_file)[advice.learners["course"]]
    parts = [] if split_by is None else split({"course_id": courses} | result.about, split_by, anonymize)
    if anonymize:
        table["alias"] = np.array([f"Learner {row + 1}" for row in range(len(table["rank"]))], object)
    if parts:
        table["report"] = files_by_row(parts)

    notices = [notice] if notice else []
    notices += notes_on_model(result, saved is not None)
    left_off = notes_on_left_off(result.left_off)
    notes = [*alarms(result.courses), *reading, *on_day, *left_off, *notices, *notes_on_calendar(result.courses)]
    if out is not None:
        progress("Writing the results", None)
        inputs = input_files(log, history.log, settings, next_steps, model)
        with replacing(Path(out), inputs, stale=earlier_reports(Path(out))) as folder:
            write_csv(folder / "at_risk.csv", table)
            if not same_file(model, Path(out, "model.json")):
                (folder / "model.json").write_text(model_json(result.model))
            aliases = table["alias"] if anonymize else None
            _write_reports(
                folder,
                result,
                advice,
                parts,
                aliases,
                named_by_file,
                notices + on_day[1:],
                reading + left_off,
                progress,
            )
    return Prediction(result.as_of, table, notes, result)


def at_risk_table(result: Forecast, advice: Triage) -> Table:
    learners = result.learners
    table = {name: learners[name] for name in ("course_id", "learner_id", "status", "rank", "risk", "days_absent")}
    joined = map(" | ".join, zip(*learners["reason_text"].T.tolist(), strict=True))
    table["reasons"] = np.array([text.rstrip(" |") for text in joined], object)
    table["last_seen"] = np.datetime64(result.as_of) - learners["days_absent"].astype("timedelta64[D]")
    return table | {name: learners[name] for name in ("finished", "withdrawn")} | advice.columns() | result.about


def _write_reports(
    folder: Path,
    result: Forecast,
    advice: Triage,
    parts: list[Part],
    aliases: np.ndarray | None,
    named_by_file: set[str],
    notices: list[str],
    reading: list[str],
    progress: Progress,
) -> None:
    """The notes on `reading` can quote file names and cells, so they go only where every identity may be seen."""

    def warnings(courses: Table) -> list[str]:
        return notices + notes_on_calendar(courses)

    whole = summarise(result, advice)
    if aliases is not None:
        whole, reading = whole.under(aliases, named_by_file), []
    write_report(folder / "report.html", whole, advice, result.as_of, warnings=warnings(whole.courses), notes=reading)
    (folder / FOLDER).mkdir()
    for done, part in enumerate(parts):
        progress("Writing each report", done / len(parts))
        summary = whole.only(part.rows)
        write_report(
            folder / part.file,
            summary,
            advice,
            result.as_of,
            warnings=warnings(summary.courses),
            audience=part.label,
        )
