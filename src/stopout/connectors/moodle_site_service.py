"""Moodle's web service for its mobile app, which reports errors and refusals with HTTP 200."""

from dataclasses import dataclass, field
from typing import Any

import requests

from stopout.connectors.connector import Site
from stopout.core.errors import StopoutError

BAD_TOKEN = ("invalidtoken", "accessexception")
NOTHING_FOUND = "3"
"""The one code of a warning that is no refusal: an assignment has no submissions, say."""
SWITCHED_OFF = ("enablewsdescription", "servicenotavailable", "cannotcreatemobiletoken", "cannotcreatetoken")


class RefusedError(StopoutError):
    """Moodle understood a call, and would not answer it."""

    def __init__(self, message: str, code: str) -> None:
        super().__init__(message)
        self.code = code


@dataclass
class Service:
    """The web service, as one person."""

    session: requests.Session
    site: Site
    token: str = field(repr=False)
    user_id: int = 0
    functions: frozenset[str] = frozenset()

    def call(self, function: str, **parameters: Any) -> Any:
        """A function's answer. Lists and dictionaries are sent as PHP expects them."""
        form = {"wstoken": self.token, "wsfunction": function, "moodlewsrestformat": "json"}
        answer = _post(self.session, self.site, "webservice/rest/server.php", form | _flat(parameters))
        if isinstance(answer, dict) and "exception" in answer:
            raise self._refusal(function, answer.get("message"), answer.get("errorcode"))
        return answer

    def listed(self, function: str, key: str, **parameters: Any) -> list[dict[str, Any]]:
        """The list under `key` in a function's answer, unless a warning says that some of it was withheld."""
        answer = self.call(function, **parameters)
        for warning in answer.get("warnings", ()):
            # An activity that the teacher cannot open is left out whole, so nobody is said to have missed it.
            if warning["warningcode"] != NOTHING_FOUND and warning.get("item") != "module":
                raise self._refusal(function, warning["message"], warning["warningcode"])
        return list(answer[key])

    def _refusal(self, function: str, reason: object, code: object) -> RefusedError:
        words = str(reason).replace(self.token, "...").rstrip(".")
        return RefusedError(
            f'{self.site.url} refused {function}: "{words}". Ask its administrator for that right, or pass `course` '
            "with only the courses that you teach.",
            str(code),
        )


def open_service(session: requests.Session, site: Site) -> Service:
    """The service with the site's token, or with a new one if that has expired and the password is at hand."""
    if site.token:
        try:
            return _introduced(Service(session, site, site.token))
        except RefusedError as refusal:
            if refusal.code not in BAD_TOKEN:
                raise
            if not (site.user and site.password):
                raise StopoutError(
                    f"{site.url} does not accept the token: it is wrong, or has expired, as Moodle's do after 12 "
                    "weeks. Run stopout connect again with a new one."
                ) from None
    return _introduced(Service(session, site, _new_token(session, site)))


def page_url(site: Site, page: str) -> str:
    """The address of one of the site's pages."""
    return f"{site.url.rstrip('/')}/{page}"


def _introduced(service: Service) -> Service:
    info = service.call("core_webservice_get_site_info")
    service.user_id, service.functions = info["userid"], frozenset(each["name"] for each in info["functions"])
    return service


def _new_token(session: requests.Session, site: Site) -> str:
    form = {"username": site.user, "password": site.password, "service": "moodle_mobile_app"}
    answer = _post(session, site, "login/token.php", form)
    if token := answer.get("token"):
        return str(token)
    if answer.get("errorcode") == "invalidlogin":
        raise StopoutError(
            f"{site.url} does not accept that password for {site.user}. If you use single sign-on, leave out `user` "
            "and give a token."
        )
    fix = " Ask its administrator to enable web services for mobile devices." * (
        answer.get("errorcode") in SWITCHED_OFF
    )
    raise StopoutError(f'{site.url} gave no token: "{answer.get("error")}".{fix}')


def _post(session: requests.Session, site: Site, page: str, form: dict[str, Any]) -> Any:
    response = session.post(page_url(site, page), data=form)
    response.raise_for_status()
    return response.json()


def _flat(parameters: dict[Any, Any], outer: str = "") -> dict[str, Any]:
    """Nested parameters as the fields of a form.

    >>> _flat({"courseid": 2, "options": [{"name": "limitfrom", "value": 0}]})
    {'courseid': 2, 'options[0][name]': 'limitfrom', 'options[0][value]': 0}
    """
    form: dict[str, Any] = {}
    for key, value in parameters.items():
        name = f"{outer}[{key}]" if outer else key
        inner = dict(enumerate(value)) if isinstance(value, list) else value
        form |= _flat(inner, name) if isinstance(inner, dict) else {name: value}
    return form
