"""A small HTTP server on loopback, for standing in for a platform."""

import json
import ssl
from contextlib import contextmanager
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qs, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict[str, list[str]]
    form: dict[str, list[str]]
    headers: Message
    origin: str


@contextmanager
def serving(answer, certificate=None):
    """Yields the address of a server that calls `answer(request)` for a status, headers, and bytes, text or JSON.

    With a `certificate` from trustme, it speaks TLS.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            address, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            query, form = (parse_qs(text, keep_blank_values=True) for text in (address.query, body))
            status, headers, content = answer(Request(self.command, address.path, query, form, self.headers, url))
            if not isinstance(content, str | bytes):
                headers, content = {"Content-Type": "application/json"} | headers, json.dumps(content)
            content = content.encode() if isinstance(content, str) else content
            self.send_response(status)
            for name, value in ({"Content-Length": len(content)} | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

        do_POST = do_GET

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            certificate.configure_cert(context)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        url = f"{'https' if certificate else 'http'}://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield url
        finally:
            server.shutdown()
