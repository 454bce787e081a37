"""The next step for each kind of learner, in our words or in those of the table that `next_steps` names."""

from collections.abc import Mapping
from typing import Any

from stopout import sources
from stopout.core.errors import StopoutError
from stopout.engine.workspace import open_workspace
from stopout.outreach.learner_kinds import LEARNER_KINDS
from stopout.sources.files.preview import plain
from stopout.sources.tables.companions import open_table, records

KIND, STEP = ("kind", "kind of learner"), ("next_step", "suggested next step", "step")


def read_next_steps(given: Any) -> dict[str, str]:
    """From a file, frame or mapping, or None. A kind that is left out keeps its step, and a blank one has none."""
    spellings = {plain(word): name for name, kind in LEARNER_KINDS.items() for word in (name, kind.label)}
    own: dict[str, str] = {}
    for word, cell in _rows(given):
        name, step = spellings.get(plain(word or "")), cell or ""
        if name is None:
            found = f"the unknown kind {word}" if word else "a step with no kind"
            raise StopoutError(f"`next_steps` has {found}. The kinds are {', '.join(LEARNER_KINDS)}.")
        if own.setdefault(name, step) != step:
            raise StopoutError(f"`next_steps` has two different steps for {name}: keep one.")
    return {name: own.get(name, kind.next_step) for name, kind in LEARNER_KINDS.items()}


def _rows(given: Any) -> list[tuple]:
    if given is None or isinstance(given, Mapping):
        return list((given or {}).items())
    with open_workspace() as workspace, sources.explaining_failures():
        needs = "the columns kind and next_step"
        table = open_table(given, lambda source: source.field(*KIND) and source.field(*STEP), needs, workspace)
        return records(table, (table.field(*KIND), table.field(*STEP)), workspace)
