import csv
import io
import re
import socket
import sqlite3
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from served import PASSWORD, Visitor, administrator, serving

import stopout
from stopout.web.urls import urlpatterns

OPEN_TO_STRANGERS = {"enter", "sign-in", "invitation"}
NAME_A_LEARNER = {"learner", "contacts", "result", "snooze", "excuse"}
OPEN_TO_TUTORS = NAME_A_LEARNER | {"account", "sign-out", "latest", "lists", "list", "templates"}
OPEN_TO_TUTORS |= {"overview", "learners", "export"}
ADMINISTRATORS_ONLY = {"team", "invite", "revoke", "connect", "pull", "disconnect"}
ROUTES = [(route, method) for route in urlpatterns for method in route.callback.methods]
every_route = pytest.mark.parametrize(("route", "method"), ROUTES, ids=[f"{m} {route.name}" for route, m in ROUTES])


def ids(rows):
    return rows[["course_id", "learner_id"]].to_dict("records")


def kept(home):
    with closing(sqlite3.connect(home / "stopout.sqlite3")) as database:
        return list(database.iterdump())


@pytest.fixture(scope="module")
def aimed(team):
    """Asks any route about Tutor B's learner, with every field that any route takes."""
    (other,) = ids(team.others[:1])
    team.owner.send(team.api + "contacts", learners=[other], date="2024-02-05", how="phone", note="Basalt's secret")
    query = {"course": other["course_id"], "id": other["learner_id"]}
    (contact,) = team.owner.get(team.api + "learner", **query).json()["contacts"]
    fields = {"learners": [*ids(team.own[:1]), other], "id": contact["id"], "date": "2024-02-06", "how": "email"}
    fields |= {"result": "replied", "until": "2030-01-01", "excused": True, "tutor": "Tutor A"}

    def ask(visitor, route, method):
        path = "/" + re.sub(r"<\w+>", "x", str(route.pattern).replace("<int:id>", team.api.split("/")[2]))
        return visitor.get(path, view="everyone", **query) if method == "GET" else visitor.send(path, **fields)

    return ask


@every_route
def test_a_stranger_learns_and_changes_nothing(team, aimed, route, method):
    before, answer = kept(team.home), aimed(Visitor(team.link), route, method)
    if route.name not in OPEN_TO_STRANGERS:
        assert answer.status == 401 or answer.headers["Location"].startswith("/sign-in")
    assert not re.search("Basalt|mber \\d|Tutor [AB]", answer.text)
    assert kept(team.home) == before
    assert answer.headers["Cache-Control"] == "no-store"
    assert re.search("script-src( 'sha256-[^']+')+;", answer.headers["Content-Security-Policy"])


@every_route
def test_the_wrong_tutor_learns_and_changes_nothing(team, aimed, route, method):
    tutor = team.owner.colleague("leaver", "Tutor A") if route.name == "sign-out" else team.tutor
    before, answer = kept(team.home), aimed(tutor, route, method)
    if route.name not in OPEN_TO_TUTORS | OPEN_TO_STRANGERS:
        assert answer.status == 403
    if route.name in NAME_A_LEARNER:
        assert answer.status == 404
    assert answer.status < 500
    assert not re.search("Basalt|Tutor B|confidential|held_back", answer.text)
    assert route.name == "sign-out" or kept(team.home) == before


def test_a_coordinator_reaches_every_learner_but_not_the_team(team, aimed):
    coordinator = team.owner.colleague("c", "Coordinator")
    for route, method in ROUTES:
        if route.name in ADMINISTRATORS_ONLY:
            assert aimed(coordinator, route, method).status == 403
        elif route.name == "learner":
            assert "Basalt's secret" in aimed(coordinator, route, method).text


def test_a_tutor_gets_exactly_their_own_learners_on_the_page_and_in_the_export(team):
    page = team.tutor.get(team.api + "learners", view="everyone").json()
    exported = csv.DictReader(io.StringIO(team.tutor.get(team.api + "export", view="everyone").text))
    assert {row["name"] for row in page["rows"]} == {row["name"] for row in exported} == set(team.own["name"])
    assert (page["total"], page["counts"]["flagged"]) == (len(team.own), team.own.flagged.sum())
    assert team.tutor.get(team.api + "learners", view="everyone", tutor="Tutor B").json()["rows"] == []


