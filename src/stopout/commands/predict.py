"""From a log to next week's list."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from stopout.activity.days import day_number, parse_day
from stopout.activity.source import open_activity
from stopout.forecast.forecast import Forecast, forecast
from stopout.forecast.model_file import model_json, read_model
from stopout.forecast.notes import notes_on, what_was_read
from stopout.options import Options
from stopout.outputs import Table, replacing, write_csv
from stopout.progress import Progress, silent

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
    model: Path | str | None = None,
    starter: bool = True,
    progress: Progress = silent,
    **options: Any,
) -> Prediction:
    """Say who will be absent in the seven days after `as_of`, which is by default the log's last complete day.

    `log` is a file, folder, archive, glob or data frame, or a list of them. With `out`, the results are also
    written to that folder. `model` reuses an earlier model.json. Other keywords are the fields of `Options`.
    """
    day = None if as_of is None else parse_day(as_of, "--as-of")
    saved = None if model is None else read_model(Path(model))
    with open_activity(log, Options(**options), day, progress) as source:
        last_day = source.last_complete_day() if day is None else day_number(day)
        result = forecast(source, last_day, model=saved, progress=progress)
    notes = [what_was_read(source.log, source.tally), *source.log.notes]
    notes += notes_on(result, day_was_chosen=day is None, model_was_given=saved is not None)
    prediction = Prediction(result.as_of, at_risk_table(result), notes, result)
    if out is not None:
        progress("Writing the results", None)
        with replacing(Path(out)) as folder:
            write_csv(folder / "at_risk.csv", prediction.table)
            (folder / "model.json").write_text(model_json(result.model))
    return prediction


def at_risk_table(result: Forecast) -> Table:
    learners = result.learners
    table = {name: learners[name] for name in ("course_id", "learner_id", "status", "rank", "risk", "days_absent")}
    table["reasons"] = np.array([" | ".join(filter(None, texts)) for texts in learners["reason_text"].tolist()], object)
    table["last_seen"] = np.datetime64(result.as_of) - learners["days_absent"].astype("timedelta64[D]")
    return table | {name: learners[name] for name in ("finished", "withdrawn")} | result.about
