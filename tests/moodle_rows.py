"""Rows of Moodle's Logs report and of its log table."""

import csv
import io

ENGLISH = "Time,User full name,Affected user,Event context,Component,Event name,Description,Origin,IP address"
COURSE = "Course: Pottery"


def row(user, did, event="Course viewed", component="System", **cells):
    cells = {"time": "13/03/24, 08:05:11", "name": f"User {user}", "affected": "-", "context": COURSE} | cells
    origin = cells.pop("origin", "web")
    return [*cells.values(), component, event, f"The user with id '{user}' {did}.", origin, "192.0.2.1"]


def visit(user, course=9, **cells):
    return row(user, f"viewed the course with id '{course}'", **cells)


def report(rows, header=ENGLISH, keep=range(9)):
    stream = io.StringIO()
    csv.writer(stream).writerows(
        [line[at] for at in keep] for line in [*([header.split(",")] if header else []), *rows]
    )
    return stream.getvalue()


def dumped(name, user, course=9, level=2, related="NULL", real="NULL", origin="web", anonymous=0, **cells):
    cells = {"objectid": 1, "context": 70, "other": "N;"} | cells
    start = [1, name, "", "", "", "", cells["objectid"], "r", level, 1, cells["context"], 31, user, course, related]
    return ",".join(map(str, [*start, anonymous, cells["other"], 1710317111, origin, "192.0.2.1", real]))
