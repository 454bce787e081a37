"""Where the app listens, and the address at which people reach it."""

import ipaddress
import os
import socket
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from stopout.core.errors import StopoutError

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8765
HIGHEST_PORT = 65535


@dataclass(frozen=True)
class Address:
    """An IP address and port to listen on, with the public `url` of the TLS proxy in front, if there is one."""

    host: str = LOOPBACK
    port: int | None = None
    url: str | None = None

    def __post_init__(self) -> None:
        if not 0 <= (self.port or 0) <= HIGHEST_PORT:
            raise StopoutError(f"`port` must be from 0 to {HIGHEST_PORT}, not {self.port}.")
        if self.url is not None and not _is_https_site(self.url):
            raise StopoutError(f"`url` must be like https://stopout.example.edu, with no path, and not {self.url}.")
        if not self._ip.is_loopback and self.url is None:
            raise StopoutError(
                f"Listening on {self.host} would send passwords and learners' data over the network unencrypted. "
                "Put a proxy with TLS in front, and pass its https address as `url`."
            )

    @property
    def _ip(self) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
        try:
            return ipaddress.ip_address(LOOPBACK if self.host == "localhost" else self.host)
        except ValueError:
            raise StopoutError(f"`host` must be an IP address of this machine, not {self.host}.") from None

    @property
    def origin(self) -> str:
        """What a browser's address starts with."""
        if self.url:
            return self.url.lower().rstrip("/").removesuffix(":443")
        return f"http://[{self._ip}]:{self.port}" if self._ip.version == 6 else f"http://{self._ip}:{self.port}"

    @property
    def host_names(self) -> list[str]:
        """The names that a request may ask for. Any other may be a foreign page that points its own name at us."""
        name = urlsplit(self.origin).hostname or ""
        return [f"[{name}]" if ":" in name else name, *([] if self.url else ["localhost"])]

    def listen(self) -> socket.socket:
        """A listening socket. With no port, a free one stands in for the usual one, unless a proxy expects that."""
        family = socket.AF_INET6 if self._ip.version == 6 else socket.AF_INET
        port = USUAL_PORT if self.port is None else self.port
        try:
            return socket.create_server((str(self._ip), port), family=family)
        except OSError as error:
            if self.port is None and self.url is None:
                return replace(self, port=0).listen()
            raise StopoutError(
                f"Cannot listen on port {port} of {self.host}: {os.strerror(error.errno or 0)}. "
                "Stop what is using it, or pass another `port`."
            ) from error


def _is_https_site(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme == "https" and bool(parts.hostname) and url.rstrip("/")[len("https://") :] == parts.netloc
