import time

import pytest
import trustme
from loopback import serving

from stopout import StopoutError
from stopout.connectors import web_session as module
from stopout.connectors.connector import Site, checked_address
from stopout.connectors.web_session import web_session


def fetch(url, **settings):
    with web_session(Site("xapi", url, **settings)) as session:
        answer = session.post(f"{url}/a", {"token": "s3cret"}, headers={"Authorization": "Bearer s3cret"})
        answer.raise_for_status()
        return answer.json()


def fine(request):
    return 200, {}, [request.headers["Authorization"]]


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_to_another_server_sends_it_nothing(status):
    received = []
    with (
        serving(lambda request: received.append(request) or fine(request)) as other,
        serving(lambda request: (status, {"Location": f"{other}/b?token=s3cret"}, "")) as url,
        pytest.raises(StopoutError, match="Nothing was sent there") as raised,
    ):
        fetch(url)
    assert not received
    assert "s3cret" not in str(raised.value)


def test_a_redirect_within_the_site_is_followed():
    with serving(lambda request: (307, {"Location": "/b"}, "") if request.path == "/a" else fine(request)) as url:
        assert fetch(url) == ["Bearer s3cret"]


def test_a_certificate_must_be_trusted(tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(ca_file := str(tmp_path / "ca.pem"))
    with serving(fine, authority.issue_cert("127.0.0.1")) as url:
        assert fetch(url, ca_file=ca_file) == ["Bearer s3cret"]
        with pytest.raises(StopoutError, match="no certificate that can be trusted"):
            fetch(url, unencrypted=True)
    with serving(fine, authority.issue_cert("other.example.org")) as url, pytest.raises(StopoutError, match="trusted"):
        fetch(url, ca_file=ca_file)


def test_another_machine_needs_tls():
    with pytest.raises(StopoutError, match="not encrypted"):
        web_session(Site("xapi", "http://lrs.example.org")).__enter__()
    assert not Site("xapi", "http://lrs.example.org", unencrypted=True).needs_tls
    assert Site("xapi", "http://localhost.example.org").needs_tls


def test_throttling_is_waited_out_and_then_given_up(monkeypatch):
    waits, answers = [], [(429, {"Retry-After": "7"}, ""), (503, {}, ""), (200, {}, [1])]
    monkeypatch.setattr("urllib3.util.retry.time.sleep", waits.append)
    with serving(lambda request: answers.pop(0)) as url:
        assert fetch(url) == [1]
    assert waits == [7, 2]
    with serving(lambda request: (429, {}, "")) as url, pytest.raises(StopoutError, match="HTTP 429"):
        fetch(url)


def test_a_silent_server_times_out(monkeypatch):
    monkeypatch.setattr(module, "ANSWER_SECONDS", 0.05)
    monkeypatch.setattr(module, "RETRY", module.RETRY.new(read=0))
    with serving(lambda request: time.sleep(0.3) or fine(request)) as url, pytest.raises(StopoutError, match="in time"):
        fetch(url)


def test_an_answer_that_is_cut_short_is_a_failure():
    with (
        serving(lambda request: (200, {"Content-Length": 99}, "[1]")) as url,
        pytest.raises(StopoutError, match="broke"),
    ):
        fetch(url)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://reader:s3cret@db/moodle",
        "postgresql://reader:s3/cret@db/moodle",
        "mysql://reader@db/moodle?password=s3cret",
        "https://key:s3cret@lrs.example.org",
        "key:s3cret@lrs.example.org",
        "https://canvas.example.org/?access_token=s3cret",
        "https://moodle.example.org/webservice/rest/server.php?a=1&wstoken=s3cret",
    ],
)
def test_an_address_with_a_secret_is_refused_and_not_repeated(url):
    with pytest.raises(StopoutError, match="holds a password") as raised:
        checked_address(url)
    assert "cret" not in str(raised.value)


def test_plain_addresses_pass():
    assert checked_address(" HTTPS://example.org:8443/moodle/ ") == "https://example.org:8443/moodle"
    assert checked_address("postgresql://reader@db:5432/moodle") == "postgresql://reader@db:5432/moodle"
