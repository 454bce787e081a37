"""One report for each tutor, group or course: who goes into which, and what the files are called."""

import hashlib
import html
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from stopout.core.errors import StopoutError
from stopout.core.tables import Table, coded
from stopout.people.tutors import SEPARATOR
from stopout.sources.files.preview import plain

FOLDER = "reports"
TITLE = re.compile(r"<title>[^:<]*: ([^<]*)</title>")
TITLE_WITHIN = 10_000
"""How many characters of a page are searched for its title."""
LONGEST_NAME = 40
"""Even at four bytes a letter, a file's name then stays within the 255 that file systems allow."""


@dataclass(frozen=True)
class SplitReport:
    """One split report: whom it is for, its file, and its learners' rows in the list."""

    label: str
    file: str
    """Within the output folder."""
    rows: np.ndarray


def split(columns: Table, wanted: str, anonymize: bool) -> list[SplitReport]:
    """A report for each value of the column `wanted`, which is `course_id` or one of the roster's.

    A learner with several tutors is in the report of each. With `anonymize`, all but those of courses go by a number.
    """
    spellings = {"course": "course_id"} | {plain(name): name for name in columns}
    column = wanted if wanted in columns else spellings.get(plain(wanted))
    if column is None:
        raise StopoutError(
            f"`split_by` {wanted}: there is no such column. Choose from {', '.join(columns)}, "
            "or pass a `roster` that has it."
        )
    values, codes = coded(np.where(columns[column].astype(bool), columns[column], ""))
    members = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    if column == "tutor":
        shares: dict[str, list[np.ndarray]] = {}
        for value, rows in zip(values, members, strict=True):
            for tutor in value.split(SEPARATOR):
                shares.setdefault(tutor, []).append(rows)
        values, members = list(shares), [np.sort(np.concatenate(parts)) for parts in shares.values()]
    if anonymize and column != "course_id":
        values = [value and f"{column} {number}" for number, value in enumerate(values, 1)]
    return [
        SplitReport(value or f"No {column}", f"{FOLDER}/{file_name(value)}", rows)
        for value, rows in zip(values, members, strict=True)
    ]


def file_name(value: str) -> str:
    """A report's file name: letters and digits, and a digest that keeps like names apart and is the same each week.

    >>> file_name("../Tutor A"), file_name("")
    ('report-tutor-a-980906f9c8.html', 'report-unassigned-e3b0c44298.html')
    """
    words = "-".join(re.findall(r"[^\W_]+", (value or "unassigned").lower()))
    return f"report-{words[:LONGEST_NAME]}-{hashlib.sha256(value.encode()).hexdigest()[:10]}.html"


def earlier_reports(out: Path) -> list[Path]:
    """The split reports that earlier runs wrote in `out`. One for a tutor who has none now would pass for this week's.

    A report is known by a name that fits its title, which no file of the user's has, nor a copy that they renamed.
    """
    found = []
    for path in (out / FOLDER).glob("report-*.html"):
        with suppress(OSError), path.open(encoding="utf-8", errors="replace", newline="") as page:
            title = TITLE.search(page.read(TITLE_WITHIN))
            if title and path.name in (file_name(html.unescape(title[1])), file_name("")):
                found.append(path)
    return found
