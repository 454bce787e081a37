import json
import random
from contextlib import suppress
from datetime import timedelta, timezone

import pytest
import ralph
from loopback import serving
from record_store import KEY, SECRET, TOKEN, MockStore, statement, voiding

import stopout
from stopout.connectors import xapi
from stopout.core.errors import StaleError, StopoutError
from stopout.core.options import Options
from stopout.sources.loading import open_events
from stopout.store.home import open_home
from stopout.store.kept_log import KeptLog

DAY = 24 * 60
VIEW, HAND_IN = r"\mod_page\event\course_module_viewed", r"\mod_assign\event\assessable_submitted"


def activity(log):
    with open_events(log, Options(threads=1), check=False) as loaded:
        query = "select learner_id, time, course_id, event, sum(count) from events group by all order by all"
        return loaded.workspace.db.sql(query).fetchall()


def kept(home):
    with open_home(home) as opened, opened.alone():
        return activity(KeptLog(opened))


def totals(home):
    rows = kept(home)
    return {name: sum(row[-1] for row in rows if row[0] == name) for name, *_ in rows}


def export(statements, folder):
    (path := folder / "export.jsonl").write_text("".join(json.dumps(each) + "\n" for each in statements))
    return path


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def store(home):
    """A store with one statement, to which the home is connected but from which it has not pulled."""
    with serving(store := MockStore()) as url:
        store.add(statement("ada", 0))
        store.url = f"{url}/xapi"
        stopout.connect("xapi", store.url, user=KEY, password=SECRET, home=home, pull=False)
        yield store


def test_a_token_and_the_address_of_the_statements_do_as_well(store, tmp_path):
    assert stopout.connect("xapi", f"{store.url}/statements/", token=TOKEN, home=tmp_path / "other").new_rows == 1


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ((401, {}, ""), "refused the key and secret"),
        ((403, {}, ""), "statements/read"),
        ((404, {}, ""), "HTTP 404"),
        ((200, {}, "<html>"), "other than JSON"),
        ((200, {}, {"version": ["1.0.3"]}), "no list of statements"),
        ((200, {}, {"statements": []}), "statements/read/mine"),
    ],
)
def test_a_connection_that_does_not_work_says_why(home, answer, words):
    with serving(lambda request: answer) as url, pytest.raises(StopoutError, match=words) as error:
        stopout.connect("xapi", url, user=KEY, password=SECRET, home=home)
    assert SECRET not in str(error.value)


def test_connecting_says_if_the_statements_name_no_course(store, home):
    def warned():
        return "name no course" in " ".join(
            stopout.connect("xapi", store.url, token=TOKEN, home=home, pull=False).notes
        )

    assert not warned()
    store.held[0]["context"] = {}
    assert warned()


def test_links_in_a_circle_or_to_another_server_end_the_pull(home):
    asked = []
    with serving(lambda request: asked.append(request) or (200, {}, {"statements": []})) as other:
        for more, words in (("/again", "circle"), (f"{other}/more", "Nothing was sent there")):
            answer = 200, {}, {"statements": [statement("ada", 0)], "more": more}
            with serving(lambda request, answer=answer: answer) as url, pytest.raises(StaleError, match=words):
                stopout.connect("xapi", url, token=TOKEN, home=home)
    assert not asked


def test_a_store_that_goes_by_stored_time_is_asked_only_for_what_is_new(store, home):
    for minute in range(30):
        store.add(statement("ben", minute))
    stopout.pull(home=home)
    store.add(statement("late", -300 * DAY))
    store.sent = 0
    assert stopout.pull(home=home).new_rows == 1
    assert store.sent <= 3
    assert totals(home) == {"ada": 1, "ben": 30, "late": 1}


def test_an_interrupted_pull_goes_on_from_its_last_piece(store, home, monkeypatch):
    monkeypatch.setattr(xapi, "PIECE_STATEMENTS", 15)
    for _ in range(10):
        store.add(*(statement("ben", 5) for _ in range(4)))
    store.requests_left = 13
    with pytest.raises(StaleError):
        stopout.pull(home=home)
    assert totals(home) == {"ada": 1, "ben": 29}
    store.requests_left, store.sent = None, 0
    assert stopout.pull(home=home).new_rows == 11
    assert store.sent < 15
    assert totals(home) == {"ada": 1, "ben": 40}


