"""Every route, with the least level that reaches it and the methods that it takes."""

from collections.abc import Callable
from typing import Any

from django.urls import URLPattern, path
from django.views.decorators.http import require_http_methods

from stopout.web.access import Level
from stopout.web.views import adding, casework, connecting, errors, evidence, lists, signing_in, team

STRANGER, TUTOR, COORDINATOR, ADMINISTRATOR = Level
GET, POST, BOTH = ["GET"], ["POST"], ["GET", "POST"]


def route(
    level: Level, methods: list[str], pattern: str, view: Callable[..., Any], name: str, json: bool = False
) -> URLPattern:
    """A route for `AccessMiddleware` to guard. With `json`, its refusals are JSON too."""
    guarded: Any = require_http_methods(methods)(view)
    guarded.level, guarded.methods, guarded.answers_in_json = level, methods, json
    return path(pattern, guarded, name=name)


urlpatterns = [
    route(STRANGER, GET, "enter/<token>", signing_in.enter, "enter"),
    route(STRANGER, BOTH, "sign-in", signing_in.sign_in, "sign-in"),
    route(STRANGER, BOTH, "invitation/<int:id>/<token>", signing_in.invitation, "invitation"),
    route(TUTOR, BOTH, "account", signing_in.account, "account"),
    route(TUTOR, POST, "sign-out", signing_in.sign_out, "sign-out"),
    route(TUTOR, GET, "", lists.latest, "latest"),
    route(TUTOR, GET, "lists/", lists.all_lists, "lists"),
    route(TUTOR, GET, "lists/<int:id>/", lists.one_list, "list"),
    route(TUTOR, GET, "lists/<int:id>/export", lists.export, "export"),
    route(TUTOR, GET, "lists/<int:id>/overview", lists.overview, "overview", json=True),
    route(TUTOR, GET, "lists/<int:id>/learners", lists.learners, "learners", json=True),
    route(TUTOR, GET, "lists/<int:id>/learner", lists.learner, "learner", json=True),
    route(TUTOR, BOTH, "lists/<int:id>/templates", casework.templates, "templates", json=True),
    route(TUTOR, POST, "lists/<int:id>/contacts", casework.contacts, "contacts", json=True),
    route(TUTOR, POST, "lists/<int:id>/result", casework.result, "result", json=True),
    route(TUTOR, POST, "lists/<int:id>/snooze", casework.snooze, "snooze", json=True),
    route(TUTOR, POST, "lists/<int:id>/excuse", casework.excuse, "excuse", json=True),
    route(COORDINATOR, POST, "lists/<int:id>/reassign", casework.reassign, "reassign", json=True),
    route(COORDINATOR, BOTH, "lists/new", adding.new_list, "new-list"),
    route(COORDINATOR, BOTH, "add/", adding.choose_files, "add"),
    route(COORDINATOR, BOTH, "add/<key>", adding.review, "review"),
    route(COORDINATOR, GET, "jobs/<key>", adding.job, "job"),
    route(COORDINATOR, BOTH, "backtest", evidence.backtest_page, "backtest"),
    route(COORDINATOR, BOTH, "effect", evidence.effect_page, "effect"),
    route(ADMINISTRATOR, BOTH, "connect/", connecting.connections, "connect"),
    route(ADMINISTRATOR, POST, "connect/pull", connecting.pull_now, "pull"),
    route(ADMINISTRATOR, POST, "connect/<int:id>/disconnect", connecting.drop, "disconnect"),
    route(ADMINISTRATOR, BOTH, "team/", team.team, "team"),
    route(ADMINISTRATOR, POST, "team/<int:id>/invite", team.invite_again, "invite"),
    route(ADMINISTRATOR, POST, "team/<int:id>/revoke", team.revoke, "revoke"),
]

handler400, handler403, handler404, handler500 = errors.bad_request, errors.forbidden, errors.not_found, errors.failure
