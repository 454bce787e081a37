"""Tokens and service accounts' passwords. They are apart from the database, in a file that only the owner can read."""

import json

from filelock import FileLock

from stopout.engine.outputs import replacing
from stopout.store.home import Home

FILE = "credentials.json"


def secrets_of(home: Home, name: str) -> dict[str, str]:
    """What is kept under a name."""
    return _all_secrets(home).get(name, {})


def keep_secrets(home: Home, name: str, secrets: dict[str, str]) -> None:
    """Keep these in place of what a name had. With none, it is removed."""
    with FileLock(home.path / "credentials.lock"), replacing(home.path) as folder:
        kept = {each: held for each, held in (_all_secrets(home) | {name: secrets}).items() if held}
        (folder / FILE).write_text(json.dumps(kept))


def _all_secrets(home: Home) -> dict[str, dict[str, str]]:
    path = home.path / FILE
    return json.loads(path.read_text()) if path.exists() else {}
