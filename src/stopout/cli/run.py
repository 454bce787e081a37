from pathlib import Path

from stopout.cli.predict import print_run
from stopout.cli.terminal import progress_bar


def run(
    *,
    home: Path | None = None,
    as_of: str | None = None,
    top: int | None = None,
    quota: int | None = None,
    hold_back: float = 0,
    pull: bool = True,
    out: Path | None = None,
    split_by: str | None = None,
    next_steps: Path | None = None,
    memory: str | None = None,
    threads: int | None = None,
    scratch: Path | None = None,
    scheduler: str | None = None,
) -> None:
    """Pull, make and keep the week's list from the home, and send the digests.

    Parameters
    ----------
    home
        The folder that keeps the school's data (default: STOPOUT_HOME, or else your data folder).
    as_of
        The last day known, as 2024-01-28 (default: the log's last complete day).
    top
        How many to put forward in each course (default: about as many as are at risk, up to 50).
    quota
        How many to put forward for each tutor.
    hold_back
        The share of the newly chosen, such as 0.2, who wait two weeks so that the effect can be measured.
    pull
        First pull from the connected platforms.
    out
        The folder for at_risk.csv, report.html and model.json (default: results, in the home).
    split_by
        Also write a report for each course, tutor, group or other column of the roster.
    next_steps
        A table of kind and next_step, to suggest in your own words.
    memory
        The most memory to use, such as 2GB.
    threads
        The most processor threads to use (default: all).
    scratch
        Where to make the private scratch folder (default: the system's temporary folder).
    scheduler
        The address of a Dask scheduler whose workers share the home and scratch with this machine.
    """
    from stopout.commands.run import run
    from stopout.store.home import Home, find_home

    out = out or Home(find_home(home)).results
    with progress_bar() as progress:
        issued = run(
            home=home,
            as_of=as_of,
            top=top,
            quota=quota,
            hold_back=hold_back,
            pull=pull,
            out=out,
            split_by=split_by,
            next_steps=next_steps,
            memory=memory,
            threads=threads,
            scratch=scratch,
            scheduler=scheduler,
            progress=progress,
        )
    print_run(issued, out)
