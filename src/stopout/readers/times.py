"""SQL that reads a time as the local wall clock, and is null where it cannot."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from stopout.readers import spellings
from stopout.readers.sql import let, literal, lookup

POSSIBLE = "between timestamp '1990-01-01' and timestamp '2100-01-01'"
FAST_SPELLINGS = 4


@dataclass(frozen=True)
class Clock:
    """What the text of a time leaves unsaid."""

    timezone: str | None = None
    """Where days begin."""
    utc: bool = False
    """Whether a time that states no zone is in UTC, and not already local."""
    order: str | None = None
    newest: tuple[int, int, int] | None = None
    """The year, month and day of the newest row, for dates that have no year."""

    def local(self, utc_time: str) -> str:
        if self.timezone is None:
            return utc_time
        return f"timezone({literal(self.timezone)}, make_timestamptz(epoch_us({utc_time})))"

    def stored(self, column: str, sql_type: str) -> str:
        """A time that Parquet or a frame already holds as one."""
        if "ZONE" in sql_type or (self.utc and sql_type != "DATE"):
            return self.local(f"make_timestamp(epoch_us({column}))")
        return f"try_cast({column} as timestamp)"

    def read(self, text: str, sample: Sequence[str] = ()) -> str:
        """The spellings in `sample` are tried first, for speed alone: any other gives the same time, more slowly."""
        seen = Counter(spellings.spelling(match, self.order) for match in filter(None, map(spellings.parts, sample)))
        common = [spelling for spelling, _ in seen.most_common(FAST_SPELLINGS) if spelling]
        # %Y would take a year of two digits as it stands.
        attempts = [self._exactly(text, each) for each in sorted(common, key=lambda each: "%Y" in each.format)]
        if any(spelling.offset is not None for spelling in common):
            attempts.append(self._zoned_iso(text))
        general = [self._in_words(text), self._as_number(text)]
        return f"coalesce({', '.join(attempts + (general if seen else general[::-1]))})"

    def iso(self, text: str) -> str:
        """For formats that prescribe ISO 8601, whose files need no look beforehand."""
        return f"coalesce({self._zoned_iso(text)}, {self._in_words(text)}, {self._as_number(text)})"

    def _zoned_iso(self, text: str) -> str:
        return self.local(f"""case
            when {text} < '1990-' or {text} > '2100-' or not contains({text}, 'T') then null
            when suffix({text}, 'Z') or suffix({text}, '+00:00') then try_cast({text} as timestamp)
            when {text}[-6] in ('+', '-') and {text}[-3] = ':' then try_cast({text} as timestamptz)::timestamp end""")

    def _exactly(self, text: str, spelling: spellings.Spelling) -> str:
        time = f"try_strptime({text}, {literal(spelling.format)})::timestamp"
        if spelling.offset:
            return self.local(f"{time} - to_minutes({spelling.offset})")
        return self.local(time) if spelling.offset == 0 or (self.utc and "%M" in spelling.format) else time

    def _as_number(self, text: str) -> str:
        """Each unit has a range of its own within the possible years."""
        unix = " ".join(
            f"when n between 6e{8 + power} and 5e{9 + power} then "
            + self.local(f"make_timestamp((n * 1e{6 - power})::bigint)")
            for power in (0, 3, 6, 9)
        )
        return let(
            "n",
            f"try_cast(replace({text}, ',', '.') as double)",
            f"""case {unix}
                when n between 32874 and 73050 then timestamp '1899-12-30' + to_seconds(round(n * 86400))
                when n between 19900101 and 21000101 then try_strptime(n::bigint::varchar, '%Y%m%d')
                when n between 19900101e6 and 21000101e6 then try_strptime(n::bigint::varchar, '%Y%m%d%H%M%S') end""",
        )

    def _in_words(self, text: str) -> str:
        in_order = [f"p.{part}" for part in ("first", "second", "third")]
        by_option = "null"
        if self.order:
            by_option = f"[{', '.join(in_order[self.order.index(letter)] for letter in 'ymd')}]"
        year_month_day = f"""case
            when strlen(p.first) = 4 and p.first < 'a' then [p.first, p.second, p.third]
            when p.first >= 'a' then [p.third, p.first, p.second]
            when p.second >= 'a' then [p.third, p.second, p.first]
            else {by_option} end"""
        named_month = lookup("strip_accents(d[2])", spellings.MONTHS)
        month = f"case when d[2] < 'a' then try_cast(d[2] as int) else {named_month} end"
        year = "case strlen(d[1]) when 4 then d[1]::int when 2 then d[1]::int + if(d[1] < '69', 2000, 1900) end"
        if self.newest:
            last_year, last_month, last_day = self.newest
            wraps = f"(({month}) * 100 + d[3]::int > {last_month * 100 + last_day})::int"
            year = f"case when d[1] = '' then {last_year} - {wraps} else {year} end"
        hour = "case when p.half = '' then ('0' || p.hour)::int else p.hour::int % 12 + if(p.half < 'p', 0, 12) end"
        seconds = "('0' || p.seconds || '.' || left(p.fraction, 6) || '0')::double"
        wall = f"try(make_timestamp({year}, {month}, d[3]::int, {hour}, ('0' || p.minute)::int, {seconds}))"
        digits = r"rpad(regexp_replace(p.zone, '\D', '', 'g'), 4, '0')"
        east = f"if(contains(p.zone, '-'), -1, 1) * ({digits}[:2]::int * 60 + {digits}[3:]::int)"
        zoned = "p.hour <> ''" if self.utc else "p.zone <> ''"
        time = let("w", wall, f"case when {zoned} then {self.local(f'w - to_minutes({east})')} else w end")
        return let("p", split(text), let("d", year_month_day, time))


def split(text: str) -> str:
    """A struct of the parts of a time, each empty where it is absent."""
    ordinary = f"replace(replace(lower({text}), chr(160), ' '), chr(8239), ' ')"
    return f"regexp_extract({ordinary}, {literal(spellings.PATTERN)}, {literal(spellings.PARTS)})"
