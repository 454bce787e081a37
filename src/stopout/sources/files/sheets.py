"""Spreadsheets become CSV, so that there is one way to read a table."""

import re
import zipfile
from typing import Any

import duckdb

from stopout.core.errors import StopoutError
from stopout.engine.workspace import Workspace
from stopout.sources.files import limits
from stopout.sources.files.finding import File, scratch_file

LONG_NUMBER = r"\d{16,}"


def refuse_vast_sheets(workbook: zipfile.ZipFile, file: File) -> None:
    """Refuse a workbook with a stray cell in a far corner, since a sheet is loaded into memory as a full grid."""
    for name in workbook.namelist():
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            with workbook.open(name) as sheet:
                corner = re.search(r'<dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4096).decode("latin-1"))
            if corner:
                width = sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(corner[1])))
                most = min(limits.SHEET_CELLS, max(limits.EMPTY_SHEET_CELLS, workbook.getinfo(name).file_size))
                if width * int(corner[2]) > most:
                    raise StopoutError(
                        f"A sheet of {file.label} reaches to cell {corner[1]}{corner[2]}, which is too large. "
                        "Delete the stray cells, or save the log as CSV."
                    )


def sheets_as_csv(file: File, workspace: Workspace) -> list[File]:
    """A CSV file for each sheet that is visible and not empty."""
    import fastexcel

    files = []
    try:
        workbook = fastexcel.read_excel(file.path.read_bytes())
        for position, name in enumerate(workbook.sheet_names):
            sheet = workbook.load_sheet(position, header_row=None, dtypes="string")
            if sheet.height and sheet.visible == "visible":
                label = file.label if len(workbook.sheet_names) == 1 else f"{file.label}/{name}"
                files.append(File(scratch_file(workspace.scratch), label))
                # Workbooks are unpacked in threads, which cannot share a connection.
                with duckdb.connect(config={"threads": 1, "temp_directory": ""}) as db:
                    _cells(db, workbook, position, sheet).write_csv(str(files[-1].path), header=False)
    except fastexcel.FastExcelError as error:
        raise StopoutError(f"{file.label} is a damaged or locked spreadsheet. Save it again, as CSV.") from error
    return files


def _cells(db: duckdb.DuckDBPyConnection, workbook: Any, position: int, sheet: Any) -> duckdb.DuckDBPyRelation:
    """A spreadsheet keeps 15 digits of a number. A longer one is written as 2.107E+16, to show that it is rounded."""
    db.from_arrow(sheet).to_table("cells")
    cells = db.table("cells")
    if not cells.filter(f"regexp_matches(concat_ws(' ', *columns(*)), '{LONG_NUMBER}')").limit(1).fetchall():
        return cells
    # Asked for truth values, the library gives one for a number and none for text.
    db.from_arrow(workbook.load_sheet(position, header_row=None, dtypes="boolean")).to_table("numbers")
    columns = (
        f"""if(numbers."{name}" and regexp_full_match(cells."{name}", '{LONG_NUMBER}'),
            printf('%.14E', cells."{name}"::double), cells."{name}")"""
        for name in cells.columns
    )
    return db.sql(f"select {', '.join(columns)} from cells positional join numbers")
