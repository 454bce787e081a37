"""What the verbs share: their common parameters, a progress bar, notes and tables."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Annotated

from cyclopts import Parameter

from stopout.core.options import Options
from stopout.core.progress import Progress, silent
from stopout.core.words import OPTION, as_flag, printable

Logs = Annotated[list[str], Parameter(name="LOG", negative=(), help="Files, folders, archives or globs.")]
Shared = Annotated[Options, Parameter(name="*", group="Reading and resources", negative=())]
Flag = Annotated[bool, Parameter(negative=())]
"""An option that is off unless it is given, and so needs no --no- form."""
DEFAULTS = Options()


def with_flags(message: object) -> str:
    """A message or note for the terminal, with each option that it names spelled as its flag."""
    return printable(OPTION.sub(as_flag, str(message)))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal, and nothing in a cron job's mail."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import progress
    from rich.console import Console

    columns = (progress.TextColumn("{task.description}", markup=False), progress.BarColumn())
    bar = progress.Progress(*columns, progress.TimeElapsedColumn(), console=Console(stderr=True), transient=True)
    with ExitStack() as shown:
        tasks: dict[str, progress.TaskID] = {}

        def show(step: str, done: float | None) -> None:
            if not tasks:  # no sooner, since the bar would erase a question for a password
                shown.enter_context(bar)
            if step not in tasks:
                for task in tasks.values():
                    bar.update(task, visible=False)
                tasks[step] = bar.add_task(printable(step), total=None)
            bar.update(tasks[step], visible=True, total=None if done is None else 1, completed=done)

        yield show


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table in which every cell is plain text."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(title=Text(printable(title), "bold"), title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    for name in header:
        table.add_column(Text(printable(name)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 140).print(table)
