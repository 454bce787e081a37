"""A real Ralph record store on MongoDB, on loopback."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import requests
from servers import free_port, lacking

SECRET = "test-only"
SCOPES = {"writer": "statements/write", "reader": "statements/read", "narrow": "statements/read/mine"}
START_SECONDS = 120


def _program(name):
    folders = os.pathsep.join(filter(None, map(os.environ.get, ("STOPOUT_SERVER_PATH", "PATH"))))
    return Path(shutil.which(name, path=folders) or lacking(name))


@contextmanager
def _serving(command, port, log, environment):
    """Runs a server, and yields once it takes connections."""
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file, env=environment) as server:
        try:
            deadline = time.monotonic() + START_SECONDS
            while True:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()[-2000:]
                time.sleep(0.1)
            yield
        finally:
            server.kill()


# One process for all the accounts, since Ralph takes seconds to import.
_ADD_ACCOUNTS = f"""
from ralph.cli import cli
for user, scope in {SCOPES}.items():
    arguments = ["auth", "-u", user, "-p", "{SECRET}", "-s", scope, "-M", f"mailto:{{user}}@example.org", "-w"]
    cli(arguments, standalone_mode=False)
"""


@contextmanager
def ralph(folder):
    """Yields the xAPI endpoint of an empty store, which has an account for each of `SCOPES` and enforces them."""
    mongod, python = _program("mongod"), _program("ralph").resolve().with_name("python")
    database_port = free_port()
    for name in ("app", "db"):
        (folder / name).mkdir()
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | {
        "RALPH_APP_DIR": str(folder / "app"),
        "RALPH_RUNSERVER_BACKEND": "mongo",
        "RALPH_BACKENDS__LRS__MONGO__CONNECTION_URI": f"mongodb://127.0.0.1:{database_port}/",
        "RALPH_LRS_RESTRICT_BY_AUTHORITY": "true",
        "RALPH_LRS_RESTRICT_BY_SCOPES": "true",
    }
    database = [mongod, "--dbpath", folder / "db", "--bind_ip", "127.0.0.1", "--port", str(database_port)]
    with _serving([*database, "--nounixsocket"], database_port, folder / "mongo.log", environment):
        subprocess.run([python, "-c", _ADD_ACCOUNTS], env=environment, check=True, capture_output=True)
        port = free_port()
        web = [python, "-m", "uvicorn", "ralph.api:app", "--host", "127.0.0.1", "--port", str(port)]
        with _serving(web, port, folder / "ralph.log", environment):
            yield f"http://127.0.0.1:{port}/xAPI"


def post(url, statements):
    """Store statements."""
    response = requests.post(f"{url}/statements", json=statements, auth=("writer", SECRET), timeout=60)
    assert response.ok, response.text
