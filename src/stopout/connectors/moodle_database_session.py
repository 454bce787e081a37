"""A read-only session with Moodle's PostgreSQL or MySQL: verified, timed out, and with one view of the data."""

import csv
import os
import re
import ssl
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from requests.utils import DEFAULT_CA_BUNDLE_PATH

from stopout.connectors.connector import ANSWER_SECONDS, CONNECT_SECONDS, Site
from stopout.core.errors import StopoutError

PLAIN_NAME = re.compile(r"[A-Za-z0-9_]*")
"""A prefix cannot be a query's parameter, so nothing else may pass for one."""


class Database(ABC):
    """One transaction. Its SQL writes `{user}` for the table `user` under the site's prefix, as Moodle's own does."""

    EXTRA: str
    DRIVER: str
    QUOTE: str
    TABLE_NAMES: str
    """A query for the name of each table that the account can see."""
    CHECKSUM: str
    """SQL for a number that changes with the text `{}`."""

    def __init__(self, site: Site, driver: Any, address: dict[str, Any]) -> None:
        self.prefix, self.driver = site.prefix or "", driver
        verified = site.needs_tls or site.ca_file
        self.connection = self._connect(address, (site.ca_file or DEFAULT_CA_BUNDLE_PATH) if verified else None)

    @abstractmethod
    def _connect(self, address: dict[str, Any], ca_file: str | None) -> Any: ...

    @abstractmethod
    def begin(self) -> None:
        """Start a transaction that cannot write, and sees nothing that others commit meanwhile."""

    @abstractmethod
    def write_csv(self, sql: str, path: Path) -> int:
        """Stream a query's rows to a file with a header, and count them."""

    @abstractmethod
    def _is_refusal(self, error: Any) -> bool: ...

    def rows(self, sql: str) -> Sequence[tuple]:
        """All of a query's rows."""
        with self.connection.cursor() as cursor:
            cursor.execute(self._named(sql))
            return cursor.fetchall() if cursor.description else ()

    def can_read(self, table: str, columns: str) -> bool:
        """Whether a table has these columns, and the account may read them."""
        self.rows("savepoint trying")
        try:
            self.rows(f"select {columns} from {{{table}}} limit 0")
        except self.driver.Error as error:
            if not self._is_refusal(error):
                raise
            self.rows("rollback to savepoint trying")
            return False
        return True

    def _named(self, sql: str) -> str:
        return re.sub(r"\{(\w+)\}", rf"{self.QUOTE}{self.prefix}\1{self.QUOTE}", sql)


class _PostgreSQL(Database):
    EXTRA, DRIVER, QUOTE = "postgresql", "psycopg", '"'
    TABLE_NAMES = "select relname from pg_class where relkind in ('r', 'p', 'v', 'f') and pg_table_is_visible(oid)"
    CHECKSUM = "hashtext({})"
    REFUSALS = ("42501", "42P01", "42703")
    """No right, no such table, no such column."""

    def _connect(self, address: dict[str, Any], ca_file: str | None) -> Any:
        tls = {"sslmode": "verify-full", "sslrootcert": ca_file, "gssencmode": "disable"} if ca_file else {}
        return self.driver.connect(
            dbname=address.pop("database"),
            **address,
            **tls,
            passfile=f"{os.devnull}/none",  # or the machine's own passwords would go to any address that is typed
            autocommit=True,
            client_encoding="utf8",
            application_name="stopout",
            connect_timeout=CONNECT_SECONDS,
            keepalives_idle=CONNECT_SECONDS,
            tcp_user_timeout=1000 * ANSWER_SECONDS,
        )

    def begin(self) -> None:
        self.rows("begin isolation level repeatable read, read only")
        self.rows(f"set local statement_timeout = '{ANSWER_SECONDS}s'")

    def write_csv(self, sql: str, path: Path) -> int:
        with self.connection.cursor() as cursor, path.open("wb") as file:
            with cursor.copy(f"copy ({self._named(sql)}) to stdout (format csv, header)") as copy:
                file.writelines(copy)
            return cursor.rowcount

    def _is_refusal(self, error: Any) -> bool:
        return error.sqlstate in self.REFUSALS


