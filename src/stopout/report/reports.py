"""All the reports of one run: report.html, and one for each tutor, group or course."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from stopout.core.progress import Progress, silent
from stopout.core.tables import Table
from stopout.evaluation.record import Record, track_record
from stopout.outreach.run import Run
from stopout.report.splitting import FOLDER, SplitReport, split
from stopout.report.summary import summarise
from stopout.report.teacher import write_report


@dataclass(frozen=True)
class Reports:
    """The reports that a run is to have, and the names under which they show its courses and learners."""

    run: Run
    course_ids: np.ndarray
    aliases: np.ndarray | None
    splits: list[SplitReport]

    @property
    def columns(self) -> Table:
        """What at_risk.csv gains as the key to the reports: each learner's `alias`, and their split `report`."""
        columns = {} if self.aliases is None else {"alias": self.aliases}
        if self.splits:
            columns["report"] = np.full(len(self.run.learners["course"]), "", object)
        for each in self.splits:
            earlier = columns["report"][each.rows]
            columns["report"][each.rows] = np.where(earlier == "", each.file, earlier + f"; {each.file}")
        return columns

    def write(self, folder: Path, notice: str | None = None, progress: Progress = silent) -> None:
        """Write them all into `folder`, each with the user's `notice` at its top."""
        run, whole = self.run, summarise(self.run, self.course_ids, self.aliases)
        # These notes can quote file names and cells, so they go only where every identity may be seen.
        notes = run.reading if self.aliases is None else ()
        write_report(folder / "report.html", run, whole, track_record(run.earlier, run.as_of), notice, notes=notes)
        (folder / FOLDER).mkdir()
        # A record depends on the courses alone, which many tutors share.
        records: dict[bytes, Record] = {}
        for done, each in enumerate(self.splits):
            progress("Writing each report", done / len(self.splits))
            summary, courses = whole.only(each.rows), np.unique(run.learners["course"][each.rows]).tobytes()
            if courses not in records:
                records[courses] = track_record(summary.earlier, run.as_of)
            write_report(folder / each.file, run, summary, records[courses], notice, audience=each.label)


def plan_reports(run: Run, split_by: str | None, anonymize: bool, named_by_file: Collection[str]) -> Reports:
    """Decide who goes into which report. With `anonymize`, learners go by a number.

    So do the courses that are `named_by_file`, since a file's name may be a person's.
    """
    course_ids, course, aliases = run.courses["course_id"], run.learners["course"], None
    if anonymize:
        numbered = enumerate(course_ids, 1)
        course_ids = np.array([f"Course {n}" if name in named_by_file else name for n, name in numbered], object)
        aliases = np.array([f"Learner {row + 1}" for row in range(len(course))], object)
    splits = [] if split_by is None else split({"course_id": course_ids[course]} | run.about, split_by, anonymize)
    return Reports(run, course_ids, aliases, splits)
