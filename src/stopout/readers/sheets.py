"""Spreadsheets become CSV, so that there is one way to read a table."""

import re
import zipfile

from stopout.errors import StopoutError
from stopout.readers import limits
from stopout.readers.files import File, scratch_file
from stopout.readers.sql import in_order
from stopout.workspace import Workspace


def refuse_vast_sheets(workbook: zipfile.ZipFile, file: File) -> None:
    """A sheet is loaded as a full grid, so one stray cell in a far corner would exhaust memory."""
    for name in workbook.namelist():
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            with workbook.open(name) as sheet:
                corner = re.search(r'<dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4096).decode("latin-1"))
            if corner:
                width = sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(corner[1])))
                if width * int(corner[2]) > limits.SHEET_CELLS:
                    raise StopoutError(
                        f"A sheet of {file.label} reaches to cell {corner[1]}{corner[2]}, which is too large. "
                        "Delete the stray cells, or save the log as CSV."
                    )


def sheets_as_csv(file: File, workspace: Workspace) -> list[File]:
    """A file for each sheet that is visible and not empty."""
    import fastexcel

    files = []
    try:
        workbook = fastexcel.read_excel(file.path.read_bytes())
        for position, name in enumerate(workbook.sheet_names):
            sheet = workbook.load_sheet(position, header_row=None, dtypes="string")
            if sheet.height and sheet.visible == "visible":
                label = file.label if len(workbook.sheet_names) == 1 else f"{file.label}/{name}"
                files.append(File(scratch_file(workspace.scratch), label))
                with in_order(workspace.db):
                    workspace.db.from_arrow(sheet).write_csv(str(files[-1].path), header=False)
    except fastexcel.FastExcelError as error:
        raise StopoutError(f"{file.label} is a damaged or locked spreadsheet. Save it again, as CSV.") from error
    return files