def test_a_tutor_cannot_tell_who_is_held_back(team):
    unlisted, held = team.own[~team.own.flagged], team.own[team.own.held_back].iloc[0]
    rows = team.tutor.get(team.api + "learners", view="everyone", sort="risk").json()["rows"]
    telling = ("rank", "dropout_rank", "risk", "dropout_risk", "band", "reasons", "newly_at_risk")
    assert not any(row[column] for row in rows if row["name"] in set(unlisted["name"]) for column in telling)
    by_rank = unlisted[unlisted.course_id == "c0"].sort_values("dropout_rank")["name"].tolist()
    assert [row["name"] for row in rows if row["name"] in by_rank] != by_rank
    now = team.tutor.get(team.api + "learner", course=held.course_id, id=held.learner_id).json()["risks"][-1]
    assert (now["risk"], now["rank"], now["flagged"]) == (None, None, False)


def test_revoking_ends_the_session_the_password_and_the_invitation(team):
    invitation, person = team.owner.invite("Revoked", "Tutor A"), Visitor(team.link)
    assert person.submit(invitation, new_password1="short", new_password2="short").status == 200
    assert person.submit(invitation, new_password1=PASSWORD, new_password2=PASSWORD).status == 302
    assert Visitor(team.link).get(invitation).status == 403
    elsewhere = Visitor(team.link)
    assert elsewhere.submit("/sign-in", username="REVOKED", password=PASSWORD).status == 302
    assert person.get(team.api + "learners").status == 200
    number = invitation.split("/")[2]
    team.owner.submit(f"/team/{number}/revoke")
    assert person.get(team.api + "learners").status == 401
    assert Visitor(team.link).submit("/sign-in", username="revoked", password=PASSWORD).status == 200
    # Letting them in again must not wake an old session.
    again = re.search(r'/invitation/[^"]+', team.owner.submit(f"/team/{number}/invite").text)[0]
    assert elsewhere.get(team.api + "learners").status == 401
    assert person.get(again).status == 200
    team.owner.submit(f"/team/{number}/revoke")
    assert person.get(again).status == 403


def test_tries_at_a_password_are_limited(team):
    visitor = Visitor(team.link)
    answers = [visitor.submit("/sign-in", username="nobody", password="").text for _ in range(11)]
    assert ["too many wrong" in answer for answer in answers] == [False] * 10 + [True]


def test_a_write_needs_the_token_of_our_own_page(team):
    answer = team.owner.ask("POST", team.api + "excuse", "{}", {"Content-Type": "application/json"})
    assert (answer.status, "out of date" in answer.text) == (403, True)


def test_a_request_for_another_host_name_is_refused(team):
    answer = team.owner.ask("GET", team.api + "learners", headers={"Host": "other.invalid"})
    assert (answer.status, "Basalt" in answer.text) == (400, False)


def test_behind_a_proxy_cookies_are_secure_and_the_printed_link_works_once(team):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with serving(team.home, "--url", "https://school.invalid", port=port) as link:
        assert link.startswith("https://school.invalid/enter/")
        headers = administrator(link, port).get("/account").headers
        assert "Secure" in headers["Set-Cookie"]
        assert headers["Strict-Transport-Security"]
        assert Visitor(link, port).get(urlsplit(link).path).status == 403


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"host": "0.0.0.0"}, "proxy with TLS"),
        ({"url": "http://school.invalid"}, "`url` must be like https"),
        ({"url": "https://school.invalid/stopout"}, "with no path"),
        ({"host": "school"}, "IP address"),
        ({"port": 70000}, "`port` must be"),
    ],
)
def test_an_unsafe_or_impossible_address_is_refused_before_anything_listens(tmp_path, monkeypatch, keywords, words):
    monkeypatch.delattr(socket, "create_server")
    with pytest.raises(stopout.StopoutError, match=words):
        stopout.serve(home=tmp_path / "home", **keywords)


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(stopout.StopoutError, match="another `port`"):
        stopout.serve(home=tmp_path, port=taken.getsockname()[1])
