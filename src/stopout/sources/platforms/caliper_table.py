"""Canvas's Caliper events after a data warehouse has flattened them into a table."""

from stopout.engine.sql import let, lookup
from stopout.people.ids import sql_canvas_id
from stopout.sources.export import Export, Options, Preview, Query, Wanted
from stopout.sources.files.preview import plain
from stopout.sources.platforms import caliper, table

NAME = "caliper-table"
_SPELLINGS = {plain(name): name for name in caliper.TYPES}


def match(preview: Preview, options: Options) -> Wanted | None:
    """A table's fields, if it has Caliper's event types and Canvas's asset types, and the user has no `kinds`."""
    asset = next((field for field in preview.fields if plain(field).endswith("assettype")), None)
    event_type = preview.field("type", "event type")
    if not asset or options.kinds is not None or _SPELLINGS.keys().isdisjoint(map(plain, preview.values(event_type))):
        return None
    wanted = table.match(preview, options)
    return wanted and {**wanted, "action": event_type, "item_type": None, "asset": asset}


def plan(export: Export) -> Query:
    """The query for any table, with Caliper's kinds and Canvas's ids."""

    def spelled(address: str) -> str:
        return let("short", caliper.short_id(address), sql_canvas_id("short"))

    event_type = lookup("regexp_replace(lower(action), '[^a-z]', '', 'g')", _SPELLINGS)
    kind = let("event_type", event_type, caliper.kind("event_type", "lower(trim(asset))"))
    return table.query(export, kind, spelled, utc=True)
