from pathlib import Path


def forget(
    *, home: Path | None = None, learner: str | None = None, course: str | None = None, before: str | None = None
) -> None:
    """Erase a learner, a course, or all before a date from the home, for good.

    Parameters
    ----------
    home
        The folder that keeps the school's data (default: STOPOUT_HOME, or else your data folder).
    learner
        Their id, address or name.
    course
        A course's id. With --learner, they are erased from that course only.
    before
        The first day to keep, as 2024-09-01.
    """
    from stopout.commands.forget import forget

    erased = forget(home=home, learner=learner, course=course, before=before)
    print(f"{erased.headline()}. Exports, backups and results outside the home are yours to delete.")
