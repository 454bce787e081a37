"""A running `stopout serve`, and a plain HTTP client for it."""

import json
import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from email.message import Message
from http.client import HTTPConnection
from http.cookies import SimpleCookie
from urllib.parse import urlencode, urlsplit

PASSWORD = "four glazed teapots"


@contextmanager
def serving(home, *options, port=0):
    """Gives the sign-in link of a server on a free port. It must stop cleanly, and log nothing."""
    command = [sys.executable, "-m", "stopout", "serve", "--port", str(port), *options]
    command += ["--home", str(home)] if home else []
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            server.stdout.readline()
            yield server.stdout.readline().strip()
        finally:
            server.terminate()
            logged = server.communicate(timeout=60)[1]
            print(logged)
    assert (server.returncode, logged) == (0, "")


@dataclass
class Answer:
    status: int
    headers: Message
    text: str

    def json(self):
        assert self.status == 200, self.text
        return json.loads(self.text)


class Visitor:
    """One browser's cookies. It follows no redirect."""

    def __init__(self, link, port=None):
        self.host, self.port, self.cookies = urlsplit(link).netloc, port or urlsplit(link).port, {}

    def ask(self, method, path, body=None, headers=None):
        cookies = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request(method, path, body, {"Host": self.host, "Cookie": cookies} | (headers or {}))
            response = connection.getresponse()
            text = response.read().decode()
        finally:
            connection.close()
        for header in response.headers.get_all("Set-Cookie", ()):
            self.cookies |= {name: cookie.value for name, cookie in SimpleCookie(header).items()}
        return Answer(response.status, response.headers, text)

    def get(self, path, **query):
        return self.ask("GET", path + f"?{urlencode(query)}" * bool(query))

    def post(self, path, body, content_type="application/x-www-form-urlencoded"):
        if not any(name.endswith("csrf") for name in self.cookies):
            self.get("/sign-in")
        token = next(value for name, value in self.cookies.items() if name.endswith("csrf"))
        return self.ask("POST", path, body, {"X-CSRFToken": token, "Content-Type": content_type})

    def submit(self, path, **fields):
        return self.post(path, urlencode(fields, doseq=True))

    def send(self, path, **fields):
        return self.post(path, json.dumps(fields), "application/json")

    def invite(self, name, reach):
        """As an administrator, make a sign-in that reaches `reach`. Gives the path of its invitation."""
        value = re.search(rf'<option value="(\w+)">{reach}<', self.get("/team/").text)[1]
        return re.search(r'/invitation/[^"]+', self.submit("/team/", name=name, username=name, reach=value).text)[0]

    def colleague(self, name, reach):
        """Someone who was invited by this administrator, and is signed in."""
        other = Visitor(f"http://{self.host}", self.port)
        assert other.submit(self.invite(name, reach), new_password1=PASSWORD, new_password2=PASSWORD).status == 302
        return other


def administrator(link, port=None):
    visitor = Visitor(link, port)
    assert visitor.get(urlsplit(link).path).status == 302
    return visitor
