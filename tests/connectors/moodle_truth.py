"""What a home must show once it has pulled course 2 of the real Moodle site, by either route."""

import csv
import re

import stopout

LAST_DAY = "2027-01-03"
COURSE = {"2", "Pottery & Glazes"}
SUSPENDED, UNENROLLED, NEVER_CAME, EXTENDED = "11", "12", "13", "6"
TITLES = {"First bowl", "Clay quiz", "Glaze tests"}


def listed(home, day):
    """The course's rows of the list for a day, by learner."""
    rows = stopout.run(home=home, as_of=day, top=30, pull=False).to_pandas().to_dict("records")
    ours = [row for row in rows if row["course_id"] in COURSE]
    assert len({row["learner_id"] for row in ours}) == len(ours)
    return {row["learner_id"]: row for row in ours}


def assert_matches_truth(home, data):
    """The home's list has the students of truth.csv and nobody else, each with their own story."""
    with (data / "moodle-site/truth.csv").open(encoding="utf-8", newline="") as file:
        students = {person["user_id"]: person for person in csv.DictReader(file) if person["is_student"] == "1"}
    rows = listed(home, LAST_DAY)
    assert rows.keys() == students.keys()
    assert [user for user, row in rows.items() if row["status"] == "not_started"] == [NEVER_CAME]
    assert {user for user, row in rows.items() if row["withdrawn"]} == {SUSPENDED, UNENROLLED}
    assert not rows[SUSPENDED]["flagged"] and not rows[UNENROLLED]["flagged"]
    for user, person in students.items():
        if user != NEVER_CAME:
            assert str(rows[user]["last_seen"])[:10] == person["last_active"], user
        if user != UNENROLLED:
            assert (rows[user]["name"], rows[user]["email"]) == (person["name"], person["email"])
            assert set(re.findall("[^; ][^;]*", _text(rows[user]["group"]))) == set(
                re.findall("[^; ][^;]*", person["groups"])
            )
            assert rows[user]["tutor"] == ("Noel Viewer" if "Morning" in person["groups"] else "Tess Editor")

    # "Glaze tests" was due on 18 December, and for one of the two Sam Taylors on the 25th. A zero is no submission.
    missed = {user: re.findall(r"not handed in (.*?), due", _text(row["reasons"])) for user, row in rows.items()}
    assert {title for titles in missed.values() for title in titles} <= TITLES
    assert "not handed in Glaze tests, due 16 days ago" in rows["14"]["reasons"]
    assert "not handed in Glaze tests, due 9 days ago" in rows[EXTENDED]["reasons"]
    assert not missed["5"], "the other Sam Taylor handed everything in"
    earlier = listed(home, "2026-12-22")
    assert "not handed in Glaze tests" in earlier["14"]["reasons"]
    assert "Glaze tests" not in _text(earlier[EXTENDED]["reasons"])


def _text(cell):
    return cell if isinstance(cell, str) else ""
