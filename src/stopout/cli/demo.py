from pathlib import Path

from stopout.cli.predict import print_run
from stopout.cli.terminal import progress_bar


def demo(*, out: Path = Path("stopout-demo")) -> None:
    """Run the main job on a simulated school.

    Parameters
    ----------
    out
        The folder for the results and the simulated log.
    """
    from stopout.commands.demo import demo

    with progress_bar() as progress:
        run = demo(out=out, progress=progress)
    print_run(run, out)
