"""Adding contacts to a home from a table, and listing them."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from stopout.core.errors import StopoutError
from stopout.core.options import Options
from stopout.core.results import Result
from stopout.core.tables import Table, as_frame
from stopout.core.words import counted
from stopout.engine.csv_tables import write_csv
from stopout.engine.outputs import replacing, same_file
from stopout.engine.workspace import open_workspace
from stopout.sources.times import dates
from stopout.store.contact_files import contacts_table, read_contacts, save_contacts
from stopout.store.home import DATABASE, open_home
from stopout.store.kept_log import KeptLog

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Contacts(Result):
    """All of a home's contacts, of which `added` are new."""

    table: Table
    added: int
    notes: list[str]

    def headline(self) -> str:
        return counted(len(self.table["date"]), "contact") + f", {self.added:,} of them new" * bool(self.added)

    def to_pandas(self) -> "pd.DataFrame":
        return as_frame(self.table)


def contacts(
    *,
    home: Path | str | None = None,
    add: Any = None,
    out: Path | str | None = None,
    encoding: str | None = None,
    date_order: Literal["dmy", "mdy", "ymd"] | None = None,
) -> Contacts:
    """A home's contacts, after keeping those of the file or data frame `add`. `out` is a CSV file to write them to."""
    options, added, notes = Options(encoding=encoding, date_order=date_order), 0, list[str]()
    with open_home(home, create=False) as opened:
        given = [opened.path / DATABASE, *([add] if isinstance(add, str | Path) else [])]
        if out is not None and any(same_file(each, Path(out)) for each in given):
            raise StopoutError(f"{out} is one of the inputs. Choose another `out`, so that it is not lost.")
        if add is not None:
            with open_workspace() as workspace:
                dates.check_options(options, workspace.db)
                found, notes = read_contacts(add, KeptLog(opened).naming(), options, workspace)
            added = save_contacts(found)
        table = contacts_table()
    if out is not None:
        with replacing(Path(out).parent) as folder:
            write_csv(folder / Path(out).name, table)
    return Contacts(table, added, notes)
