"""JSON in all its containers. A document is rewritten as lines, so that there is one way to read records."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

import duckdb

from stopout.core.errors import StopoutError
from stopout.engine.sql import literal
from stopout.engine.workspace import Workspace
from stopout.sources.files import limits, text
from stopout.sources.files.finding import File, scratch_file
from stopout.sources.files.layouts import PATH_STEP, JsonLines, file_list
from stopout.sources.files.preview import SAMPLE_ROWS, Preview

DOUBLE_ARRAY = re.compile(r"\s*\[\s*\[\s*[\[{\]]")
LISTS_OF_RECORDS = ("statements", "data", "events", "records", "rows", "results", "items")
MOST_WRAPPER_KEYS = 5
"""An object around a list of records holds little else. One with more keys is itself a record."""
FIELD_DEPTH = 2
"""Deep enough for fields such as context.user_id. Readers parse deeper ones themselves."""

Pages = dict[str, bool]
"""For each file that is a page of an xAPI result, by its label, whether it is the last."""


def records(file: File, start: str, workspace: Workspace, pages: Pages) -> Preview | None:
    """A preview of the file that begins with `start`, if it is JSON."""
    sample = _parse_lines(file, start)
    opens = text.JSON_OPENING.match(start)
    # Of a document that is spread over lines, the first line is cut and no other starts at the margin.
    if opens and (opens[1][0] == "[" or not sample or _is_wrapper(sample[0])):
        file = File(_as_lines(file, start, workspace, pages), file.label)
        sample = _parse_lines(file, text.head(file.path, limits.LINE_BYTES)[0])
    if not sample:
        return None
    layout = JsonLines(text.compression(file.path))
    flat = [_flatten(record) for record in sample]
    return Preview(file, layout, tuple(dict.fromkeys(key for record in flat for key in record)), flat)


def _is_wrapper(record: dict) -> bool:
    holds_records = any(isinstance(record.get(key), list) for key in LISTS_OF_RECORDS)
    # Caliper's envelopes are opened by its reader, which lets a broken one be skipped.
    return holds_records and len(record) <= MOST_WRAPPER_KEYS and "sensor" not in record


def _parse_lines(file: File, start: str) -> list[dict]:
    parsed: list[dict] = []
    for line in start.replace("\r", "\n").split("\n"):
        if len(parsed) < SAMPLE_ROWS and "{" in line and not line.startswith((" ", "\t", '"', "#")):
            try:
                parsed.append(json.loads(line[line.index("{") :]))
                if line.count("{") + line.count("[") > limits.JSON_DEPTH and _depth(parsed[-1]) > limits.JSON_DEPTH:
                    raise _too_deep(file)
            except RecursionError:
                raise _too_deep(file) from None
            except ValueError:
                continue
    return parsed


def _depth(value: Any) -> int:
    inside = value.values() if isinstance(value, dict) else value
    return 1 + max(map(_depth, inside), default=0) if isinstance(value, dict | list) else 0


def _too_deep(file: File) -> StopoutError:
    return StopoutError(f"{file.label} nests JSON over {limits.JSON_DEPTH} levels deep, which no log does.")


def _flatten(record: dict, prefix: str = "", depth: int = 1) -> dict[str, Any]:
    flat = {}
    for key, value in record.items():
        flat[prefix + key] = value
        if isinstance(value, dict) and depth < FIELD_DEPTH:
            flat |= _flatten(value, prefix + key + PATH_STEP, depth + 1)
    return flat


def _as_lines(file: File, start: str, workspace: Workspace, pages: Pages) -> Path:
    if re.match(rf"(\s*\[){{{limits.JSON_DEPTH}}}", start):
        raise _too_deep(file)
    path, lines = file.path, scratch_file(workspace.scratch)
    if DOUBLE_ARRAY.match(start):
        path = _inner_array(path, workspace.scratch)
    compression = text.compression(path)
    is_array = start.lstrip().startswith("[")
    # DuckDB sets aside twice the largest object that it may meet.
    largest = limits.JSON_DOCUMENT_BYTES if compression == "gzip" else path.stat().st_size + 1
    largest = min(largest, 8 * limits.LINE_BYTES if is_array else limits.JSON_DOCUMENT_BYTES)
    documents = f"""read_json_objects(
        {file_list([str(path)])}, format = '{"array" if is_array else "unstructured"}',
        compression = '{compression}', maximum_object_size = {largest})"""
    keys = [key for key in LISTS_OF_RECORDS if re.search(rf'"{key}"\s*:\s*\[\s*[{{\]]', start)]
    listed = "if(json_type(json, '$.{0}') = 'ARRAY', json_extract(json, '$.{0}[*]'), null)"
    inside = listed.format(keys[0]) if keys else "null::json[]"
    try:
        workspace.db.execute(_ONE_RECORD_A_LINE.format(documents=documents, inside=inside, lines=literal(str(lines))))
        if "statements" in keys:
            last_pages = f"select count(*) from {documents} where coalesce(json ->> 'more', '') = ''"
            pages[file.label] = workspace.db.execute(last_pages).fetchall() != [(0,)]
    except duckdb.InvalidInputException as error:
        if "maximum_object_size" in str(error) and largest > limits.LINE_BYTES:
            problem = f"is cut short, or holds a JSON value of over {largest // 10**6} MB. Export it as JSON lines"
        else:
            problem = "is not valid JSON: it is damaged or cut short. Export it again"
        raise StopoutError(f"{file.label} {problem}.") from error
    return lines


# A row that is a bare array gets its positions as keys.
_ONE_RECORD_A_LINE = """
    copy (
        with documents as (select json, {inside} as inside from {documents}),
        records as (select unnest(coalesce(inside, [json])) as record from documents)
        select case when prefix(record, '[') then to_json(map_from_entries(
            list_transform(record::json[], lambda cell, position: ('column ' || position, cell))
        )) else json(record) end from records
    ) to {lines} (format csv, header false, quote '', escape '')
"""


def _inner_array(path: Path, scratch: Path) -> Path:
    """Moodle wraps its rows in two arrays. Without the outer one, DuckDB can stream them."""
    copy = scratch_file(scratch)
    with text.open_bytes(path) as reader, copy.open("wb+") as writer:
        writer.write(reader.read(text.HEAD_BYTES).partition(b"[")[2])
        shutil.copyfileobj(reader, writer)
        tail = writer.seek(max(0, writer.tell() - text.HEAD_BYTES))
        writer.truncate(tail + max(0, writer.read().rfind(b"]")))
    return copy
