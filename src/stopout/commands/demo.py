"""The main job on a simulated school."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from stopout import simulation
from stopout.commands.predict import Prediction, predict
from stopout.outputs import replacing, write_csv
from stopout.progress import Progress, silent

NOTICE = "This school is simulated. Its figures show how stopout works, not how accurate it is."


def demo(*, out: Path | str | None = None, progress: Progress = silent) -> Prediction:
    """Run `predict` on a seeded simulated school. With `out`, its log and roster are written beside the results."""
    events = simulation.simulate()
    learners, first = np.unique(events["learner_id"], return_index=True)
    tutors = np.array([f"Tutor {letter}" for letter in "ABCD"], object)[np.arange(len(learners)) % 4]
    roster = {"course_id": events["course_id"][first], "learner_id": learners, "tutor": tutors}
    with TemporaryDirectory(prefix="stopout-") if out is None else replacing(Path(out)) as name:
        log_file, roster_file = Path(name, "simulated_log.csv"), Path(name, "simulated_roster.csv")
        write_csv(log_file, events)
        write_csv(roster_file, roster)
        day = simulation.last_day()
        return predict(log_file, as_of=day, out=out, roster=roster_file, notice=NOTICE, progress=progress)
