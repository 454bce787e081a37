"""The track record: how the last weeks' lists turned out, beside the days-absent rule and picking at random."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from stopout.core.days import WEEK
from stopout.core.tables import Table, take
from stopout.evaluation.auc import mean_auc
from stopout.evaluation.intervals import Scopes, comparison_table
from stopout.evaluation.rule import days_unseen, put_forward_by_rule
from stopout.evaluation.verdict import WEEKS_ABSENCE, judge

FEWEST_NAMES_FOR_A_SHARE = 10
"""With fewer put forward, one learner moves a share by over ten points."""


@dataclass(frozen=True)
class Record:
    """The outcome of each earlier list, and what they add up to."""

    lists: Table
    """A row for each `course` and `as_of`: how many were `eligible`, `absent` in the next week, and `flagged`, and
    how many absentees the list had `caught`, beside `caught_by_rule`."""
    results: dict[int | str, dict]
    """For "all" and for each course with a known outcome: the verdict, the totals, and the `hit_rates` if reliable."""


def track_record(earlier: Table, as_of: date) -> Record:
    """The record of a run's earlier lists, each against the week after it, where that is known."""
    rows = take(earlier, np.flatnonzero(~np.isnan(earlier["absent"])))
    absent, flagged, course = rows["absent"], rows["flagged"], rows["course"]
    _, first, in_list = np.unique((course << 32) + rows["weeks_ago"], return_index=True, return_inverse=True)
    marks = {
        "eligible": np.ones(len(absent)),
        "absent": absent,
        "flagged": flagged,
        "caught": absent * flagged,
        "caught_by_rule": absent * put_forward_by_rule(in_list, rows, flagged),
    }
    lists: Table = {"course": course[first], "as_of": np.datetime64(as_of) - rows["weeks_ago"][first] * WEEK}
    lists |= {name: np.bincount(in_list, mark) for name, mark in marks.items()}
    if not len(absent):
        return Record(lists, {})
    ours, rule = (mean_auc(in_list, scores, absent) for scores in (rows["score"], days_unseen(rows)))
    overall, by_course = (comparison_table(ours, rule, Scopes.of(scope, rows["row"])) for scope in (course * 0, course))
    results: dict[int | str, dict] = {"all": _result(lists, overall, 0)}
    for number in np.unique(lists["course"]).tolist():
        results[number] = _result(take(lists, lists["course"] == number), by_course, number)
    return Record(lists, results)


def _result(lists: Table, comparison: Table, scope: int) -> dict:
    flagged, caught = lists["flagged"].sum(), lists["caught"].sum()
    auc = {name: figures[scope] for name, figures in comparison.items()}
    verdict = judge(auc, lists["absent"].sum(), WEEKS_ABSENCE)
    by_chance = (lists["flagged"] * lists["absent"] / lists["eligible"]).sum()
    hits = {"lists": caught, "rule": lists["caught_by_rule"].sum(), "chance": by_chance}
    reliable = verdict.evidence and flagged >= FEWEST_NAMES_FOR_A_SHARE
    hit_rates = {way: count / flagged for way, count in hits.items()} if reliable else None
    return verdict._asdict() | {"flagged": flagged, "caught": caught, "hit_rates": hit_rates}
