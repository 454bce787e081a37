import re
import shutil
import socket
import ssl
import subprocess
import sys
from contextlib import contextmanager
from datetime import date, timedelta
from email import message_from_bytes, policy
from types import SimpleNamespace

import loopback
import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from hypothesis import given
from hypothesis import strategies as st
from logs import day

import stopout
from stopout.cli import build_app
from stopout.commands.digests import send_digests
from stopout.connectors.connector import Site
from stopout.store.connections import keep_connection
from stopout.store.digests import digest_week
from stopout.store.home import open_home
from stopout.store.models import Tutor
from stopout.store.tutor_emails import address_in
from stopout.web import accounts

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:aiosmtpd", "ignore:Requiring AUTH")
PASSWORD, APP = "glazed-teapot", "https://stopout.example.org"
ONE, TWO = "one@example.org", "two@example.org"
EMAILS = {"Tutor One": ONE, "tutor  ONE": ONE, "Tutor Two": TWO, "Tutor Two; One, Tutor": f"{TWO}; {ONE}"}
SUNDAY, NEXT_SUNDAY = day(27), day(34)


class Inbox:
    """Keeps what a server takes. `refused` are recipients, and `on_data` may give another answer to a message."""

    def __init__(self):
        self.messages, self.refused, self.on_data = [], set(), lambda server, to: None

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refused:
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if answer := self.on_data(server, envelope.rcpt_tos):
            return answer
        message = message_from_bytes(envelope.content, policy=policy.default)
        encrypted = bool(server.transport.get_extra_info("ssl_object"))
        parts = {"subject": message["Subject"], "body": message.get_content(), "headers": message}
        self.messages.append(SimpleNamespace(to=envelope.rcpt_tos, encrypted=encrypted, **parts))
        return "250 OK"

    def take(self):
        """The messages since the last call, by their one recipient."""
        messages, self.messages = self.messages, []
        by_recipient = {address: message for message in messages for address in message.to}
        assert len(by_recipient) == len(messages)
        return by_recipient


@contextmanager
def mail_server(scheme="smtp", **options):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    inbox = Inbox()
    inbox.url = f"{scheme}://127.0.0.1:{port}"
    controller = Controller(inbox, "127.0.0.1", port, server_hostname="localhost", **options)
    controller.start()
    try:
        yield inbox
    finally:
        controller.stop()


def signing_in(server, session, envelope, mechanism, given):
    return AuthResult(success=(given.login, given.password) == (b"mailer", PASSWORD.encode()), handled=False)


def set_up(home, url, **options):
    return stopout.mail(url, home=home, **{"sender": "stopout@example.org", "app_url": APP} | options)


def send(home, stale=()):
    with open_home(home) as opened:
        return send_digests(opened, list(stale))


def theirs(run, tutor):
    table = run.to_pandas()
    return table[table.tutor.str.lower().str.contains(tutor)]


@pytest.fixture(scope="module")
def listed_home(tmp_path_factory, log, roster):
    home = tmp_path_factory.mktemp("listed") / "home"
    stopout.add(log, roster=roster.assign(**{"Tutor e-mail": roster.tutor.map(EMAILS)}), home=home)
    stopout.run(home=home, as_of=SUNDAY, top=4)
    return home


@pytest.fixture
def home(listed_home, tmp_path):
    """A home with one list, of which no digest has gone out."""
    return shutil.copytree(listed_home, tmp_path / "home")


@pytest.fixture
def inbox(home):
    with mail_server() as inbox:
        set_up(home, inbox.url)
        yield inbox


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    path = tmp_path_factory.mktemp("tls") / "ca.pem"
    authority.cert_pem.write_to_path(path)
    return SimpleNamespace(context=context, ca_file=path)


def test_each_tutor_gets_their_own_counts_and_a_link_and_no_name(home, inbox):
    run = stopout.run(home=home, as_of=NEXT_SUNDAY, top=6)
    messages = inbox.take()
    assert messages.keys() == {ONE, TWO}
    for address, tutor in ((ONE, "one"), (TWO, "two")):
        own, message = theirs(run, tutor), messages[address]
        assert 0 < own.newly_at_risk.sum() < own.flagged.sum()
        assert message.subject.endswith(
            f" {own.flagged.sum()} learners to contact this week, {own.newly_at_risk.sum()} new"
        )
        assert f"{APP}/lists/2/#tutor=" in message.body
        assert not any(cell in str(message.headers) for cell in [*own.learner_id, *own["name"], *own.email])
    assert "Sent 2 digests." in run.reading


def test_names_are_of_the_tutors_own_learners_and_none_who_is_held_back(home, inbox):
    set_up(home, inbox.url, name_learners=True)
    run = stopout.run(home=home, as_of=NEXT_SUNDAY, top=8, hold_back=0.5, seed=1)
    messages = inbox.take()
    assert run.to_pandas().held_back.any()
    for address, tutor in ((ONE, "one"), (TWO, "two")):
        own = theirs(run, tutor)
        assert sorted(re.findall(r"Person No\d+", messages[address].body)) == sorted(own["name"][own.flagged])


