"""The keywords that Python callers pass to a command."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import fields
from difflib import get_close_matches
from typing import Any

from stopout.core.errors import StopoutError
from stopout.core.options import Options


def options_from(keywords: Mapping[str, Any], command: Callable[..., Any]) -> Options:
    """The `Options` that a command's further keywords give. An unknown one is refused, naming the likeliest."""
    shared = [field.name for field in fields(Options)]
    if unknown := next((name for name in keywords if name not in shared), None):
        own = [name for name, each in inspect.signature(command).parameters.items() if each.kind != each.VAR_KEYWORD]
        known = list(dict.fromkeys(own + shared))
        close = get_close_matches(unknown.lower(), known, n=1)
        advice = f"Did you mean {close[0]}?" if close else f"Its keywords are {', '.join(known)}."
        raise StopoutError(f"{command.__name__} has no keyword {unknown}. {advice}")
    return Options(**keywords)
