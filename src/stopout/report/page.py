"""The shell of every page: one file, with its styles, scripts, data and chart library inside it."""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup

from stopout.core.words import OPTION, as_flag

HERE = Path(__file__).parent
CHART_ASSETS = tuple(
    HERE / name
    for name in ("vendor/uPlot.min.css", "vendor/uPlot.iife.min.js", "scripts/elements.js", "scripts/charts.js")
)

Figure = Mapping[str, Any]
"""A chart as plain dicts, which may hold NumPy arrays, in the form that the page's chart script reads."""


def write_page(path: Path, template: Path, /, **contents: Any) -> None:
    """Write the page that `render_page` gives."""
    path.write_bytes(render_page(template, **contents).encode(errors="replace"))


def render_page(template: Path, /, *, assets: Sequence[Path] = (), data: Any = None, **context: Any) -> str:
    """Render `template`, which extends "base.html" and fills its blocks `title`, `lead` and `main`.

    A template places a `Figure` with `{{ figure(spec, "What it shows") }}`, and has the filters `percent`, `decimals`,
    `thousands` and `with_flags`. `assets` are .css and .js files to inline, such as `CHART_ASSETS`, and scripts find
    `data` in the element `#data`.
    """
    inlined: dict[str, list[Markup]] = {"styles": [], "libraries": [], "scripts": []}
    for file in (HERE / "styles/page.css", HERE / "scripts/paper.js", *assets):
        kind = "styles" if file.suffix == ".css" else "libraries" if file.name.endswith(".min.js") else "scripts"
        inlined[kind].append(Markup(file.read_text(encoding="utf-8")))
    return _template(template).render(context, **inlined, data=Markup(embedded_json(data)))


def embedded_json(value: Any) -> str:
    r"""JSON that cannot close the element that holds it, with null for a missing number.

    >>> print(embedded_json({"id": "</script>", "risk": np.array([0.5, np.nan])}))
    {"id":"\u003c/script>","risk":[0.5,null]}
    """
    return json.dumps(plain_values(value), separators=(",", ":"), default=str).replace("<", r"\u003c")


def plain_values(value: Any) -> Any:
    """A value with Python's types for NumPy's, and None for a missing number."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: plain_values(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(plain_values, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _figure(spec: Figure, description: str) -> Markup:
    element = '<div class="chart" role="img" aria-label="{}"><script type="application/json">{}</script></div>'
    return Markup(element).format(description, Markup(embedded_json(spec)))


def _with_flags(message: str) -> Markup:
    """A message with each option that it names set as code and spelled as its flag. All else stays text.

    >>> print(_with_flags("Pass `as_of` for <b>."))
    Pass <code>--as-of</code> for &lt;b&gt;.
    """
    return Markup(OPTION.sub(lambda option: f"<code>{as_flag(option)}</code>", str(Markup.escape(message))))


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
    environment.filters["with_flags"] = _with_flags
    return environment.get_template(path.name)
