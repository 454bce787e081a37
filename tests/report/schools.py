"""Small simulated schools on disk, and a way to read back all that a report holds."""

import base64
import csv
import json
import re
import zlib

import numpy as np

from stopout.commands import simulation

AS_OF = simulation.last_day()


def write_rows(path, table):
    """Not through stopout's own writer, which would disarm the formulas that some tests need."""
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([list(table), *zip(*table.values(), strict=True)])
    return path


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_school(folder, courses, tutors=("Tutor A", "Tutor B"), spell=str):
    """A log and its roster, on which one more learner of each course never comes."""
    events = simulation.simulate(courses)
    pairs = sorted(set(zip(events["course_id"], events["learner_id"], strict=True)))
    pairs += [(course, f"sim-900{number}") for number, course in enumerate(courses)]
    events["learner_id"] = np.array([spell(each) for each in events["learner_id"]])
    roster = {
        "course_id": [course for course, _ in pairs],
        "learner_id": [spell(each) for _, each in pairs],
        "name": [spell(f"Zoë {each[4:]}") for _, each in pairs],
        "email": [f"mail{each[4:]}@example.org" for _, each in pairs],
        "tutor": [tutors[place % len(tutors)] for place in range(len(pairs))],
        "group": [f"Set {place % 3}" for place in range(len(pairs))],
        "phone": [f"tel-{each[4:]}" for _, each in pairs],
        "disability": ["confidential"] * len(pairs),
    }
    return write_rows(folder / "private-log.csv", events), write_rows(folder / "roster.csv", roster)


def all_text(path):
    """The page with its packed words unpacked."""
    page = path.read_text(encoding="utf-8")
    data = json.loads(re.search(r'id="data">(.*?)</script>', page)[1])
    columns = [column for table in data.pop("tables").values() for column in table.values()]
    words = [json.loads(zlib.decompress(base64.b64decode(each["words"]))) for each in columns if "words" in each]
    return page + json.dumps([data, words], ensure_ascii=False)


def painted(chart, colour):
    """How many pixels of a chart have the colour of a CSS variable."""
    count = """(canvas, name) => {
      const hex = getComputedStyle(canvas).getPropertyValue(`--${name}`).trim();
      const pixels = new DataView(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer);
      let found = 0;
      for (let at = 0; at < pixels.byteLength; at += 4) found += pixels.getUint32(at) === +`0x${hex.slice(1)}ff`;
      return found;
    }"""
    chart.locator(".u-over").wait_for()
    return chart.locator("canvas").evaluate(count, colour)
