"""Making the app's pages in the reports' shell, and the headers that every answer carries."""

import base64
import hashlib
import re
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin
from markupsafe import Markup

from stopout.outreach.next_steps import read_next_steps
from stopout.report import page as shell
from stopout.report.teacher import ListFacts, app_page
from stopout.web.access import Level, Request
from stopout.web.forms import with_labels

HERE = Path(__file__).parent
ASSETS = (shell.HERE / "styles/controls.css", HERE / "assets/navigation.css", *sorted(HERE.glob("assets/forms.*")))
SECTIONS = {
    "latest": ("This week", Level.TUTOR),
    "lists": ("Lists", Level.TUTOR),
    "add": ("Add data", Level.COORDINATOR),
    "connect": ("Connect", Level.ADMINISTRATOR),
    "backtest": ("Backtest", Level.COORDINATOR),
    "effect": ("Effect", Level.COORDINATOR),
    "team": ("Team", Level.ADMINISTRATOR),
    "account": ("Account", Level.TUTOR),
}
"""The routes in the bar at the top, with their words and who is shown them."""


def page(request: Request, name: str, section: str = "", status: int = 200, **context: Any) -> HttpResponse:
    """One of the app's own templates, with `section` marked in the bar."""
    html = shell.render_page(
        HERE / "templates" / name,
        assets=ASSETS,
        navigation=navigation(request, section),
        notice=request.served.notice,
        csrf=Markup('<input type="hidden" name="csrfmiddlewaretoken" value="{}">').format(get_token(request)),
        url=lambda route, *arguments: reverse(route, args=arguments),
        with_labels=with_labels,
        **context,
    )
    return HttpResponse(html, status=status)


def list_page(request: Request, facts: ListFacts, api: str, section: str) -> HttpResponse:
    """The front end that the app shares with the offline report."""
    bar = navigation(request, section)
    return HttpResponse(app_page(facts, api=api, csrf=get_token(request), navigation=bar, styles=_bar_styles()))


def offline_page(request: Request, html: str, section: str) -> HttpResponse:
    """A page that a command wrote, under the app's bar, and without the footer that calls it a file."""
    notice = Markup('<p class="notice">{}</p>').format(request.served.notice) if request.served.notice else ""
    html = html.replace("</head>", f"<style>{_bar_styles()} footer {{ display: none; }}</style></head>", 1)
    return HttpResponse(html.replace("<body>", f"<body>{navigation(request, section)}{notice}", 1))


def navigation(request: Request, section: str) -> Markup:
    """The bar at the top, with the links that this person may follow."""
    links = [
        Markup('<a href="{}" aria-current="{}">{}</a>').format(
            reverse(route), "page" if route == section else "false", words
        )
        for route, (words, level) in SECTIONS.items()
        if request.viewer.level >= level
    ]
    return Markup('<nav class="app-bar" aria-label="App"><b>stopout</b>{}</nav>').format(Markup().join(links))


def json_answer(value: Any, status: int = 200) -> HttpResponse:
    """JSON as the front end reads it."""
    return HttpResponse(shell.embedded_json(value), content_type="application/json", status=status)


class HeadersMiddleware(MiddlewareMixin):
    """Keeps answers out of caches and frames, and lets a page run only our scripts and reach only our server."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        """Add the headers."""
        response["Cache-Control"] = "no-store"
        response["Content-Security-Policy"] = _policy()
        return response


@cache
def _bar_styles() -> str:
    return (HERE / "assets/navigation.css").read_text(encoding="utf-8")


@cache
def _policy() -> str:
    """Scripts are allowed by their hashes, which are taken from pages that hold no user's text."""
    nobody = ListFacts(date(2000, 1, 1), "dropout", "", None, read_next_steps(None), {}, 0, 0, 0)
    base = shell.HERE / "templates/base.html"
    blank = [shell.render_page(base, assets=assets) for assets in ((), ASSETS, shell.CHART_ASSETS)]
    scripts = re.findall(r"<script>(.*?)</script>", "".join([*blank, app_page(nobody, api="", csrf="")]), re.DOTALL)
    hashes = sorted({base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts})
    allowed = " ".join(f"'sha256-{each}'" for each in hashes)
    return (
        f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; img-src data: blob:; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    )
