"""A home for the simulated school, filled as a real one is: by adding exports, making lists and recording contacts."""

from datetime import timedelta
from pathlib import Path

import numpy as np

from stopout.commands.add import add
from stopout.commands.contacts import contacts
from stopout.commands.run import run
from stopout.commands.simulated_school import last_sunday, write_school
from stopout.core.errors import StopoutError
from stopout.core.tables import Table, take
from stopout.engine.csv_tables import write_csv
from stopout.engine.private_folders import private_folder

WEEKLY_LISTS, HOLD_BACK, SHARE_CONTACTED = 4, 0.25, 0.7
CONTACTS = [
    ("email", "Asked how the course is going.", "no_reply"),
    ("email", "Offered help with the missed work.", "replied"),
    ("phone", "Busy at work, and means to catch up at the weekend.", "will_continue"),
    ("phone", "Left a message.", "no_reply"),
    ("meeting", "Agreed on a plan for the next assignment.", "needs_support"),
]


def fill_demo_home(home: Path) -> None:
    """Fill a new or empty folder with the school and its weekly lists, of which the latest is this week's.

    The log is simulated first, so the contacts change nothing in it.
    """
    if home.exists() and any(home.iterdir()):
        raise StopoutError(f"{home} is not empty. The simulated school needs a folder of its own.")
    today, random = last_sunday(), np.random.default_rng(0)
    with private_folder() as folder:
        files = write_school(folder, today)
        add(files.log, roster=files.roster, courses=files.courses, work=files.work, home=home)
        for weeks_ago in reversed(range(WEEKLY_LISTS)):
            day = today - timedelta(weeks=weeks_ago)
            listed = run(home=home, as_of=day, hold_back=HOLD_BACK, seed=0).table
            if weeks_ago:  # this week's are left for whoever tries the demo
                write_csv(folder / "contacts.csv", _contacts(listed, np.datetime64(day), random))
                contacts(home=home, add=folder / "contacts.csv")


def _contacts(listed: Table, day: np.datetime64, random: np.random.Generator) -> Table:
    """Most of those put forward, each contacted by their tutor in the next few days."""
    chosen = take(listed, listed["flagged"] & (random.random(len(listed["flagged"])) < SHARE_CONTACTED))
    count = len(chosen["flagged"])
    how, note, result = random.choice(np.array(CONTACTS, object), count).T
    learners = {name: chosen[name] for name in ("course_id", "learner_id")}
    dates = day + random.integers(1, 4, count)
    return learners | {"date": dates, "by": chosen["tutor"], "how": how, "note": note, "result": result}
