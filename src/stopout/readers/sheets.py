"""Spreadsheets become CSV, so that there is one way to read a table."""

from stopout.errors import StopoutError
from stopout.readers.files import File, scratch_file
from stopout.readers.sql import in_order
from stopout.workspace import Workspace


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
