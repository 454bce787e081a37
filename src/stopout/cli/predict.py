from pathlib import Path
from typing import TYPE_CHECKING

from stopout.cli.terminal import DEFAULTS, Logs, Shared, print_table, printable, progress_bar

if TYPE_CHECKING:
    from stopout.commands.predict import Prediction

ROWS_SHOWN = 10


def predict(
    log: Logs,
    /,
    *,
    as_of: str | None = None,
    out: Path = Path("stopout-results"),
    model: Path | None = None,
    starter: bool = True,
    options: Shared = DEFAULTS,
) -> None:
    """List who will be absent next week, and why.

    Parameters
    ----------
    as_of
        The last day known, as 2024-01-28 (default: the log's last complete day).
    out
        The folder for at_risk.csv, report.html and model.json.
    model
        Use an earlier model.json instead of learning from this log.
    starter
        Lean on the built-in starter model while the log has few outcomes of its own.
    """
    from stopout.commands.predict import predict

    with progress_bar() as progress:
        prediction = predict(
            log, as_of=as_of, out=out, model=model, starter=starter, progress=progress, **vars(options)
        )
    print_prediction(prediction, out)


def print_prediction(prediction: "Prediction", out: Path) -> None:
    import numpy as np

    table = prediction.table
    for note in prediction.notes:
        print(printable(note))
    open_to_contact = np.flatnonzero((table["status"] == "active") & ~table["finished"] & ~table["withdrawn"])
    order = np.lexsort((-np.nan_to_num(table["risk"][open_to_contact]), table["rank"][open_to_contact]))
    names = table.get("name", table["learner_id"])
    rows = [
        (
            table["course_id"][row],
            names[row] or table["learner_id"][row],
            "" if np.isnan(table["risk"][row]) else f"{table['risk'][row]:.0%}",
            table["reasons"][row],
        )
        for row in open_to_contact[order[:ROWS_SHOWN]]
    ]
    print_table(f"Most at risk in the week after {prediction.as_of}", ("Course", "Learner", "Risk", "Why"), rows)
    print(f"Listed {len(names):,} learners in {printable(out / 'at_risk.csv')}")
