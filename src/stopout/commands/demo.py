"""The main job on a simulated school."""

from pathlib import Path

import numpy as np

from stopout.commands import simulation
from stopout.commands.predict import predict
from stopout.core.progress import Progress, silent
from stopout.engine.csv_tables import write_csv
from stopout.engine.outputs import replacing
from stopout.engine.private_folders import private_folder
from stopout.outreach.run import Run
from stopout.report.splitting import earlier_reports

NOTICE = "This school is simulated. Its figures show how stopout works, not how accurate it is."


def demo(*, out: Path | str | None = None, progress: Progress = silent) -> Run:
    """Run `predict` on a seeded simulated school. With `out`, its log and roster are written beside the results."""
    events = simulation.simulate()
    learners, first = np.unique(events["learner_id"], return_index=True)
    tutors = np.array([f"Tutor {letter}" for letter in "ABCD"], object)[np.arange(len(learners)) % 4]
    roster = {"course_id": events["course_id"][first], "learner_id": learners, "tutor": tutors}
    with private_folder() if out is None else replacing(Path(out), stale=earlier_reports(Path(out))) as folder:
        log_file, roster_file = folder / "simulated_log.csv", folder / "simulated_roster.csv"
        write_csv(log_file, events)
        write_csv(roster_file, roster)
        day = simulation.last_day()
        staged = None if out is None else folder
        return predict(log_file, as_of=day, out=staged, roster=roster_file, notice=NOTICE, progress=progress)
