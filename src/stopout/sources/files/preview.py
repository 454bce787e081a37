"""The fields and first records of a table, by which a platform's reader recognises it."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from stopout.sources.files.finding import File
from stopout.sources.files.layouts import PATH_STEP, Layout

SAMPLE_ROWS = 200
"""Enough to show how a table spells its ids and times."""


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A name without case, accents, spaces or punctuation.

    >>> plain(" Nombre_Completo "), plain("Descripción")
    ('nombrecompleto', 'descripcion')
    """
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", name).casefold())


@dataclass(frozen=True, eq=False)
class Preview:
    """One way to read a file, with the fields and first records that it gives."""

    file: File
    layout: Layout
    fields: tuple[str, ...]
    sample: Sequence[Mapping[str, Any]]
    headed: bool = True
    """False where the first row is data and the fields are only numbered."""

    @cached_property
    def _by_plain_name(self) -> dict[str, str]:
        return {plain(name): name for name in reversed(self.fields)}

    def field(self, *names: str) -> str | None:
        """The field that goes by the first of `names` that any does, however it is spelled."""
        return next((self._by_plain_name[key] for key in map(plain, names) if key in self._by_plain_name), None)

    def has(self, *names: str) -> bool:
        """Whether it has all these fields."""
        return all(map(self.field, names))

    def all_fields(self, names: Mapping[str, str]) -> dict[str, str | None] | None:
        """The field for each alias in `names`, if the table has them all."""
        return {alias: self.field(name) for alias, name in names.items()} if self.has(*names.values()) else None

    def values(self, field: str | None) -> list[str]:
        """What the first records hold in a field, blanks aside."""
        cells = (record.get(field) for record in self.sample) if field else ()
        return [text for cell in cells if cell is not None and (text := str(cell).strip())]

    @property
    def columns_shown(self) -> str:
        """The first fields, short enough for a message."""
        return ", ".join(name.replace(PATH_STEP, ".")[:40] for name in self.fields[:20])

    def scan(self, wanted: Mapping[str, str | None], rejects: str | None = None) -> str:
        """SQL for the whole file's `wanted` fields."""
        return self.layout.scan([str(self.file.path)], wanted, rejects)


def unique_names(header: Iterable[str]) -> tuple[str, ...]:
    """Names for columns that have none, or the same one.

    >>> unique_names(["", "a ", "a"])
    ('column 1', 'a', 'column 3')
    """
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = cell.strip()
        names[name if name and name not in names else f"column {position}"] = None
    return tuple(names)
