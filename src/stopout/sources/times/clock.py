"""SQL that reads a time as the local wall clock, and is null where it cannot."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from stopout.engine.sql import let, literal
from stopout.sources.times import spellings

POSSIBLE = "between timestamp '1990-01-01' and timestamp '2100-01-01'"
"""A time outside these years is a placeholder, such as 1970, or a slip."""
FAST_SPELLINGS = 4
"""How many of a file's spellings get a format of their own. Each costs a failed try for the rows of the next."""


@dataclass(frozen=True)
class Clock:
    """How one file's times are read: the zone, date order and year that their text leaves open."""

    timezone: str | None = None
    """The zone whose midnight starts a day. With none, a time that states its own offset keeps its day."""
    utc: bool = False
    """Whether a time that states no zone is in UTC, and not already local."""
    order: str | None = None
    newest: tuple[int, int, int] | None = None
    """The year, month and day of the newest row, for dates that have no year."""

    def local(self, utc_time: str) -> str:
        """SQL that moves a time from UTC to `timezone`."""
        if self.timezone is None:
            return utc_time
        return f"timezone({literal(self.timezone)}, make_timestamptz(epoch_us({utc_time})))"

    def stored(self, column: str, sql_type: str) -> str:
        """SQL for the local time of a column that Parquet or a frame stores as a date or time."""
        if "ZONE" in sql_type or (self.utc and sql_type != "DATE"):
            return self.local(f"make_timestamp(epoch_us({column}))")
        return f"try_cast({column} as timestamp)"

    def read(self, text: str, sample: Sequence[str] = ()) -> str:
        """SQL for the local time that `text` spells. The spellings in `sample` are tried first, only for speed."""
        matches = filter(None, map(spellings.parts, sample))
        seen = Counter(
            (spellings.exact_format(match, self.order), spellings.month_place(match), match[9], match[10])
            for match in matches
        )
        # %Y would take a year of two digits as it stands, so it comes last.
        common = sorted(
            (each for each, _ in seen.most_common(FAST_SPELLINGS)), key=lambda each: "%Y" in (each[0] or "")
        )
        attempts = [self._exactly(text, format, month, zone, name) for format, month, zone, name in common if format]
        if any(zone for _, _, zone, _ in common):
            attempts.append(self._zoned_iso(text))
        general = [self._by_pattern(text), self._as_number(text)]
        return f"coalesce({', '.join(attempts + (general if seen else general[::-1]))})"

    def iso(self, text: str) -> str:
        """`read` for formats that prescribe ISO 8601, which need no sample."""
        return f"coalesce({self._zoned_iso(text)}, {self._by_pattern(text)}, {self._as_number(text)})"

    def _zoned_iso(self, text: str) -> str:
        moved = (
            f"try_cast({text} as timestamptz)::timestamp" if self.timezone else f"try_cast({text}[:-7] as timestamp)"
        )
        return self.local(f"""case
            when {text} < '1990-' or {text} > '2100-' or not contains({text}, 'T') then null
            when suffix({text}, 'Z') or suffix({text}, '+00:00') then try_cast({text} as timestamp)
            when {text}[-6] in ('+', '-') and {text}[-3] = ':' then {moved} end""")

    def _exactly(self, text: str, format: str, month: int | None, zone: str | None, abbreviation: str | None) -> str:
        time = f"try_strptime({spellings.with_english_month(text, month) if month else text}, {literal(format)})"
        time = f"{time}::timestamp"
        if "%Y" in format[1:]:  # it takes a year of two digits as it stands, so such a time is left to the pattern
            time = f"nullif(greatest({time}, timestamp '0100-01-01'), timestamp '0100-01-01')"
        in_utc = self.utc and "%M" in format and not abbreviation
        return self._moved(time, literal(zone or "")) if zone or in_utc else time

    def _moved(self, time: str, zone: str) -> str:
        """A time in the zone that the text `zone` states, as in GMT+1 or -03:30, moved to `timezone`."""
        if self.timezone is None:
            return time
        hours, minutes = (rf"('0' || regexp_extract({zone}, '(\d\d??):?(\d\d)?$', {group}))::int" for group in (1, 2))
        return self.local(f"{time} - to_minutes(if(contains({zone}, '-'), -1, 1) * ({hours} * 60 + {minutes}))")

    def _as_number(self, text: str) -> str:
        """Unix time from seconds to nanoseconds, Excel's days, or 20240131: within `POSSIBLE`, no two overlap."""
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

    def _by_pattern(self, text: str) -> str:
        """Any spelling that `spellings.PATTERN` knows."""
        this_year = "null"
        if self.newest:
            year, month, day = self.newest
            this_year = f"make_date({year} - ((month(d), day(d)) > ({month}, {day}))::int, month(d), day(d))"
        date = f"case when p.third = '' then {this_year} when d {POSSIBLE} then d::date end"
        hour = "case when p.half = '' then ('0' || p.hour)::int else p.hour::int % 12 + if(p.half < 'p', 0, 12) end"
        seconds = "('0' || p.seconds || '.' || left(p.fraction, 6) || '0')::double"
        wall = f"try(({date}) + make_time({hour}, ('0' || p.minute)::int, {seconds}))"
        zoned = "p.hour <> '' and p.abbreviation = ''" if self.utc else "p.zone <> ''"
        time = let("w", wall, f"if({zoned}, {self._moved('w', 'p.zone')}, w)")
        return let("p", spellings.split(text), let("d", spellings.day(self.order), time))
