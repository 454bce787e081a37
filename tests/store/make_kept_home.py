"""Make an archive of a tiny home and its inputs: PYTHONPATH=tests python tests/store/make_kept_home.py ARCHIVE

An archive stands for the homes that its release wrote, so it is never made again. A new format gets one of its own.
"""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from canvas_site import TOKEN, Canvas, Course, ago, utc
from loopback import serving

import stopout
from stopout.store.home import DATABASE, open_home
from stopout.store.models import Digest, MailSettings, School, Tutor

LAST_DAYS = {11: 21, 12: 21, 13: 20, 14: 12, 15: 9, 16: 18}
"""Each learner comes on every third day of January, counted back from this one."""
LOG = [
    "Time,User full name,Affected user,Event context,Component,Event name,Description,Origin,IP address",
    *(
        f'"{day} January 2024, 9:00 AM",Learner {who},-,Page: Cells,Page,Course module viewed,'
        f"The user with id '{who}' viewed the 'page' activity with course module id '7'.,web,192.0.2.1"
        for who, last in LAST_DAYS.items()
        for day in range(last, 0, -3)
    ),
]
INPUTS = {
    "BIO.csv": LOG,
    "roster.csv": [
        "course_id,learner_id,email,tutor",
        *(f"BIO,{who},{who}@example.org,Tutor One" for who in LAST_DAYS),
    ],
    "courses.csv": ["course_id,start,end", "BIO,2024-01-01,2024-03-31"],
    "work.csv": ["learner_id,item,due,submitted,score", ",Essay,2024-01-10,,", "11,Essay,,2024-01-09,68"],
    "contacts.csv": ["learner_id,date,by,how,note,result", "15,2024-01-15,Tutor One,phone,Was ill.,replied"],
}


def connect(home: Path) -> None:
    """Pull a course of the last two weeks, and set up digests."""
    course = Course(5)
    course.enrol(90, "Teacher")
    for user in (1, 2, 3):
        course.enrol(user, days=range(user, 14, 2))
    course.assign(1, "Report", ago(9, 23, 59))
    course.submit(1, 1, submitted_at=utc(ago(10)))
    with serving(Canvas(course)) as url:
        stopout.connect("canvas", url, token=TOKEN, home=home)
    with open_home(home):
        MailSettings.objects.create(
            url="smtp://mail.example.org", sender="lists@example.org", app_url="https://a.example"
        )
        Digest.objects.create(tutor=Tutor.objects.get(), week="2024-01-15", as_of="2024-01-14")


def make(archive: Path, folder: Path) -> None:
    home = folder / "home"
    for name, lines in INPUTS.items():
        (folder / name).write_text("\n".join(lines) + "\n")
    with open_home(home):
        School.objects.update(secret="the key of a test's home")
    stopout.add(
        folder / "BIO.csv", home=home, **{name: folder / f"{name}.csv" for name in ("roster", "courses", "work")}
    )
    stopout.forget(home=home, learner="16")
    stopout.run(home=home, as_of="2024-01-14", top=2, hold_back=0.5)
    stopout.contacts(home=home, add=folder / "contacts.csv")
    connect(home)
    with ZipFile(archive, "x", ZIP_DEFLATED) as packed, closing(sqlite3.connect(home / DATABASE)) as db:
        packed.writestr("home.sql", "\n".join(db.iterdump()))
        for path in [*folder.glob("*.csv"), *home.glob("events/*"), home / "credentials.json"]:
            packed.write(path, path.relative_to(folder))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        make(Path(sys.argv[1]), Path(scratch))
