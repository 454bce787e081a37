"""The shell of every page: one file, with its styles, scripts, data and chart library inside it."""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup

HERE = Path(__file__).parent
SHARED_ASSETS = (HERE / "styles/page.css", HERE / "scripts/charts.js")
# Users' text cannot forge this, since every "<" in it is escaped.
LIBRARY_PLACE = b"<!--chart library-->"

Figure = Mapping[str, Any]
"""Plotly's `data` and `layout`, as plain dicts that may hold NumPy arrays.

Every string shows as typed, with "\\n" for a line break, except under `hovertemplate` and `texttemplate`. Those two
take Plotly's markup, so users' text must reach them only through `%{text}` or `%{customdata}`.
"""


def write_page(
    path: Path, template: Path, /, *, assets: Sequence[Path] = (), data: Any = None, charts: bool = True, **context: Any
) -> None:
    """Render `template`, which extends "base.html" and fills its blocks `title`, `lead` and `main`.

    A template places a `Figure` with `{{ figure(spec, "What it shows") }}`, and has the filters `percent`, `decimals`
    and `thousands`. `assets` are more .css and .js files to inline, and scripts find `data` in the element `#data`.
    Without `charts`, the chart library is left out, which saves about 5 MB.
    """
    files = (*SHARED_ASSETS, *assets)
    styles, scripts = (
        Markup("\n".join(file.read_text(encoding="utf-8") for file in files if file.suffix == suffix))
        for suffix in (".css", ".js")
    )
    page = _template(template).render(context, styles=styles, scripts=scripts, data=Markup(embedded_json(data)))
    before, after = page.encode(errors="replace").split(LIBRARY_PLACE)
    with path.open("wb") as file:
        file.writelines((before, _chart_library() if charts else b"", after))


def embedded_json(value: Any) -> str:
    r"""JSON that cannot close the element that holds it, with null for a missing number.

    >>> print(embedded_json({"id": "</script>", "risk": np.array([0.5, np.nan])}))
    {"id":"\u003c/script>","risk":[0.5,null]}
    """
    return json.dumps(_plain(value), separators=(",", ":"), default=str).replace("<", r"\u003c")


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _figure(spec: Figure, description: str) -> Markup:
    """The height is set now so that the page does not jump when the chart is drawn."""
    return Markup(
        '<div class="chart" role="img" aria-label="{}" style="height:{:d}px">'
        '<script type="application/json">{}</script></div>'
    ).format(description, spec.get("layout", {}).get("height", 300), Markup(embedded_json(spec)))


def _number(value: float | None, pattern: str) -> str:
    return "\N{EN DASH}" if value is None or math.isnan(value) else format(value, pattern)


@cache
def _template(path: Path) -> Template:
    loader = FileSystemLoader([path.parent, HERE / "templates"])
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.globals["figure"] = _figure
    environment.filters["percent"] = lambda value, places=0: _number(value, f".{places}%")
    environment.filters["decimals"] = lambda value, places=3: _number(value, f".{places}f")
    environment.filters["thousands"] = lambda value: _number(value, ",.0f")
    return environment.get_template(path.name)


def _chart_library() -> bytes:
    """Found without importing Plotly's Python side, which is slow to load and not needed."""
    spec = find_spec("plotly")
    assert spec and spec.origin, "plotly is a dependency"
    return Path(spec.origin).with_name("package_data").joinpath("plotly.min.js").read_bytes()
