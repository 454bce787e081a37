"""What is shown when a request cannot be answered."""

from typing import Any

from django.core.exceptions import BadRequest, RequestDataTooBig, TooManyFilesSent
from django.http import HttpResponse

from stopout.web.pages import json_answer, page
from stopout.web.uploads import MOST_FILES


def refusal(request: Any, status: int, title: str, words: str) -> HttpResponse:
    """A refusal as JSON or as a page, whichever the route gives."""
    if request.resolver_match and request.resolver_match.func.answers_in_json:
        return json_answer({"error": words}, status)
    if not hasattr(request, "viewer"):  # it asked for a host that is not ours, or the home cannot be read
        return HttpResponse(f"{title}. {words}", content_type="text/plain", status=status)
    return page(request, "message.html", status=status, title=title, words=words, back="/")


def bad_request(request: Any, exception: Exception) -> HttpResponse:
    """The request makes no sense, or is too large."""
    reasons = {
        BadRequest: str(exception),
        TooManyFilesSent: f"That is over {MOST_FILES} files. Put them in one zip file.",
        RequestDataTooBig: "That is too much text.",
    }
    words = reasons.get(type(exception), "Use the address that stopout serve printed.")
    return refusal(request, 400, "That cannot be done", words)


def forbidden(request: Any, exception: Exception) -> HttpResponse:
    """The person's level is too low."""
    return refusal(request, 403, "Not open to you", "Your sign-in does not reach this. An administrator can help.")


def stale_form(request: Any, reason: str = "") -> HttpResponse:
    """The request lacks the proof that it came from one of our pages."""
    return refusal(request, 403, "Nothing was saved", "The page was out of date. Load it again, and try once more.")


def not_found(request: Any, exception: Exception) -> HttpResponse:
    """There is no such thing, or it is someone else's."""
    own_words = exception.args and isinstance(exception.args[0], str)
    return refusal(request, 404, "Not found", exception.args[0] if own_words else "There is nothing at this address.")


def failure(request: Any) -> HttpResponse:
    """A fault of ours or of the machine, which Django has logged."""
    words = "That did not work. The disk may be full: the terminal that runs stopout has the details."
    return refusal(request, 500, "Something went wrong", words)