def test_a_course_goes_by_its_title(home, inbox, roster, capsys):
    stopout.add(roster=roster.assign(course_title=roster.course_id.map({"c0": "Pottery"})), home=home)
    set_up(home, inbox.url, name_learners=True)
    build_app()(["run", "--home", str(home), "--top", "4"])
    for text in (capsys.readouterr().out, "".join(message.body for message in inbox.messages)):
        assert "Pottery" in text and "c1" in text and not re.search(r"\bc0\b", text)


def test_more_runs_in_a_week_send_nothing_and_the_next_digest_counts_from_the_last(home, inbox):
    first = theirs(stopout.run(home=home, as_of=SUNDAY, top=4), "one")
    assert len(inbox.take()) == 2
    for as_of in (SUNDAY, day(33), day(20)):
        stopout.run(home=home, as_of=as_of, top=4)
    assert inbox.take() == {}
    second = theirs(stopout.run(home=home, as_of=NEXT_SUNDAY, top=4), "one")
    new = set(second["name"][second.flagged]) - set(first["name"][first.flagged])
    assert len(new) != second.newly_at_risk.sum()
    assert inbox.take()[ONE].subject.endswith(f", {len(new)} new")


@given(st.dates(date(2020, 1, 1), date(2030, 1, 1)), st.lists(st.integers(0, 6), min_size=14, max_size=14))
def test_daily_runs_have_one_week_from_monday_however_early_each_log_ends(start, lags):
    for number, lag in enumerate(lags):
        today = start + timedelta(number)
        week = digest_week(today - timedelta(lag), today)
        assert week.isocalendar() == (*today.isocalendar()[:2], 1)


def test_a_stale_list_is_said_once_and_the_real_one_follows(home, inbox):
    for _ in range(2):
        send(home, ["The data from postgresql://db.invalid is stale."])
    messages = inbox.take()
    assert messages.keys() == {ONE, TWO}
    assert messages[ONE].subject == "stopout: your list is stale, from 28 January 2024"
    assert "db.invalid" not in messages[ONE].body
    for _ in range(2):
        send(home)
    assert ["to contact" in message.subject for message in inbox.take().values()] == [True, True]


def test_a_failed_pull_tells_the_tutors_and_still_fails_the_run(home, inbox):
    with open_home(home) as opened, loopback.serving(lambda request: (500, {}, "")) as url:
        keep_connection(opened, Site("canvas", url, token=PASSWORD), None)
        with pytest.raises(stopout.StaleError, match="Sent 2 digests, saying that the list is stale"):
            stopout.run(home=home)
    said = str(inbox.take()[ONE].headers)
    assert "is stale" in said and url not in said and PASSWORD not in said


@pytest.mark.parametrize("how", ["recipient", "message", "closing"])
def test_after_a_failure_halfway_only_what_is_owed_is_sent(home, inbox, how):
    if how == "recipient":
        inbox.refused = {ONE}
    else:
        answer = "451 Later" if how == "message" else "421 Closing"
        inbox.on_data = lambda server, to: to == [ONE] and answer
    with pytest.raises(stopout.StopoutError, match=f"refused the digest for .*{ONE}.* Sent 1 of 2"):
        send(home)
    assert inbox.take().keys() == {TWO}
    inbox.refused, inbox.on_data = set(), lambda server, to: None
    send(home)
    assert inbox.take().keys() == {ONE}


def test_a_run_that_is_killed_as_the_server_takes_a_message_does_not_repeat_it(home, inbox):
    with subprocess.Popen([sys.executable, "-m", "stopout", "run", "--home", home, "--as-of", SUNDAY]) as process:
        inbox.on_data = lambda server, to: process.kill()
    inbox.on_data = lambda server, to: None
    assert process.returncode != 0
    send(home)
    assert inbox.take().keys() == {ONE, TWO}


def test_the_list_is_kept_when_the_server_is_down(home):
    with mail_server() as inbox:
        set_up(home, inbox.url)
    with pytest.raises(stopout.StopoutError, match=r"cannot be reached.* Sent 0 of 2"):
        stopout.run(home=home, as_of=NEXT_SUNDAY)
    with mail_server() as inbox:
        set_up(home, inbox.url)
        send(home)
    assert "4 February 2024" in inbox.take()[ONE].body


def test_where_addresses_come_from(home, inbox, roster):
    tutors = ["Tutor One", "Tutor Two", "own@example.org", "Namesake", "Namesake", "Nobody; Zoë\x1b Ünal", "Left"]
    emails = [ONE, TWO, None, "a@example.org", "b@example.org", "; Z@example.org", "left@example.org"]
    rows = roster.index % len(tutors)
    table = roster.assign(tutor=[tutors[n] for n in rows], tutor_email=[emails[n] for n in rows])
    stopout.add(roster=table, home=home)
    with open_home(home):
        accounts.make_account("first@example.org", "A", tutor=Tutor.objects.get(key="tutor one"))
        accounts.make_account("b", "B", email="second@example.org", tutor=Tutor.objects.get(key="tutor two"))
        accounts.reset(accounts.make_account("c", "C", tutor=Tutor.objects.get(key="left")), active=False)
    notes, messages = send(home), inbox.take()
    assert messages.keys() == {f"{name}@example.org" for name in ("first", "second", "own", "z")}
    assert messages["z@example.org"].body.startswith("Hello Zoë Ünal,")
    assert re.search(r"No digest went to 3 tutors .*: Left, Namesake, Nobody\.", notes[1])


