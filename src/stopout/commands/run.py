"""Making the week's list from a home, and keeping it."""

from contextlib import ExitStack
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from stopout.commands.pull import pull_all
from stopout.core.days import parse_day
from stopout.core.errors import StaleError, StopoutError
from stopout.core.options import Options
from stopout.core.progress import Progress, silent
from stopout.engine.csv_tables import writing_csv
from stopout.engine.outputs import replacing
from stopout.models.model_file import model_json
from stopout.outreach.next_steps import read_next_steps
from stopout.outreach.recipe import Recipe
from stopout.outreach.run import Run, make_run
from stopout.report.reports import plan_reports
from stopout.report.splitting import earlier_reports
from stopout.store.choosing import Policy
from stopout.store.connections import check_pulled_to, notes_on_silence
from stopout.store.home import Home, open_home
from stopout.store.issuing import concealed, issuing
from stopout.store.kept_history import open_kept_history
from stopout.store.kept_log import KeptLog
from stopout.store.models import MailSettings
from stopout.store.reading import judged_on
from stopout.store.saving import changing


def run(
    *,
    home: Path | str | None = None,
    as_of: date | str | None = None,
    top: int | None = None,
    quota: int | None = None,
    hold_back: float = 0,
    seed: int | None = None,
    pull: bool = True,
    out: Path | str | None = None,
    split_by: str | None = None,
    next_steps: Any = None,
    memory: str | None = None,
    threads: int | None = None,
    scratch: Path | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Run:
    """Make the list for `as_of` as `predict` would, pass over those who were just contacted, and keep it in the home.

    With `pull`, it first pulls from the connected platforms. If that fails it raises `StaleError`, and makes no list.
    `top` is how many to put forward in each course, and `quota` how many for each tutor. `hold_back` is the share of
    the newly chosen who wait two weeks; a `seed` makes that draw repeatable, for simulations. With `out`, the results
    are also written to that folder. The other keywords are as in `predict`.
    """
    recipe, policy, steps = Recipe(top), Policy(quota, hold_back or 0), read_next_steps(next_steps)
    day = None if as_of is None else parse_day(as_of, "`as_of`")
    with open_home(home, create=False) as opened, changing(opened):
        policy = replace(policy, key=opened.secret if seed is None else str(seed))
        limits = Options(memory=memory, threads=threads, scratch=scratch, scheduler=scheduler)
        pulled = _pull(opened, limits, progress) if pull else []
        with open_kept_history(KeptLog(opened), limits, day, progress) as history:
            made = make_run(history, day, recipe, steps, progress, judged_on)
        check_pulled_to(made.as_of)
        silence = () if day else notes_on_silence(made.as_of)
        made = replace(made, reading=(*pulled, *made.reading), warnings=(*silence, *made.warnings))
        progress("Keeping the list", None)
        is_kept = False
        try:
            with ExitStack() as writing:
                folder = None
                if out is not None:
                    folder = writing.enter_context(replacing(Path(out), stale=earlier_reports(Path(out))))
                # Asked for no day, the list is for now, so contacts since the export count too.
                with issuing(made, policy, day or date.max) as (issued, choice):
                    issued = replace(issued, about=issued.about | plan_reports(issued, split_by, False, ()).columns)
                    if folder:
                        writing.enter_context(writing_csv(folder / "at_risk.csv", issued.table))
                is_kept = True
                if folder:
                    progress("Writing the results", None)
                    (folder / "model.json").write_text(model_json(issued.models))
                    plan_reports(concealed(issued, choice), split_by, False, ()).write(folder, None, progress)
        except StopoutError as error:
            if is_kept:
                raise StopoutError(f"{error} The list is kept in the home: run again to get its files.") from error
            raise
        try:
            return replace(issued, reading=(*issued.reading, *_send_digests(opened, [])))
        except StopoutError as error:
            raise StopoutError(f"The list is made and kept. {error}") from error


def _send_digests(home: Home, stale: list[str]) -> list[str]:
    if not MailSettings.objects.exists():
        return []
    from stopout.commands.digests import send_digests  # slow to import

    return send_digests(home, stale)


def _pull(home: Home, limits: Options, progress: Progress) -> list[str]:
    """Pull, and give the notes on it. If that fails, tutors are told that their list is stale."""
    try:
        return pull_all(home, limits, progress).notes
    except StaleError as error:
        try:
            notes = _send_digests(home, [str(error)])
        except StopoutError as unsent:
            notes = [str(unsent)]
        raise StaleError(" ".join([str(error), *notes])) from error