class _MySQL(Database):
    EXTRA, DRIVER, QUOTE = "mysql", "pymysql", "`"
    TABLE_NAMES = "select table_name from information_schema.tables where table_schema = database()"
    CHECKSUM = "crc32({})"
    REFUSALS = (1142, 1143, 1146, 1054)
    """No right to the table or to a column, no such table, no such column."""

    def _connect(self, address: dict[str, Any], ca_file: str | None) -> Any:
        return self.driver.connect(
            **address | {"password": address["password"].encode()},  # as text, it would be sent in Latin-1
            ssl=ca_file and ssl.create_default_context(cafile=ca_file),
            charset="utf8mb4",
            connect_timeout=CONNECT_SECONDS,
            read_timeout=ANSWER_SECONDS,
            write_timeout=ANSWER_SECONDS,
        )

    def begin(self) -> None:
        self.rows("set transaction isolation level repeatable read")
        self.rows("start transaction with consistent snapshot, read only")

    def write_csv(self, sql: str, path: Path) -> int:
        streamed = self.connection.cursor(self.driver.cursors.SSCursor)
        with path.open("w", encoding="utf-8", newline="") as file, streamed as cursor:
            cursor.execute(self._named(sql))
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(column[0] for column in cursor.description)
            try:
                writer.writerows(cursor)
            finally:
                # After a failure, closing would read the remaining rows, and crash if the connection is lost.
                cursor._result.unbuffered_active = False
            return cursor.rownumber

    def _is_refusal(self, error: Any) -> bool:
        return error.args[0] in self.REFUSALS


@contextmanager
def open_database(site: Site) -> Iterator[Database]:
    """A transaction on the site's database. What the driver raises inside becomes a message with no secret."""
    kind = _PostgreSQL if site.url.lower().startswith("postgres") else _MySQL
    if not PLAIN_NAME.fullmatch(site.prefix or ""):
        raise StopoutError("The `prefix` may have only letters, digits and _. It is $CFG->prefix in config.php.")
    address = _address(site)
    try:
        driver = import_module(kind.DRIVER)
    except ImportError:
        raise StopoutError(
            f'This database needs a driver: run pip install ".[{kind.EXTRA}]" in the stopout folder.'
        ) from None
    try:
        database = kind(site, driver, address)
    except (driver.Error, OSError) as error:
        raise StopoutError(f"Cannot connect to {site.url}: {_cause(error)}. {_fix(error)}") from None
    try:
        with closing(database.connection):
            database.begin()
            yield database
    except driver.Error as error:
        fix = "Try again later. If it stays so, stopout connect names any right that is missing."
        raise StopoutError(f"{site.url} did not finish a query: {_cause(error)}. {fix}") from None


def _address(site: Site) -> dict[str, Any]:
    parts = urlsplit(site.url)
    form = f"Write the database's address as {parts.scheme}://USER@HOST:PORT/DATABASE, with nothing after it."
    try:
        port = {"port": parts.port} if parts.port else {}
    except ValueError:
        raise StopoutError(form) from None
    name, user = unquote(parts.path.strip("/")), site.user or unquote(parts.username or "")
    if not (name and user) or parts.query:
        raise StopoutError(form)
    host = parts.hostname or "localhost"
    return {"host": host, "database": name, "user": user, "password": site.password or ""} | port


def _cause(error: Exception) -> str:
    """The driver's first line, without its repeat of the address. Neither driver quotes a password."""
    line = str(error.args[-1] if error.args else "").strip().partition("\n")[0]
    return re.sub(r"^connection.* failed: +(FATAL: +)?", "", line).rstrip(".") or "the connection was lost"


def _fix(error: Exception) -> str:
    if re.search("password|denied|role .* does not exist", str(error), re.IGNORECASE):
        return "Check the user and the password, and that the account has its grants and may connect from here."
    if re.search("ssl|certificate", str(error), re.IGNORECASE):
        return (
            "If your school signed the server's certificate itself, pass `ca_file`. "
            "If the server has none and the network is your own, pass `unencrypted`."
        )
    return "Check the address and the network."
