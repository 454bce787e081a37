"""Running the app: Django's settings for it, and waitress in front."""

import logging
import threading
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.core.management import call_command
from waitress import create_server

from stopout.engine.private_folders import private_folder
from stopout.store.home import Home
from stopout.web import uploads
from stopout.web.address import Address
from stopout.web.site import Site

THREADS = 8
SESSION_SECONDS = 12 * 3600
"""A working day, since school computers are shared."""
INVITATION_SECONDS = 7 * 24 * 3600
SHORTEST_PASSWORD = 12
USERNAMES_COUNTED = 100_000
"""Wrong passwords are counted for so many names that tries at others do not push a count out."""
HTTPS_ONLY_SECONDS = 365 * 24 * 3600
SWEEP_SECONDS = 60
LOGGED_FROM = {"waitress.queue": logging.ERROR, "django.request": logging.ERROR, "django.security": logging.CRITICAL}
"""Only faults are logged. A refusal is no news, and its address may hold a secret link."""


def serve_home(home: Home, address: Address, notice: str | None, ready: Callable[[str], object]) -> None:
    """Serve until interrupted. `ready` is given the sign-in link once it can be opened."""
    with ExitStack() as stack:
        listener = stack.enter_context(address.listen())
        address = replace(address, port=listener.getsockname()[1])
        folder = stack.enter_context(private_folder())  # for uploads, which a backup of the home should not hold
        _configure(home, address, folder)
        call_command("clearsessions")
        site = Site(home, address, stack.enter_context(closing(uploads.Uploads(folder))), notice)
        stack.callback(site.jobs.close)
        stopped = threading.Event()
        stack.callback(stopped.set)
        threading.Thread(target=_sweep, args=(site.uploads, stopped), daemon=True).start()
        for logger, level in LOGGED_FROM.items():
            logging.getLogger(logger).setLevel(level)
        server = create_server(
            _application(site),
            sockets=[listener],
            threads=THREADS,
            ident="stopout",
            max_request_body_size=uploads.LIMIT_BYTES + uploads.FORM_BYTES,
            url_scheme="https" if address.url else "http",
        )
        stack.callback(server.close)
        ready(f"{address.origin}/enter/{site.token}")
        server.run()


def _application(site: Site) -> Callable[..., Iterable[bytes]]:
    django = WSGIHandler()
    return lambda environ, start_response: django(environ | {Site.KEY: site}, start_response)


def _sweep(waiting: uploads.Uploads, stopped: threading.Event) -> None:
    while not stopped.wait(SWEEP_SECONDS):
        waiting.discard_abandoned()


def _configure(home: Home, address: Address, folder: Path) -> None:
    """Add the app's settings to those that the store has made."""
    secure = address.url is not None
    # Browsers share cookies between the ports of a host, and two homes may be served side by side.
    cookie = "__Host-stopout" if secure else f"stopout-{address.port}"
    validation = "django.contrib.auth.password_validation"
    chosen: dict[str, Any] = {
        "SECRET_KEY": home.secret,
        "ROOT_URLCONF": "stopout.web.urls",
        "MIDDLEWARE": [
            "django.middleware.security.SecurityMiddleware",
            "stopout.web.pages.HeadersMiddleware",
            "django.middleware.common.CommonMiddleware",
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "stopout.web.access.AccessMiddleware",  # before the next, which would read a stranger's upload
            "django.middleware.csrf.CsrfViewMiddleware",
        ],
        "ALLOWED_HOSTS": address.host_names,
        "LOGIN_URL": "sign-in",
        "SESSION_COOKIE_NAME": f"{cookie}-session",
        "SESSION_COOKIE_AGE": SESSION_SECONDS,
        "SESSION_COOKIE_SECURE": secure,
        "CSRF_COOKIE_NAME": f"{cookie}-csrf",
        "CSRF_COOKIE_HTTPONLY": True,
        "CSRF_COOKIE_SECURE": secure,
        "CSRF_TRUSTED_ORIGINS": [address.origin],
        "CSRF_FAILURE_VIEW": "stopout.web.views.errors.stale_form",
        "SECURE_HSTS_SECONDS": HTTPS_ONLY_SECONDS if secure else 0,
        "PASSWORD_RESET_TIMEOUT": INVITATION_SECONDS,
        "AUTH_PASSWORD_VALIDATORS": [
            {"NAME": f"{validation}.MinimumLengthValidator", "OPTIONS": {"min_length": SHORTEST_PASSWORD}},
            {"NAME": f"{validation}.CommonPasswordValidator"},
            {"NAME": f"{validation}.UserAttributeSimilarityValidator"},
        ],
        "CACHES": {
            "default": {
                "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
                "OPTIONS": {"MAX_ENTRIES": USERNAMES_COUNTED},
            }
        },
        "FILE_UPLOAD_TEMP_DIR": str(folder),
        "DATA_UPLOAD_MAX_NUMBER_FILES": uploads.MOST_FILES,
        "DATA_UPLOAD_MAX_NUMBER_FIELDS": None,  # a site may have thousands of staff to tick; their bytes stay limited
    }
    for name, value in chosen.items():
        setattr(settings, name, value)
