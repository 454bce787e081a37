"""How records lie in a file, and the SQL that gets named fields out of them as text."""

import glob
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from stopout.engine.sql import literal
from stopout.sources.files import limits

NULLS = ("", "NULL", "\\N", "NA", "NaN", "#N/A")
FOLD = "\v"
"""Stands for a line break within a cell while DuckDB reads the file."""
PATH_STEP = "\x1f"
"""Joins the keys that lead to a nested JSON field, since keys themselves may hold dots."""
WHOLE_RECORD = PATH_STEP
"""Stands for a whole JSON record, for a reader that parses it itself."""


class Layout(Protocol):
    """How the records of a file are stored: as delimited text, JSON lines or typed columns."""

    def scan(self, paths: Sequence[str], wanted: Mapping[str, str | None], rejects: str | None) -> str:
        """A query for `file_index`, `broken`, and each wanted field under its alias (null where it is None).

        Lines that DuckDB cannot split go to the table `rejects`, if the layout has lines.
        """

    @property
    def line(self) -> str:
        """An expression over the scan's other columns that shows the record."""

    def time_type(self, name: str) -> str | None:
        """The SQL type of a field that is stored as a date or time, and so does not come as text."""
        return None


def file_list(paths: Sequence[str], partitioned: bool = False) -> str:
    """The first arguments of a DuckDB reader. If `partitioned`, folders named key=value give columns of text."""
    hive = "true, hive_types_autocast = false" if partitioned else "false"
    return f"{literal([glob.escape(path) for path in paths])}, hive_partitioning = {hive}"


def _read_csv(paths: Sequence[str], columns: Sequence[str], compression: str, rejects: str | None, dialect: str) -> str:
    kept = "ignore_errors = true"
    if rejects:
        kept = f"rejects_table = '{rejects}', rejects_scan = '{rejects}_scans', "
        kept += f"rejects_line_size_limit = {limits.LINE_BYTES}"
    return f"""read_csv(
        {file_list(paths)}, columns = {{{", ".join(f"{name}: 'varchar'" for name in columns)}}}, {dialect},
        auto_detect = false, header = false, compression = '{compression}',
        max_line_size = {limits.LINE_BYTES}, {kept})"""


def _aliased(cells: Mapping[str, str], wanted: Mapping[str, str | None]) -> str:
    return "".join(f", {cells.get(name or '', 'null::varchar')} as {alias}" for alias, name in wanted.items())


def _unescaped(cell: str) -> str:
    """Databases put a backslash before each backslash in a tab-separated cell, and ClickHouse before an apostrophe."""
    bare = rf"regexp_replace({cell}, '\\([\\''])', '\1', 'g')"
    return rf"""case when not contains({cell}, '\') then {cell}
        when prefix({cell}, '{{') and json_valid({bare}) then {bare} else replace({cell}, '\''', '''') end"""


@dataclass(frozen=True)
class Delimited(Layout):
    """CSV and its like, with `skip` lines above the first row."""

    names: tuple[str, ...]
    delimiter: str
    skip: int
    compression: str
    padded: bool = False
    """Whether a space follows each separator."""
    escape: str = '"'
    """What stands before a quote within a cell. Empty if cells are never quoted."""
    strict: bool = False
    """Only DuckDB's strict mode rejects a row with too many cells."""
    folded: bool = False
    """Whether cells may hold `FOLD`."""

    def scan(self, paths: Sequence[str], wanted: Mapping[str, str | None], rejects: str | None) -> str:
        cells = {name: f"c{position}" for position, name in enumerate(self.names)}
        quote = '"' if self.escape else ""
        dialect = f"""delim = {literal(self.delimiter)}, quote = '{quote}', escape = '{self.escape}',
            skip = {self.skip}, strict_mode = {self.strict}"""
        source = _read_csv(
            paths, [*cells.values()], self.compression, rejects, f"{dialect}, nullstr = {literal(NULLS)}"
        )
        # Files that were joined end to end repeat their header.
        is_header = " and ".join(f"{cells[name]} is not distinct from {literal(name)}" for name in self.names[-2:])
        if self.folded:
            cells = {name: f"replace({cell}, {literal(FOLD)}, chr(10))" for name, cell in cells.items()}
        if self.padded:
            cells = {name: f"nullif(trim({cell}), '')" for name, cell in cells.items()}
        if self.delimiter == "\t":
            cells = {name: _unescaped(cell) for name, cell in cells.items()}
        return f"""
            select *, file_index, false as broken {_aliased(cells, wanted)} from {source}
            where case when {is_header} then false else true end"""

    @property
    def line(self) -> str:
        cells = ", ".join(f"coalesce(c{position}, '')" for position in range(len(self.names)))
        return f"concat_ws({literal(self.delimiter)}, {cells})"


@dataclass(frozen=True)
class JsonLines(Layout):
    """One object a line, from the line's first brace. A field that is itself an object comes as JSON."""

    compression: str
    line = "line"

    def scan(self, paths: Sequence[str], wanted: Mapping[str, str | None], rejects: str | None) -> str:
        names = list(dict.fromkeys(name for name in wanted.values() if name and name != WHOLE_RECORD))
        cells = {name: f"record[{position}]" for position, name in enumerate(names, 1)} | {WHOLE_RECORD: "body"}
        pointers = ["/" + name.replace("~", "~0").replace("/", "~1").replace(PATH_STEP, "/") for name in names]
        source = _read_csv(
            paths, ["line"], self.compression, rejects, "delim = '\x01', quote = '', escape = '', strict_mode = false"
        )
        # One failure makes `try` repeat a whole block row by row, so lines that are plainly cut do not reach it.
        whole = "case when suffix(body, '}') then body when suffix(rtrim(body), '}') then body end"
        record = f"try(json_extract_string({whole}, {literal(pointers)}))" if names else whole
        return f"""
            with lines as (
                select line, file_index, if(prefix(line, '{{'), line, line[instr(line, '{{'):]) as body
                from {source} where not prefix(line, '#')
            ), records as (select *, {record} as record from lines)
            select line, file_index, record is null as broken {_aliased(cells, wanted)} from records"""


@dataclass(frozen=True)
class Typed:
    """Parquet files, whose columns have types."""

    names: tuple[str, ...]
    types: tuple[str, ...]
    places: tuple[str, ...]
    """The expression for each name: a column, from c0 on, or a field of a column that is a struct."""
    width: int
    partitioned: bool = False

    def scan(self, paths: Sequence[str], wanted: Mapping[str, str | None], rejects: str | None) -> str:
        cells = {name: self._cell(position) for position, name in enumerate(self.names)}
        columns = ", ".join(f"c{position}" for position in range(self.width))
        source = f"read_parquet({file_list(paths, self.partitioned)})"
        return f"select *, file_index, false as broken {_aliased(cells, wanted)} from {source} as stored({columns})"

    def _cell(self, position: int) -> str:
        column = self.places[position]
        if self.time_type(self.names[position]):
            return column
        if self.types[position].startswith(("DOUBLE", "FLOAT", "DECIMAL")):
            # A column of ids with a blank in it has become floating point.
            whole = f"try_cast({column} as bigint)"
            return f"case when {whole} = {column} then {whole}::varchar else nullif({column}::varchar, 'nan') end"
        return f"{column}::varchar"

    @property
    def line(self) -> str:
        return f"concat_ws(', ', {', '.join(self.places)})"

    def time_type(self, name: str) -> str | None:
        stored = self.types[self.names.index(name)]
        return stored if stored.startswith(("TIMESTAMP", "DATE")) else None
