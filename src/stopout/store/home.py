"""Finding, making and opening a home."""

import os
import pkgutil
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from types import TracebackType

from django.apps import apps
from django.db import DatabaseError, connection, connections
from filelock import FileLock
from platformdirs import user_data_path

from stopout.core.errors import StopoutError
from stopout.engine.workspace import is_disk_full
from stopout.store.models import School

DATABASE = "stopout.sqlite3"
OWNER_ONLY = 0o700
LEAST_ROOM = 2**16
"""With fewer bytes free, SQLite cannot open a database, and says only "disk I/O error"."""


@dataclass(frozen=True)
class Home:
    """An open home. Used in `with`, it puts the database's failures into words, and closes the connection after."""

    path: Path

    @property
    def events(self) -> Path:
        """The folder of the logs' rows."""
        return self.path / "events"

    @property
    def results(self) -> Path:
        """The folder for the latest list's files, where no other is asked for."""
        return self.path / "results"

    @property
    def secret(self) -> str:
        """The home's own random key."""
        return School.objects.get().secret

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Wait until nothing else is adding, running or forgetting. Contacts can be recorded meanwhile."""
        with FileLock(self.path / "work.lock"):
            yield

    def __enter__(self) -> "Home":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        if not connection.in_atomic_block:
            connection.close()
        if isinstance(error, DatabaseError | sqlite3.Error | OSError):
            raise unusable(self.path, error) from error


def find_home(home: Path | str | None = None) -> Path:
    """The folder `home`, else the one in STOPOUT_HOME, else the user's data folder."""
    return Path(home or os.environ.get("STOPOUT_HOME") or user_data_path("stopout", False)).expanduser().resolve()


def open_home(home: Path | str | None = None, *, create: bool = True) -> Home:
    """Point the models at a home, and bring its schema up to date.

    It holds for this thread until it opens another, and for threads that open none until any thread does.
    """
    opened = Home(find_home(home))
    database = opened.path / DATABASE
    with opened:
        if not database.exists():
            if not create:
                raise StopoutError(
                    f"There is no home in {opened.path} yet. Start one with stopout add or connect, or pass `home`."
                )
            _make_folder(opened)
            database.touch(0o600)  # SQLite gives its other files the same rights
        _connect(database)
        if _is_behind(opened.path) or not School.objects.exists():
            from django.core.management import call_command

            with FileLock(opened.path / "schema.lock"):
                connection.cursor().execute("pragma journal_mode = wal")
                call_command("migrate", verbosity=0, skip_checks=True)
                opened.events.mkdir(OWNER_ONLY, exist_ok=True)
                School.objects.get_or_create(pk=1)
    return opened


def _make_folder(home: Home) -> None:
    for folder in (home.events, home.results):
        if any(folder.glob("*")):  # a home clears these folders of what it does not know
            raise StopoutError(
                f"{home.path} is no home, and {folder} is in the way of one. Pass a new folder as `home`."
            )
    home.path.mkdir(OWNER_ONLY, parents=True, exist_ok=True)
    home.path.chmod(OWNER_ONLY)


def _connect(database: Path) -> None:
    shared = connections.settings["default"]
    if connection.settings_dict["NAME"] != str(database):
        connection.close()
    shared["NAME"] = str(database)
    connection.settings_dict = dict(shared)


def _is_behind(path: Path) -> bool:
    """Whether a migration is yet to be applied. Their names say so, and loading them all would slow every start."""
    if "django_migrations" not in connection.introspection.table_names():
        return True
    applied = set(connection.cursor().execute("select app, name from django_migrations"))
    known = {
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([f"{app.path}/migrations"])
    }
    if any(app == "store" for app, _ in applied - known):
        raise StopoutError(f"The home in {path} was written by a newer stopout. Upgrade stopout to open it.")
    return not known <= applied


def unusable(path: Path, error: BaseException) -> StopoutError:
    """The message for a failure to read or write the home in `path`."""
    is_full = is_disk_full(error) or "disk is full" in str(error)
    with suppress(OSError):  # the folder may be missing, or closed to us
        is_full |= shutil.disk_usage(path).free < LEAST_ROOM
    if is_full:
        return StopoutError(
            f"The disk that holds the home in {path} is full. Free some space, and try again. "
            "Nothing that was kept before is lost."
        )
    return StopoutError(
        f"Cannot use the home in {path}: {getattr(error, 'strerror', None) or error}. Check that the disk has room "
        "and that the folder is yours. If it is damaged, restore a backup."
    )
