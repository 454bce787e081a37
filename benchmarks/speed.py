"""Time whole processes of stopout beside the baseline: python benchmarks/speed.py FOLDER [SUITE ...]

FOLDER keeps the generated logs, about 10 GB for all suites.
"""

import argparse
import compileall
import os
import shlex
import shutil
import sys
from functools import partial
from pathlib import Path

import duckdb
import generate
from generate import Shape
from timing import race, row, run

import stopout

STOPOUT = [Path(sys.executable).with_name("stopout")]
LARGE, EDX, CLASS, MILLION = Shape(1000, 4, 63), Shape(1000, 4, 21), Shape(30, 14), Shape(1000, 4, 11)
EARLIER_RUNS, DAYS_BETWEEN_RUNS = 10, 70


def predict(arguments: argparse.Namespace, log: Path, as_of: str, program: list = (*STOPOUT, "predict")) -> float:
    return run([*program, log, "--as-of", as_of, "--out", arguments.folder / "out"])


def large_logs(arguments: argparse.Namespace) -> tuple[Path, Path, str]:
    """A CSV file, an Open edX log, and their last day."""
    if arguments.logs:
        return Path(arguments.logs[0]), Path(arguments.logs[1]), arguments.logs[2]
    return generate.log(arguments.folder, LARGE), generate.log(arguments.folder, EDX, "openedx"), LARGE.as_of


def pipeline(arguments: argparse.Namespace) -> None:
    (csv, edx, as_of), log = large_logs(arguments), partial(generate.log, arguments.folder)
    row("predict", "stopout s", "GiB", "baseline s", "GiB", "baseline / stopout")
    for name, ours, theirs, day in (
        ("CSV", csv, csv, as_of),
        ("Open edX", edx, edx, as_of),
        ("one Moodle class", log(CLASS, "moodle-report"), log(CLASS), CLASS.as_of),
    ):
        jobs = partial(predict, arguments, ours, day), partial(predict, arguments, theirs, day, arguments.baseline)
        mine, other = race(*jobs, repeats=arguments.repeats)
        row(name, *mine, *other, other[0] / mine[0])


def weekly(arguments: argparse.Namespace) -> None:
    """`add` of the last day and `run`, on a home that has been given the rest and has made no list."""
    (_, edx, as_of), folder = large_logs(arguments), arguments.folder / "weekly"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    rest, day, history = folder / "rest.log", folder / "day.log", folder / "history.parquet"
    with edx.open() as lines, rest.open("w") as earlier, day.open("w") as last:
        for line in lines:
            (last if f'"time":"{as_of}' in line else earlier).write(line)
    stopout.convert(edx, folder / "plain.parquet")
    duckdb.sql(f"""
        select * exclude (run)
            replace (course_id || '-' || run as course_id, time - to_days(run::int * {DAYS_BETWEEN_RUNS}) as time)
        from '{folder / "plain.parquet"}', generate_series(1, {EARLIER_RUNS}) as runs(run)
    """).write_parquet(str(history))

    def week(copies: list[Path]) -> float:
        home = ("--home", copies.pop())
        return max(run([*STOPOUT, "add", day, *home]), run([*STOPOUT, "run", "--as-of", as_of, *home]))

    jobs = []
    for name, logs in {"alone": [rest], "with history": [history, rest]}.items():
        for log in logs:
            run([*STOPOUT, "add", log, "--home", folder / name])
        copies = [shutil.copytree(folder / name, folder / f"{name} {n}") for n in range(arguments.repeats)]
        jobs.append(partial(week, copies))
    os.sync()  # or the copies would be written out during the race
    alone, longer, rival = race(
        *jobs, partial(predict, arguments, edx, as_of, arguments.baseline), repeats=arguments.repeats
    )
    row("add and run", "stopout s", "GiB", "against s", "GiB", "ratio")
    row("against the baseline on the whole log", *alone, *rival, rival[0] / alone[0])
    row("with ten times as much finished history, against itself", *longer, *alone, longer[0] / alone[0])


def readers(arguments: argparse.Namespace) -> None:
    row("inspect, a million events", "s", "GiB", "against plain CSV")
    paths = {form: generate.log(arguments.folder, MILLION, form) for form in generate.FORMATS}
    times = race(*(partial(run, [*STOPOUT, "inspect", path]) for path in paths.values()), repeats=1)
    for form, (seconds, memory) in zip(paths, times, strict=True):
        row(form, seconds, memory, seconds / times[0][0])


def shapes(arguments: argparse.Namespace) -> None:
    log, out = partial(generate.log, arguments.folder), arguments.folder / "out"
    logs = {
        "one class": log(CLASS),
        "63 courses of 1,000": log(LARGE),
        "one course of 500,000": log(Shape(1000, 4, 500, one_course=True, keep_one_in=8)),
        "5,000 courses of 10": log(Shape(10, 6, 5000)),
        "five years": log(Shape(1500, 260)),
        "3,000 gzip files": generate.many_files(arguments.folder, Shape(1000, 4, 9), 3000),
    }
    commands = {
        "predict": out,
        "backtest": out,
        "inspect": None,
        "convert": out / "x.parquet",
        "features": out / "x.csv",
    }
    row("s (GiB)", *commands, "predict from Python")
    for name, path in logs.items():
        lines = ([*STOPOUT, verb, path, *(["--out", to] if to else [])] for verb, to in commands.items())
        *timed, (in_python, _) = race(
            *(partial(run, line) for line in lines), partial(stopout.predict, path), repeats=1
        )
        row(name, *(f"{seconds:.1f} ({memory:.1f})" for seconds, memory in timed), f"{in_python:.1f}")


SUITES = {suite.__name__: suite for suite in (pipeline, weekly, readers, shapes)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("suites", nargs="*", default=list(SUITES), help=", ".join(SUITES))
    parser.add_argument("--repeats", type=int, default=3)
    baseline = [sys.executable, Path(__file__).with_name("baseline.py")]
    parser.add_argument("--baseline", type=shlex.split, default=baseline, help="the command of your own")
    parser.add_argument("--logs", nargs=3, metavar=("CSV", "EDX", "AS_OF"), help="your own large logs")
    arguments = parser.parse_args()
    compileall.compile_dir(Path(stopout.__file__).parent, quiet=1)  # as pip has done for the baseline's libraries
    for suite in arguments.suites:
        SUITES[suite](arguments)
        print()


if __name__ == "__main__":
    main()
