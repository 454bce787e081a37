"""The paper's weekly features and labels."""

from pathlib import Path
from typing import Any

import duckdb
import pandas as pd

from stopout.activity.aggregate import IDLE_SECONDS
from stopout.core.errors import StopoutError
from stopout.core.keywords import options_from
from stopout.core.progress import Progress, silent
from stopout.engine.csv_tables import write_csv
from stopout.engine.outputs import replacing
from stopout.paper.labelled import labelled_weeks
from stopout.sources.inputs import input_files


def features(
    log: Any,
    out: Path | str | None = None,
    *,
    idle_minutes: float = IDLE_SECONDS / 60,
    progress: Progress = silent,
    **options: Any,
) -> pd.DataFrame:
    """A row for each learner and week: counts by kind, active days, effective time, and the label `dropout`.

    The part of a gap between clicks beyond `idle_minutes` is not effective time. `dropout` is missing where the log
    does not cover the next week. With `out`, the table is also written there, as CSV or Parquet by its ending.
    """
    path = None if out is None else Path(out)
    if path and path.suffix.lower() not in (".csv", ".parquet"):
        raise StopoutError(f"Cannot tell what to write to {path}: end its name with .csv or .parquet.")
    if not 0 < idle_minutes <= 24 * 60:
        raise StopoutError(f"`idle_minutes` must be above 0 and at most a day, not {idle_minutes:g}.")
    settings = options_from(options, features)
    labelled = labelled_weeks(log, settings, round(idle_minutes * 60), progress)
    activity, weeks = labelled.snapshot.activity, labelled.weeks
    table = {
        "course_id": activity.courses[activity.learners.course[weeks.learner]],
        "learner_id": activity.learners.id[weeks.learner],
        "week": weeks.week,
        "week_start": weeks.first_day.astype("datetime64[D]"),
        **weeks.features,
        "dropout": labelled.label,
    }
    frame = pd.DataFrame(table).astype({"dropout": "Int8"})
    if path:
        progress("Writing the table", None)
        with replacing(path.parent, input_files(log, labelled.log, settings)) as folder:
            if path.suffix.lower() == ".csv":
                write_csv(folder / path.name, table)
            else:
                with duckdb.connect() as db:
                    db.from_df(frame).write_parquet(str(folder / path.name))
    return frame