def test_what_the_store_had_not_got_ready_is_not_passed_over(store, home):
    store.add(statement("slow", 1), ready=False)
    store.add(statement("ben", 2))
    stopout.pull(home=home)
    store.catch_up()
    stopout.pull(home=home)
    assert totals(home) == {"ada": 1, "ben": 1, "slow": 1}


def test_a_later_voiding_cancels_its_own_statement_and_not_one_alike(store, home):
    store.add(wrong := statement("ben", 1), statement("ben", 1))
    stopout.pull(home=home)
    store.add(voiding(wrong, 2), voiding(statement("never stored", 0), 2))
    stopout.pull(home=home)
    assert totals(home) == {"ada": 1, "ben": 1}


def test_a_log_in_as_a_learner_counts_whenever_it_and_its_end_arrive(store, home):
    for arriving, own in [
        ([statement("ben", minute) for minute in (5, 20, 40, 90)], 4),
        ([statement("teacher", 10, "loggedin", logged_in_as="ben")], 2),
        ([statement("ben", 25)], 2),
        ([statement("ben", 30, "loggedout")], 3),
    ]:
        store.add(*arriving)
        stopout.pull(home=home)
        assert totals(home)["ben"] == own


def test_namesakes_on_two_sites_stay_apart(store, home):
    other = "https://other.example.org"
    for arriving, expected in [
        (statement("ada", 1), {"ada": 2}),
        (statement("ada", 2, site=other), {"ada": 2, "ada@other.example.org": 1}),
        (statement("ada", -1, site=other), {"ada@lms.example.org": 2, "ada": 2}),
    ]:
        store.add(arriving)
        stopout.pull(home=home)
        assert totals(home) == expected


def test_a_second_site_does_not_make_each_pull_read_everyones_history(store, home):
    store.add(*(statement("ada", minute) for minute in range(30)))
    store.add(statement("admin", 0, site="https://other.example.org"))
    stopout.pull(home=home)
    store.add(statement("ada", 31))
    store.sent = 0
    assert stopout.pull(home=home).new_rows == 1
    assert store.sent <= 3


def test_moodles_account_1_is_the_guest_until_it_hands_in_work(store, home):
    for minute, (verb, moodle, own) in enumerate([("viewed", VIEW, 0), ("submit", HAND_IN, 2), ("viewed", VIEW, 3)]):
        store.add(statement("1", minute, verb, moodle=moodle))
        stopout.pull(home=home)
        assert totals(home).get("1", 0) == own


def test_a_piece_of_rows_that_are_all_left_out_is_kept(store, home, monkeypatch):
    monkeypatch.setattr(xapi, "PIECE_STATEMENTS", 2)
    store.held.clear()
    store.add(statement("ben", 0, "loggedin"), statement("ben", 1, "loggedout"), statement("ben", 2))
    stopout.pull(home=home)
    assert totals(home) == {"ben": 1}


def test_an_export_and_a_pull_of_the_same_statements_count_once(store, home, tmp_path):
    store.add(statement("ada", 0))
    stopout.add(export(store.export(), tmp_path), home=home)
    assert stopout.pull(home=home).new_rows == 0
    assert totals(home) == {"ada": 2}


def test_a_large_store_that_goes_by_timestamp_is_read_again_in_shares(store, home, monkeypatch):
    monkeypatch.setattr(xapi, "CHEAP_STATEMENTS", 10)
    monkeypatch.setattr(xapi, "PULLS_PER_ROUND", 3)
    store.by, store.page = "timestamp", 10
    store.add(*(statement("ben", day * DAY) for day in range(300)))
    stopout.pull(home=home)
    store.add(statement("recent", 290 * DAY), *(statement("old", day * DAY) for day in (-50, 140, 260)))
    for _ in range(3):
        store.sent = 0
        stopout.pull(home=home)
        assert store.sent < 200 and totals(home)["recent"] == 1
    assert totals(home) == {"ada": 1, "ben": 300, "recent": 1, "old": 3}


