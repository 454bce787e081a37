"""Real database servers for the tests, each in a temporary folder and on a free loopback port."""

import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import trustme

HOST = "127.0.0.1"
START_SECONDS = 60
AS_USER = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
"""Neither server runs as root."""


def lacking(what):
    """Skip the test, or fail it where STOPOUT_SERVERS says that all servers are installed."""
    (pytest.fail if os.environ.get("STOPOUT_SERVERS") else pytest.skip)(f"{what} is not installed")


def program(name):
    """The path of a server's program. Debian keeps some off the PATH."""
    folders = [os.environ.get("PATH", ""), "/usr/sbin", *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin")))]
    return shutil.which(name, path=os.pathsep.join(folders)) or lacking(name)


def free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


@dataclass
class Server:
    """A running server. Its administrator needs no password."""

    scheme: str
    driver: object
    port: int
    ca_file: str | None

    def connect(self, database=None):
        """The administrator's connection, which commits each statement."""
        place = {"host": HOST, "port": self.port, "user": "root", "autocommit": True}
        if self.scheme == "postgresql":
            return self.driver.connect(dbname=database or "postgres", **place)
        return self.driver.connect(database=database, ssl_disabled=True, **place)

    def execute(self, database, *statements):
        """Run statements as the administrator, and give the last one's rows."""
        with closing(self.connect(database)) as connection, connection.cursor() as cursor:
            for statement in statements:
                cursor.execute(statement)
            return list(cursor.fetchall()) if cursor.description else []

    def add_user(self, name, password):
        secret = "password" if self.scheme == "postgresql" else "identified by"
        self.execute(None, f"create user {name} {secret} '{password}'")

    def url(self, user, database, host=HOST):
        return f"{self.scheme}://{user}@{host}:{self.port}/{database}"


@contextmanager
def postgresql(tls=True):
    """A PostgreSQL. With `tls`, it has a certificate for 127.0.0.1 from an authority of its own."""
    driver, initdb, postgres = _driver("psycopg"), program("initdb"), program("postgres")
    with _folder() as folder:
        _prepare(initdb, "-D", folder / "data", "-U", "root", "-E", "UTF8", "--no-locale", "--no-sync", "-A", "trust")
        (folder / "data/pg_hba.conf").write_text(f"host all root {HOST}/32 trust\nhost all all {HOST}/32 scram-sha-256")
        server = Server("postgresql", driver, free_port(), _certify(folder) if tls else None)
        options = [f"--listen_addresses={HOST}", f"--port={server.port}", "--unix_socket_directories=", "--fsync=off"]
        if tls:
            options += ["--ssl=on", f"--ssl_cert_file={folder}/server.pem", f"--ssl_key_file={folder}/server.pem"]
        with _running(server, [postgres, "-D", folder / "data", *options], folder, signal.SIGINT):
            yield server


@contextmanager
def mariadb(tls=True):
    """A MariaDB, likewise."""
    driver, install, mariadbd = _driver("pymysql"), program("mariadb-install-db"), program("mariadbd")
    with _folder() as folder:
        common = ["--no-defaults", f"--datadir={folder}/data", "--innodb-log-file-size=8M", "--debug-no-sync"]
        common += ["--innodb-flush-log-at-trx-commit=0", "--innodb-file-per-table=0"]
        _prepare(install, *common, "--auth-root-authentication-method=normal", "--skip-test-db")
        server = Server("mysql", driver, free_port(), _certify(folder) if tls else None)
        options = [f"--bind-address={HOST}", f"--port={server.port}", f"--socket={folder}/socket"]
        options += ["--skip-name-resolve", "--character-set-server=utf8mb4", f"--pid-file={folder}/pid"]
        options += [f"--ssl-cert={folder}/server.pem", f"--ssl-key={folder}/server.pem"] if tls else ["--skip-ssl"]
        with _running(server, [mariadbd, *common, *options], folder, signal.SIGKILL):
            yield server


def _driver(name):
    try:
        return import_module(name)
    except ImportError:
        return lacking(name)


@contextmanager
def _folder():
    """pytest's own folders are closed to the user who runs the server."""
    with TemporaryDirectory(prefix="stopout-server-") as name:
        yield _given_away(Path(name))


def _given_away(path):
    if AS_USER:
        shutil.chown(path, AS_USER)
    return path


def _prepare(*command):
    done = subprocess.run(command, user=AS_USER, cwd="/", capture_output=True, text=True)
    assert not done.returncode, done.stdout + done.stderr


def _certify(folder):
    authority = trustme.CA()
    authority.issue_cert(HOST).private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    _given_away(folder / "server.pem").chmod(0o600)
    authority.cert_pem.write_to_path(folder / "ca.pem")
    return str(folder / "ca.pem")


@contextmanager
def _running(server, command, folder, stop):
    log = folder / "server.log"
    with log.open("w") as out, subprocess.Popen(command, user=AS_USER, cwd=folder, stdout=out, stderr=out) as process:
        try:
            deadline = time.monotonic() + START_SECONDS
            while not _answers(server):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.05)
            yield
        finally:
            process.send_signal(stop)


def _answers(server):
    try:
        return bool(server.execute(None, "select 1"))
    except server.driver.OperationalError:
        return False
