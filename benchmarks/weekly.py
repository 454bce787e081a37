"""The weekly loop on OULAD, with contacts that cannot have done anything: python benchmarks/weekly.py ARCHIVE

Everyone who is put forward is recorded as contacted, years after the fact. So no list should repeat them within two
weeks, and `effect` should find nothing. The draws are random: a 95% interval misses zero in one run of twenty.
"""

import argparse
import sys
import time
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from timing import row, run

REST = timedelta(weeks=2)


def timed(*arguments: object) -> str:
    start = time.perf_counter()
    memory = run([sys.executable, "-m", "stopout", *arguments])
    return f"{time.perf_counter() - start:.1f} s, {memory:.1f} GiB"


def main(archive: Path, first: date, weeks: int, share: float, folder: Path) -> bool:
    home, file = ("--home", folder / "home"), folder / "contacts.csv"
    print("add:", timed("add", archive, *home))
    row("List", "Put forward", "Held back", "Just contacted", "Still waiting", "run", "contacts")
    row(*["---"] * 7)
    contacted, held_since, faults = {}, {}, 0
    for day in (first + timedelta(weeks=week) for week in range(weeks)):
        listing = timed("run", "--as-of", day, "--hold-back", share, "--out", folder / "list", *home)
        listed = pd.read_csv(folder / "list/at_risk.csv", dtype={"learner_id": str}, low_memory=False)
        listed = listed.set_index(["course_id", "learner_id"])
        chosen, held = listed.index[listed.flagged], listed.index[listed.held_back]
        waiting = {key for key, since in held_since.items() if day - since < REST}
        repeats = sum(day - contacted.get(key, date.min) < REST for key in chosen)
        early = len(waiting.intersection(chosen))
        faults += repeats + early + (not len(chosen))
        held_since |= {key: day for key in held if key not in waiting}
        contacted |= dict.fromkeys(chosen, day + timedelta(1))
        chosen.to_frame().assign(date=day + timedelta(1), by="benchmark", how="none").to_csv(file, index=False)
        row(day, len(chosen), len(held), repeats, early, listing, timed("contacts", "--add", file, *home))
    print("effect:", timed("effect", "--out", folder / "effect", *home))
    effect = pd.read_csv(folder / "effect/effect.csv", index_col="outcome")
    print(effect.to_string())
    return not faults and effect.difference_low["returned"] <= 0 <= effect.difference_high["returned"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path)
    parser.add_argument("--first", type=date.fromisoformat, default=date(2014, 10, 26), help="the first list's day")
    parser.add_argument("--weeks", type=int, default=8)
    parser.add_argument("--hold-back", type=float, default=0.3)
    parser.add_argument("--keep", type=Path, help="a new folder in which to keep the home and the results")
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        passed = main(given.archive, given.first, given.weeks, given.hold_back, given.keep or Path(scratch))
    sys.exit(0 if passed else "A list was empty or named someone too soon, or an effect was found.")