def test_a_new_tutor_does_not_get_the_address_of_the_one_before(home, inbox, roster):
    stopout.add(roster=roster.assign(tutor=roster.tutor.where(roster.tutor != "Tutor Two", "Tutor Three")), home=home)
    notes = send(home)
    assert inbox.take().keys() == {ONE, TWO}
    assert "Tutor Three" in notes[1]


@given(st.lists(st.sampled_from(["a", "@", "example.org", *'\r\n ,;<>"é', "Bcc:", "=?utf-8?q?b?="]), max_size=6))
def test_an_address_is_one_address_and_no_more(parts):
    for text in ("".join(parts), "".join(parts) + "a@example.org", "a@example.org" + "".join(parts)):
        assert re.fullmatch(r"[a-z.]+@[a-z.]+", address_in(text) or "none@none")


@pytest.mark.parametrize("scheme", ["smtp", "smtps"])
def test_tls_is_verified_and_the_password_is_kept_for_the_owner_alone(home, tls, scheme, monkeypatch, capsys):
    how = {"tls_context": tls.context, "auth_required": True}
    how = how if scheme == "smtp" else {"ssl_context": tls.context, "auth_require_tls": False}
    with mail_server(scheme, authenticator=signing_in, **how) as inbox:
        with pytest.raises(stopout.StopoutError, match="no certificate that can be trusted"):
            set_up(home, inbox.url, user="mailer", password=PASSWORD)
        with pytest.raises(stopout.StopoutError, match="refused the `user` or the password"):
            set_up(home, inbox.url, user="mailer", password="wrong", ca_file=tls.ca_file)
        assert stopout.mail(home=home).settings == {}
        monkeypatch.setenv("STOPOUT_MAIL_PASSWORD", PASSWORD)
        options = [
            "--user",
            "mailer",
            "--sender",
            "s@example.org",
            "--app-url",
            f"{APP}/",
            "--ca-file",
            str(tls.ca_file),
        ]
        command(inbox.url, *options, "--home", str(home))
        monkeypatch.delenv("STOPOUT_MAIL_PASSWORD")
        send(home)
    assert [message.encrypted for message in inbox.take().values()] == [True, True]
    command("--home", str(home))
    shown = capsys.readouterr().out
    assert (shown.count(f"--app-url {APP}\n"), PASSWORD in shown) == (2, False)
    holding = lambda: [path for path in home.rglob("*") if path.is_file() and PASSWORD.encode() in path.read_bytes()]  # noqa: E731
    assert [path.stat().st_mode & 0o077 for path in holding()] == [0]
    command("--off", "--home", str(home))
    assert (capsys.readouterr().out, holding(), send(home, ["Stale."])) == ("Digests are off.\n", [], [])


def command(*arguments):
    build_app()(["mail", *arguments])


def test_a_server_on_another_machine_must_offer_tls_before_it_gets_the_password(home, monkeypatch):
    tries = []

    def counting(*arguments):
        tries.append(arguments)
        return signing_in(*arguments)

    with mail_server(authenticator=counting, auth_require_tls=False) as inbox:
        monkeypatch.setattr(Site, "needs_tls", property(lambda site: not site.unencrypted))
        with pytest.raises(stopout.StopoutError, match="offers no encryption"):
            set_up(home, inbox.url, user="mailer", password=PASSWORD)
        assert tries == []
        set_up(home, inbox.url, user="mailer", password=PASSWORD, unencrypted=True)
        assert len(tries) == 1


@pytest.mark.parametrize(
    ("url", "options", "words"),
    [
        (f"smtp://mailer:{PASSWORD}@{{}}", {}, "no user or password"),
        (f"smtp://{{}}?password={PASSWORD}", {}, "must be like smtp"),
        ("{}", {}, "must be like smtp"),
        ("smtp://{}0000", {}, "must be like smtp"),
        ("smtps://{}", {}, "did not take up TLS"),
        ("smtp://{}", {"sender": "a@example.org\nBcc: b@example.org"}, "`sender` must"),
        ("smtp://{}", {"app_url": "stopout.example.org"}, "`app_url` must"),
        ("smtp://{}", {"user": "mailer", "password": ""}, "needs a password"),
        ("smtp://{}", {"user": "mailer", "password": PASSWORD}, "offers no sign-in"),
        ("smtp://{}", {"ca_file": "missing.pem"}, "cannot be read"),
    ],
)
def test_settings_that_cannot_work_are_refused_and_make_no_home(tmp_path, url, options, words):
    with mail_server() as inbox, pytest.raises(stopout.StopoutError, match=words) as refusal:
        set_up(tmp_path / "home", url.format(inbox.url.removeprefix("smtp://")), **options)
    assert PASSWORD not in str(refusal.value)
    assert not (tmp_path / "home").exists()
