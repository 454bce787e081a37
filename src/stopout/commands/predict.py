"""From a log to next week's list."""

from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from stopout.activity.history import open_history
from stopout.core.days import parse_day
from stopout.core.keywords import options_from
from stopout.core.progress import Progress, silent
from stopout.engine.csv_tables import writing_csv
from stopout.engine.outputs import replacing, same_file
from stopout.models.model_file import model_json, read_model
from stopout.outreach.next_steps import read_next_steps
from stopout.outreach.recipe import Recipe
from stopout.outreach.run import Run, make_run
from stopout.report.reports import plan_reports
from stopout.report.splitting import earlier_reports
from stopout.sources.inputs import input_files
from stopout.targets.dropout import find_target
from stopout.targets.target import Target


def predict(
    log: Any,
    *,
    as_of: date | str | None = None,
    out: Path | str | None = None,
    top: int | None = None,
    target: Target | str = "dropout",
    next_steps: Any = None,
    split_by: str | None = None,
    anonymize: bool = False,
    notice: str | None = None,
    model: Path | str | None = None,
    starter: bool = True,
    progress: Progress = silent,
    **options: Any,
) -> Run:
    """List who is likely to drop out, or to be absent in the week after `as_of` (default: the last whole day).

    `log` is a file, folder, archive, glob or data frame, or a list of them. With `out`, the results are also
    written to that folder. `top` is how many to put forward in each course, by `target`, "dropout" or "absence", and
    `next_steps` a table or
    mapping of what to suggest for each kind of learner. `split_by` adds a report for each value of a column.
    `anonymize` keeps identities out of the reports, and `notice` is a sentence to show at their top. `model` reuses
    an earlier model.json. Other keywords are the fields of `Options`.
    """
    settings = options_from(options, predict)
    recipe = Recipe(top, starter, None if model is None else read_model(Path(model)), find_target(target))
    day, steps = None if as_of is None else parse_day(as_of, "`as_of`"), read_next_steps(next_steps)
    with open_history(log, settings, day, progress) as history:
        run = make_run(history, day, recipe, steps, progress)
    reports = plan_reports(run, split_by, anonymize, history.log.courses_named_by_file)
    run = replace(run, about=run.about | reports.columns, warnings=(notice, *run.warnings) if notice else run.warnings)
    if out is not None:
        progress("Writing the results", None)
        inputs = input_files(log, history.log, settings, next_steps, model)
        with (
            replacing(Path(out), inputs, stale=earlier_reports(Path(out))) as folder,
            writing_csv(folder / "at_risk.csv", run.table),
        ):
            if not same_file(model, Path(out, "model.json")):
                (folder / "model.json").write_text(model_json(run.models))
            reports.write(folder, notice, progress)
    return run
