from pathlib import Path
from typing import TYPE_CHECKING, Literal

from stopout.cli.terminal import DEFAULTS, Flag, Logs, Shared, print_table, progress_bar, with_flags
from stopout.core.words import printable

if TYPE_CHECKING:
    from stopout.outreach.run import Run

ROWS_SHOWN = 10


def predict(
    log: Logs,
    /,
    *,
    as_of: str | None = None,
    out: Path = Path("stopout-results"),
    top: int | None = None,
    target: Literal["dropout", "absence"] = "dropout",
    next_steps: Path | None = None,
    split_by: str | None = None,
    anonymize: Flag = False,
    model: Path | None = None,
    starter: bool = True,
    options: Shared = DEFAULTS,
) -> None:
    """List whom to contact this week, and why.

    Parameters
    ----------
    as_of
        The last day known, as 2024-01-28 (default: the log's last complete day).
    out
        The folder for at_risk.csv, report.html and model.json.
    top
        How many to put forward for contact in each course (default: about as many as are at risk, up to 50).
    target
        Put forward those likeliest to drop out, or to be absent next week.
    next_steps
        A table of kind and next_step, to suggest in your own words.
    split_by
        Also write a report for each course, tutor, group or other column of the roster.
    anonymize
        Keep ids, names, emails, tutors and groups out of the reports.
    model
        Use an earlier model.json instead of learning from this log.
    starter
        Lean on the built-in starter model while the log has few outcomes of its own.
    """
    from stopout.commands.predict import predict

    with progress_bar() as progress:
        run = predict(
            log,
            as_of=as_of,
            out=out,
            top=top,
            target=target,
            next_steps=next_steps,
            split_by=split_by,
            anonymize=anonymize,
            model=model,
            starter=starter,
            progress=progress,
            **vars(options),
        )
    print_run(run, out)


def print_run(run: "Run", out: Path) -> None:
    """Print a run's notes and the top of its list."""
    import numpy as np

    from stopout.outreach.course_titles import course_titles

    table, course = run.table, run.learners["course"]
    titles = course_titles(run.courses["course_id"], course, run.about)
    for note in run.notes:
        print(with_flags(note))
    flagged = np.flatnonzero(table["flagged"])
    rank, risk = (table["dropout_" * (run.target == "dropout") + name] for name in ("rank", "risk"))
    order = np.lexsort((rank[flagged], -np.nan_to_num(risk[flagged])))
    names = table.get("alias", table.get("name", table["learner_id"]))
    rows = [
        (
            titles[course[row]],
            names[row] or table["learner_id"][row],
            "" if np.isnan(risk[row]) else f"{min(max(risk[row] + 1e-6, 0.01), 0.99):.0%}",
            table["reasons"][row],
        )
        for row in flagged[order[:ROWS_SHOWN]]
    ]
    if rows:
        title = f"To contact in the week after {run.as_of}"
        title += f": the first {len(rows)} of {len(flagged):,}" * (len(flagged) > len(rows))
        print_table(title, ("Course", "Learner", f"Risk of {run.target}", "Why"), rows)
    elif not any(run.courses["alarm"]):
        print(f"Nobody stands out in the week after {run.as_of}. --top N puts the first N forward anyway.")
    print(f"Listed {len(names):,} learners in {printable(out / 'at_risk.csv')}")
    if "alias" in table:
        print("That file still names them: its column alias is the key to the report.")
    if "report" in table:
        files = {file for cell in set(table["report"]) for file in cell.split("; ")}
        print(f"Split the report into {len(files):,} in {printable(out / 'reports')}")
    print(f"Open {printable(out / 'report.html')} in a browser.")
