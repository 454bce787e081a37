"""The main job on a simulated school."""

from pathlib import Path

from stopout.commands.predict import predict
from stopout.commands.simulated_school import NOTICE, last_sunday, write_school
from stopout.core.progress import Progress, silent
from stopout.engine.outputs import replacing
from stopout.engine.private_folders import private_folder
from stopout.outreach.run import Run
from stopout.report.splitting import earlier_reports


def demo(*, out: Path | str | None = None, progress: Progress = silent) -> Run:
    """Run `predict` on a seeded simulated school. With `out`, its exports are written beside the results."""
    with private_folder() if out is None else replacing(Path(out), stale=earlier_reports(Path(out))) as folder:
        day = last_sunday()
        log, roster, courses, work = write_school(folder, day)
        staged = None if out is None else folder
        return predict(
            log, as_of=day, out=staged, roster=roster, courses=courses, work=work, notice=NOTICE, progress=progress
        )
