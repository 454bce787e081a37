"""The events of learners alone, for the commands that look at a whole log and not at one day of it."""

from datetime import date

import duckdb
import numpy as np

from stopout.roster import Roster


def set_staff_apart(db: duckdb.DuckDBPyConnection, roster: Roster | None) -> None:
    """From the views `events` and `staff_signs`, make the table `staff` and the view `learner_events`."""
    db.execute("create table staff as from staff_signs where course_id is not null")
    if roster is not None and roster.staff.any():
        people = db.execute("""
            select course_id, learner_id, arg_min(name, time) as name
            from events anti join staff using (course_id, learner_id) group by all
        """).fetchnumpy()
        courses, ids = people["course_id"], people["learner_id"]
        listed = roster.join(courses, ids, np.ma.filled(people["name"], ""), date.max).staff
        db.execute(
            "insert into staff select unnest(?::varchar[]), unnest(?::varchar[]), null, 'role on the roster'",
            [courses[listed].tolist(), ids[listed].tolist()],
        )
    db.execute("create view learner_events as from events anti join staff using (course_id, learner_id)")
