"""What a model learns from: a sample of learners on past days whose label is known."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from zlib import crc32

import numpy as np

from stopout.activity.snapshot import Snapshot
from stopout.activity.snapshots import Snapshots
from stopout.core.schedule import Schedule
from stopout.core.tables import Schema, Table, conform, stack, take
from stopout.engine.shards import in_threads
from stopout.feature_groups.group import FeatureGroup
from stopout.feature_groups.learner_days import LearnerDays, learner_blocks
from stopout.feature_groups.matrix import GROUPS, Matrix, feature_matrix
from stopout.targets.target import ABSENCE, Target

MOST_EXAMPLES = 30_000
"""More did not raise accuracy on any real log."""
SPARE_SHARE = 1.05
"""A little more than enough examples are drawn, so that chance leaves no shortfall."""
VISITS_PER_BLOCK = 1 << 17
"""Draws are made for so many at a time, which keeps their arrays small."""
KEYS: Schema = {"course_id": object, "learner_id": object, "course": int, "day": int, "label": bool, "draw": float}
"""`course` is a checksum of the course's id. `draw` is a number that looks random, from 0 to 1 for a chance of 1."""


@dataclass(frozen=True)
class Examples:
    """The examples that were known on one day, in the order of their draw."""

    features: Matrix
    keys: Table
    """The columns of `KEYS`."""
    target: Target
    as_of: int
    schedules: Mapping[str, Schedule]

    def __getitem__(self, key: str) -> np.ndarray:
        return self.keys[key]

    def __len__(self) -> int:
        return len(self["day"])

    def rows(self, which: np.ndarray) -> "Examples":
        """The examples at those positions."""
        return replace(self, features=self.features.rows(which), keys=take(self.keys, which))

    @property
    def weight(self) -> float:
        """What an example is worth, given that a learner's days in a row share a label."""
        return 1 / (1 + (self.target.days_sharing_a_label - 1) * min(self["draw"].max(), 1))


def gather_examples(
    snapshots: Snapshots,
    target: Target = ABSENCE,
    groups: Sequence[FeatureGroup] = GROUPS,
    most: int = MOST_EXAMPLES,
) -> Examples:
    """The `most` examples with the lowest draws. However courses are split into shards, the same ones win."""
    awake, resting = (sum(shards.gather(_count_active, target)) for shards in (snapshots.awake, snapshots.resting))
    limit = _limit(most, awake + resting)
    drawn = snapshots.awake.gather(_draw, target, groups, limit, most, snapshots.awake.threads_each)
    # Resting shards remember what they drew, so they are asked for more than enough, by a limit that seldom changes.
    drawn += snapshots.resting.gather(_draw, target, groups, 2 ** np.ceil(np.log2(_limit(most, resting))), most, 1)
    matrices, tables = zip(*(block for shard in drawn for block in shard), strict=True)
    features, keys = replace(matrices[0], values=np.hstack([each.values for each in matrices])), stack(tables)
    # Equal draws are told apart by content, never by the order in which the shards came.
    order = np.lexsort((keys["course"], features["class_active_days"], features["actions_ever"], keys["draw"]))
    winners = order[keys["draw"][order] <= limit][:most]
    return Examples(features, keys, target, snapshots.as_of, snapshots.schedules).rows(winners)


def _limit(most: int, candidates: int) -> float:
    """The draw below which there are enough examples."""
    return SPARE_SHARE * most / candidates if candidates > most else np.inf


def checksums(courses: Iterable[str]) -> np.ndarray:
    """A number for each course that is the same in every shard and every run."""
    return np.array([crc32(name.encode()) for name in courses], np.int64)


def usable_slots(snapshot: Snapshot, target: Target) -> np.ndarray:
    """For each slot, whether it gives examples. An unsettled day's features would draw on later days."""
    return target.known(snapshot) & ~snapshot.breaks.unsettled


def _count_active(snapshot: Snapshot, target: Target) -> int:
    return int(snapshot.timeline.active[usable_slots(snapshot, target)].sum())


def _draw(
    snapshot: Snapshot, target: Target, groups: Sequence[FeatureGroup], limit: float, most: int, threads: int
) -> list[tuple[Matrix, Table]]:
    """One shard's examples, in blocks. Only those that can win are described, since features are the costly part."""
    activity, drawn = snapshot.activity, _candidates(snapshot, target, limit)
    if target.eligible:
        drawn = take(drawn, target.eligible(LearnerDays(snapshot, drawn["learner"], drawn["day"])))
    if len(drawn["draw"]) > most:
        drawn = take(drawn, drawn["draw"] <= np.partition(drawn["draw"], most)[most])
    drawn = take(drawn, np.argsort(drawn["learner"], kind="stable"))
    course = checksums(activity.courses)

    def described(block: slice) -> tuple[Matrix, Table]:
        rows = LearnerDays(snapshot, drawn["learner"][block], drawn["day"][block])
        keys = {"course_id": rows.course_ids, "learner_id": rows.learner_ids, "course": course[rows.course]}
        keys |= {"day": rows.day, "label": target.label(rows), "draw": drawn["draw"][block]}
        return feature_matrix(rows, groups), conform(keys, KEYS)

    return in_threads(described, learner_blocks(drawn["learner"]), threads)


def _candidates(snapshot: Snapshot, target: Target, limit: float) -> Table:
    """The `learner`, `day` and `draw` of each eligible example whose draw is within `limit`.

    An example is a visit and a number of days after it, before the learner's next visit.
    """
    activity, timeline, usable = snapshot.activity, snapshot.timeline, usable_slots(snapshot, target)
    visits, course = activity.visits, activity.learners.course
    place = np.arange(len(course)) - np.searchsorted(course, course)
    found = [{"learner": visits.learner[:0], "day": visits.day[:0], "draw": np.zeros(0)}]
    for start in range(0, len(visits.day) if usable.any() else 0, VISITS_PER_BLOCK):
        block = slice(start, start + VISITS_PER_BLOCK)
        learner, day = visits.learner[block], visits.day[block]
        # A seed is a hash of what no sharding changes: the learner's place in the course, the day and its actions.
        seeds = _hashed((place[learner] << 40) + (day.astype(np.int64) << 20) + visits.actions[block])
        days_as_latest = np.minimum(timeline.gap[block], timeline.last_day[course[learner]] - day + 1)
        latest = np.arange(len(seeds))
        for days, chance in sorted(target.days_absent.items()):
            latest = latest[days_as_latest[latest] > days]
            if not len(latest):
                break
            draw = _hashed(seeds[latest] + np.uint64(days)) / (2.0**64 * chance)
            visit, draw = latest[draw <= limit], draw[draw <= limit]
            found.append({"learner": learner[visit], "day": day[visit] + days, "draw": draw})
    drawn = stack(found)
    return take(drawn, usable[timeline.slot(course[drawn["learner"]], drawn["day"])])


def _hashed(numbers: np.ndarray) -> np.ndarray:
    """64 bits that look random, from each whole number."""
    mixed = (numbers.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed ^= mixed >> np.uint64(31)
    mixed *= np.uint64(0xD6E8FEB86659FD93)
    return mixed ^ (mixed >> np.uint64(32))
