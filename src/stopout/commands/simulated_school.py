"""The demo's school: a simulated log with the people, dates, work and results that go with it."""

from datetime import date, timedelta
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stopout.commands import simulation
from stopout.core.days import WEEK
from stopout.core.tables import Table, stack, take
from stopout.engine.csv_tables import write_csv

NOTICE = "This school is simulated. Its figures show how stopout works, not how accurate it is."
TERM_WEEKS, WEEKS_SO_FAR, WEEKS_BETWEEN_STARTS = 12, 9, 16
EARLIER_RUNS = {"Biology, last term (simulated)": 70, "Statistics, last term (simulated)": 110}
WORK_DUE = {"Quiz 1": 11, "Assignment 1": 25, "Quiz 2": 39, "Assignment 2": 53, "Quiz 3": 67, "Final project": 81}
"""In days from the start: every other Friday."""
DAYS_TO_MARK, PASS_MARK = 6, 40
GIVEN_NAMES = (
    "Aisha Amara Ana Arjun Ben Carlos Chen Chloe Daniel Elena Emeka Emma Farah Grace Hana Hugo Ibrahim Ines Jack Jonas "
    "Kofi Layla Leo Lucia Maya Mei Nadia Noah Olga Omar Priya Rafael Ravi Sara Sofia Tariq Theo Tomas Yuki Zara"
)
FAMILY_NAMES = (
    "Adeyemi Ali Andersen Baker Bianchi Campbell Costa Dubois Evans Fischer Garcia Haddad Hughes Ivanov Kim Kowalski "
    "Larsen Lopez Mensah Murphy Nguyen Novak Okafor Patel Reyes Rossi Sato Silva Singh Walker Wang Yilmaz"
)
TUTORS = 5


class SchoolFiles(NamedTuple):
    """The simulated school's exports."""

    log: Path
    roster: Path
    courses: Path
    work: Path


def last_sunday() -> date:
    """The last day of the latest whole week, which is the simulated school's last."""
    today = date.today()
    return today - timedelta(today.isoweekday())


def write_school(folder: Path, last_day: date) -> SchoolFiles:
    """Write the exports of three courses that are nine weeks old on the Sunday `last_day`, and of two finished runs."""
    random, today = np.random.default_rng(0), np.datetime64(last_day)
    sizes = simulation.COURSES | EARLIER_RUNS
    events = simulation.simulate(sizes, TERM_WEEKS)
    everyone = [" ".join(name) for name in product(GIVEN_NAMES.split(), FAMILY_NAMES.split())]
    names = iter(random.permutation(everyone).tolist())
    tutors = np.array([next(names) for _ in range(TUTORS)], object)
    logs, rosters, terms, works = [], [], [], []
    for course in sizes:
        finished = course in EARLIER_RUNS
        start = today + 1 - (WEEKS_SO_FAR + WEEKS_BETWEEN_STARTS * finished) * WEEK
        log = take(events, events["course_id"] == course)
        log["time"] += start - np.datetime64(simulation.FIRST_DAY)
        ids, learner = np.unique(log["learner_id"], return_inverse=True)
        came = np.zeros((len(ids), TERM_WEEKS * WEEK), bool)
        came[learner, (log["time"].astype("M8[D]") - start).astype(int).clip(max=came.shape[1] - 1)] = True
        day, score = _work(came, random)
        people = [next(names) for _ in ids]
        roster = {
            "learner_id": ids,
            "name": np.array(people, object),
            "email": np.array([name.lower().replace(" ", ".") + "@example.org" for name in people], object),
            "tutor": tutors[np.arange(len(ids)) % TUTORS],
            "outcome": _outcomes(came, score) if finished else np.full(len(ids), "", object),
        }
        logs.append(take(log, log["time"] < today + 1))
        rosters.append(_of_course(course, roster))
        terms.append(_of_course(course, {"start": np.array([start]), "end": np.array([start + came.shape[1] - 1])}))
        works.append(_of_course(course, _work_table(ids, start, day, score, today)))
    files = SchoolFiles(*(folder / f"simulated_{name}.csv" for name in SchoolFiles._fields))
    for file, tables in zip(files, (logs, rosters, terms, works), strict=True):
        write_csv(file, stack(tables))
    return files


def _work(came: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """For each learner and item, the day of handing in and the score, which is NaN for missed work.

    Work is handed in on the last visit of the week before it is due, and those who come more often score better.
    """
    due = np.array(list(WORK_DUE.values()))
    week_before = came[:, due[:, None] - np.arange(WEEK)]
    visits = week_before.sum(2)
    score = random.normal(52, 9, (len(came), 1)) + 4 * visits + random.normal(0, 7, visits.shape)
    handed_in = random.random(visits.shape) > 0.25**visits
    return due - week_before.argmax(2), np.where(handed_in, score.clip(0, 100).round(), np.nan)


def _outcomes(came: np.ndarray, score: np.ndarray) -> np.ndarray:
    not_passed = np.where(came[:, -4 * WEEK :].any(1), "failed", "withdrawn")
    return np.where(np.nan_to_num(score).mean(1) >= PASS_MARK, "passed", not_passed).astype(object)


def _work_table(
    ids: np.ndarray, start: np.datetime64, day: np.ndarray, score: np.ndarray, today: np.datetime64
) -> Table:
    """A row for each item, and one for each submission that had been made by `today`."""
    items, due = np.array(list(WORK_DUE), object), start + np.array(list(WORK_DUE.values()))
    learner, item = np.nonzero(~np.isnan(score) & (start + day <= today))
    marked, blank = due[item] + DAYS_TO_MARK, np.full(len(items), np.datetime64("NaT", "D"))
    return {
        "learner_id": np.append(np.full(len(items), "", object), ids[learner]),
        "item": np.append(items, items[item]),
        "due": np.append(due, due[item]),
        "submitted": np.append(blank, start + day[learner, item]),
        "score": np.append(np.full(len(items), np.nan), np.where(marked <= today, score[learner, item], np.nan)),
        "marked": np.append(blank, np.where(marked <= today, marked, blank[0])),
    }


def _of_course(course: str, table: Table) -> Table:
    return {"course_id": np.full(len(next(iter(table.values()))), course, object)} | table