@pytest.mark.parametrize("by", ["stored", "timestamp"])
@pytest.mark.parametrize("seed", range(2))
def test_any_arrivals_voidings_and_interruptions_end_as_one_export_does(store, home, tmp_path, monkeypatch, by, seed):
    monkeypatch.setattr(xapi, "PIECE_STATEMENTS", 14)
    chance, store.by, views = random.Random(seed), by, []

    def arrive():
        name, minute = chance.choice(["ada", "ben"]), chance.choice([0, 60 * DAY]) + 15 * chance.randrange(8)
        sort = chance.choices(["views", "voiding", "log-in as", "log-out"], [6, 2 * bool(views), 1, 1])[0]
        if sort == "views":
            views.extend(arriving := [statement(name, minute) for _ in range(chance.randint(1, 3))])
        elif sort == "voiding":
            arriving = [voiding(chance.choice(views), 70 * DAY)]
        elif sort == "log-in as":
            arriving = [statement("teacher", minute, "loggedin", logged_in_as=name)]
        else:
            arriving = [statement(name, minute, "loggedout")]
        store.add(*arriving, ready=chance.random() < 0.8)

    store.on_request = lambda: chance.random() < 0.05 and arrive()
    for _ in range(4):
        store.catch_up()
        for _ in range(4):
            arrive()
        store.requests_left = chance.choice([None, chance.randrange(20)])
        with suppress(StaleError):
            stopout.pull(home=home)
    store.catch_up()
    store.requests_left, store.on_request = None, lambda: None
    stopout.pull(home=home)
    assert kept(home) == activity(export(store.export(), tmp_path)) != []
    assert stopout.pull(home=home).new_rows == 0


@pytest.fixture(scope="module")
def ralph_url(tmp_path_factory):
    with ralph.ralph(tmp_path_factory.mktemp("ralph")) as url:
        yield url


def test_a_real_ralph_gives_the_list_that_an_export_does(ralph_url, home, tmp_path, monkeypatch):
    monkeypatch.setattr(xapi, "PIECE_STATEMENTS", 450)
    chance, zones = random.Random(0), [timezone(timedelta(hours=hours)) for hours in (0, 2, -5)]
    days = [(name, day) for name in range(20) for day in range(42 - name) if chance.random() < 0.5]
    sent = [statement(f"u{name}", day * DAY + 600 + name, zone=chance.choice(zones)) for name, day in days]
    # More than a page at one time, and more than a page within one second, where Ralph's own links skip some.
    sent += [statement("u1", 20 * DAY) for _ in range(130)]
    sent += [statement("u2", 21 * DAY + step / 60_000) for step in range(1, 150)]
    ralph.post(ralph_url, sent)
    for user, password, words in (("reader", "wrong", "refused"), ("narrow", ralph.SECRET, "statements/read/mine")):
        with pytest.raises(StopoutError, match=words):
            stopout.connect("xapi", ralph_url, user=user, password=password, home=home)
    assert stopout.connect("xapi", ralph_url, user="reader", password=ralph.SECRET, home=home).new_rows == len(sent)

    late = [statement("u3", -90 * DAY), statement("u1", 20 * DAY), voiding(sent[0], 40 * DAY)]
    late += [statement("teacher", 21 * DAY - 1, "loggedin", logged_in_as="u2")]
    ralph.post(ralph_url, late)
    listed, whole = stopout.run(home=home, pull=True), export(sent + late, tmp_path)
    assert kept(home) == activity(whole)
    assert sum(totals(home).values()) == len(sent) + 2 - 1 - 149
    columns = ["learner_id", "risk"]
    assert listed.to_pandas()[columns].equals(stopout.predict(whole).to_pandas()[columns])
    assert stopout.pull(home=home).new_rows == 0
