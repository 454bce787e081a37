"""Rosters and work that a platform gave. Unlike an added table, each is the whole truth about its courses."""

from dataclasses import replace
from datetime import date

import numpy as np

from stopout.people.roster import Roster
from stopout.people.work_table import WorkTable
from stopout.store.kept_log import ROSTER, WORK, Kept
from stopout.store.superseding import restated, some_people, some_work, stacked_rosters


def with_pulled(held: list[Kept], tables: list[Kept], aliases: dict[str, str], last_pull: date) -> list[Kept]:
    """The sources with a piece's roster and work in place of what was pulled for those courses before.

    Someone whom the platform no longer lists is taken to have left just after the last pull.
    """
    fresh = {source.kind: source.content["table"] for source in tables}
    roster, work = fresh.get(ROSTER), fresh.get(WORK)
    covered = {ROSTER: set(roster.course_ids.tolist()) if roster else set()}
    covered[WORK] = covered[ROSTER] | set(work.courses if work else ())
    result, left = [], []
    for source in held:
        table = source.content["table"] if source.content.get("pulled") else None
        courses = () if table is None else table.course_ids.tolist() if source.kind == ROSTER else table.courses
        if table is None or covered[source.kind].isdisjoint(courses):
            result.append(source)
            continue
        again = np.array([course in covered[source.kind] for course in courses])
        if source.kind == ROSTER:
            before = some_people(table, again)
            gone = some_people(before, restated(before, fresh[ROSTER]) < 0)
            left.append(replace(gone, withdrawn=np.fmin(gone.withdrawn, np.datetime64(last_pull))))
            rest: Roster | WorkTable = some_people(table, ~again)
        else:
            rest = some_work(table, ~again[table.rows["course"]])
        if not again.all():
            result.append(Kept(source.kind, source.content | {"table": rest}))
    if roster:
        fresh[ROSTER] = stacked_rosters([roster, *left])
    known = {alias: to for source in held for alias, to in source.content.get("names", {}).items()}
    names = {alias: to for alias, to in (known | aliases).items() if to in covered[ROSTER]}
    return result + [Kept(kind, {"table": table, "pulled": True, "names": names}) for kind, table in fresh.items()]
