"""What holds for every connector, tried with one that serves a list of rows."""

import shutil
import stat
from dataclasses import replace
from datetime import UTC, datetime

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from logs import activity_of, day

import stopout
from stopout.cli import main
from stopout.connectors.connector import Checked, Piece, write_table
from stopout.store.connections import stale
from stopout.store.home import open_home
from stopout.store.kept_log import KeptLog
from stopout.store.models import Connection, IssuedList

URL = "https://platform.example.org"
TOKEN = "t0ken-of-the-platform"


class Platform:
    def __init__(self, log):
        self.rows = log.sort_values("time").to_dict("records")
        self.known, self.size, self.fails_after = len(self.rows), 2000, None
        self.tables, self.sites = {}, []

    def secret_needed(self, site):
        return "password" if site.user else "token"

    def check(self, site):
        if not (site.token or site.password):
            raise stopout.StopoutError("Sign in.")
        return Checked(replace(site, password=None, token=TOKEN))

    def pull(self, site, cursor, folder):
        self.sites.append(site)
        for number, start in enumerate(range(cursor.get("row", 0), self.known, self.size)):
            if number == self.fails_after:
                raise stopout.StopoutError(f"The server says that {site.token} is busy.")
            rows = self.rows[start : min(start + self.size, self.known)]
            yield Piece({"row": start + len(rows)}, [write_table(folder / "log.csv", rows, list(rows[0]))], True)
        paths = {name: write_table(folder / f"{name}.csv", rows, list(rows[0])) for name, rows in self.tables.items()}
        yield Piece({"row": self.known}, **paths)


@pytest.fixture
def platform(log, monkeypatch):
    platform = Platform(log)
    for module in ("commands.connect", "store.pulling"):
        monkeypatch.setattr(f"stopout.{module}.connector_for", lambda site: platform)
    return platform


def listed(home, **options):
    return stopout.run(home=home, **options).to_pandas().set_index("learner_id")


@settings(max_examples=6)
@given(st.lists(st.tuples(st.integers(1, 30), st.sampled_from([None, 0, 1, 2])), min_size=1, max_size=3))
def test_interrupted_pulls_lose_and_double_nothing(platform, templates, tmp_path_factory, pulls):
    home = shutil.copytree(templates / "empty", tmp_path_factory.mktemp("pulled") / "home")
    platform.rows, platform.known, platform.size = [platform.rows[0]] * 100, 0, 11
    stopout.connect("xapi", URL, token=TOKEN, home=home, pull=False)
    for more, platform.fails_after in [*pulls, (0, None)]:
        platform.known += more
        try:
            stopout.pull(home=home)
        except stopout.StaleError:
            assert platform.fails_after is not None
    with open_home(home) as opened:
        assert activity_of(KeptLog(opened)).visits.actions.sum() == platform.known


def test_a_failed_pull_leaves_the_last_list_and_says_what_is_stale(platform, empty, log):
    platform.known //= 2
    stopout.connect("xapi", URL, token=TOKEN, home=empty)
    main(["run", "--home", str(empty)])
    before = (empty / "results/at_risk.csv").read_bytes()
    platform.known, platform.size, platform.fails_after = len(platform.rows), 500, 1
    with pytest.raises(SystemExit, match=rf"{URL} is stale.* \[secret\] is busy"):
        main(["run", "--home", str(empty)])
    assert (empty / "results/at_risk.csv").read_bytes() == before
    with open_home(empty):
        assert (IssuedList.objects.count(), len(stale())) == (1, 1)
    platform.fails_after = None
    pd.testing.assert_series_equal(listed(empty).risk, stopout.predict(log).to_pandas().set_index("learner_id").risk)
    with open_home(empty):
        assert stale() == []


def test_no_list_is_made_for_a_day_that_was_not_pulled(platform, empty):
    stopout.connect("xapi", URL, token=TOKEN, home=empty)
    with open_home(empty):
        Connection.objects.update(pulled_at=datetime.fromisoformat(day(21)).replace(hour=12, tzinfo=UTC))
    assert len(listed(empty, pull=False, as_of=day(20)))
    with pytest.raises(stopout.StaleError, match="No list is made"):
        stopout.run(home=empty, pull=False)


def test_a_token_is_for_the_owner_alone_and_a_password_is_not_kept(platform, empty, monkeypatch):
    monkeypatch.setenv("STOPOUT_PASSWORD", "my-own-passw0rd")
    stopout.connect("moodle", URL, user="teacher", home=empty)
    main(["run", "--home", str(empty)])
    files = {path: path.read_bytes() for path in empty.rglob("*") if path.is_file()}
    assert not any(b"my-own-passw0rd" in content for content in files.values())
    (holder,) = (path for path, content in files.items() if TOKEN.encode() in content)
    assert stat.S_IMODE(holder.stat().st_mode) == 0o600
    monkeypatch.delenv("STOPOUT_PASSWORD")
    with pytest.raises(stopout.StaleError, match=r"Set STOPOUT_PASSWORD\."):
        stopout.run(home=empty)
    stopout.disconnect(URL + "/", home=empty)
    assert TOKEN not in holder.read_text()
    assert len(listed(empty))


def test_no_site_gets_the_password_of_another(platform, empty, monkeypatch):
    monkeypatch.setenv("STOPOUT_PASSWORD", "first-passw0rd")
    stopout.connect("moodle", URL, user="teacher", home=empty, pull=False)
    stopout.connect("moodle", "https://second.example.org", user="teacher", password="other", home=empty, pull=False)
    stopout.connect("xapi", "https://third.example.org", token=TOKEN, home=empty, pull=False)
    with pytest.raises(stopout.StaleError, match="STOPOUT_PASSWORD_SECOND_EXAMPLE_ORG"):
        stopout.pull(home=empty)
    assert [site.password for site in platform.sites] == ["first-passw0rd", None]


def test_a_connection_that_fails_makes_no_home(platform, tmp_path):
    with pytest.raises(stopout.StopoutError, match="Sign in"):
        stopout.connect("xapi", URL, home=tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_pulled_tables_are_the_whole_truth_but_for_what_the_user_gave(platform, empty, roster):
    people = roster[roster.course_id == "c0"].to_dict("records")
    first, second, third = (person["learner_id"] for person in people[:3])
    handed_in = {"course_id": "c0", "learner_id": second, "due": day(10), "submitted": day(9)}
    work = [handed_in | {"item": name} for name in ("Essay", "Deleted")]
    platform.tables = {"roster": people, "work": work}
    stopout.add(roster=pd.DataFrame({"learner_id": [first, second], "tutor": "Chosen", "status": "active"}), home=empty)
    stopout.connect("xapi", URL, token=TOKEN, home=empty)
    with open_home(empty):
        Connection.objects.update(pulled_at=datetime.fromisoformat(day(21)).replace(tzinfo=UTC))
    platform.tables = {"roster": people[1:], "work": work[:1]}
    run = stopout.run(home=empty)
    table = run.to_pandas().set_index("learner_id")
    assert table.withdrawn[[first, second, third]].tolist() == [True, False, False]
    assert table.tutor[[second, third]].tolist() == ["Chosen", "Tutor Two"]
    assert set(run.work["item"]) == {"Essay"}


def test_a_pull_does_not_bring_back_the_forgotten(platform, empty, roster):
    platform.tables, gone = {"roster": roster.to_dict("records")}, platform.rows[-1]["learner_id"]
    platform.known //= 2
    stopout.connect("xapi", URL, token=TOKEN, home=empty)
    assert gone in listed(empty).index
    stopout.forget(learner=gone, home=empty)
    platform.known = len(platform.rows)
    assert gone not in listed(empty).index


def test_someone_who_was_pulled_and_never_listed_is_forgotten_by_their_address(platform, empty, roster, log):
    platform.tables = {"roster": roster.to_dict("records")}
    stopout.connect("xapi", URL, token=TOKEN, home=empty)
    erased = stopout.forget(learner=roster.email[3], home=empty)
    assert (erased.learners, erased.rows) == (1, (log.learner_id == roster.learner_id[3]).sum())


def test_two_sites_do_not_fill_one_course(platform, empty):
    stopout.connect("xapi", URL, token=TOKEN, home=empty)
    with pytest.raises(stopout.StaleError, match=f"already pulls a course .* from {URL}"):
        stopout.connect("xapi", "https://second.example.org", token=TOKEN, home=empty)


def test_one_damaged_row_does_not_block_pulls(platform, empty):
    stopout.connect("xapi", URL, token=TOKEN, home=empty)
    platform.rows.append(platform.rows[-1] | {"time": "1970-01-01 00:00:00"})
    platform.known += 1
    assert "impossible time (1)" in " ".join(stopout.run(home=empty).reading)


def test_a_time_zone_holds_from_before_the_first_pull(platform, empty, log):
    stopout.connect("xapi", URL, token=TOKEN, home=empty, timezone="Asia/Tokyo", pull=False)
    stopout.connect("xapi", URL, token=TOKEN, home=empty, pull=False)
    stopout.add(log.head(50), home=empty)
    stopout.pull(home=empty)
    assert platform.sites[-1].timezone == "Asia/Tokyo"


def test_a_time_zone_can_be_given_until_the_first_list(platform, empty, tmp_path):
    platform.rows, platform.known = [row | {"time": f"{row['time']}Z"} for row in platform.rows], 2000
    stopout.connect("xapi", URL, token=TOKEN, home=empty)
    used = shutil.copytree(empty, tmp_path / "used")
    stopout.connect("xapi", URL, token=TOKEN, home=empty, timezone="Asia/Tokyo")
    with open_home(empty) as opened:
        ours = activity_of(KeptLog(opened)).visits
    expected = activity_of(pd.DataFrame(platform.rows[:2000]), timezone="Asia/Tokyo").visits
    assert (ours.day.tolist(), ours.actions.tolist()) == (expected.day.tolist(), expected.actions.tolist())
    stopout.run(home=used)
    with pytest.raises(stopout.StopoutError, match="with no time zone"):
        stopout.connect("xapi", URL, token=TOKEN, home=used, timezone="Asia/Tokyo")


@pytest.mark.parametrize("stop", ["choose", "disconnect"])
def test_a_course_that_is_no_longer_pulled_does_not_look_absent(platform, empty, log, stop):
    early = [row for row in platform.rows if str(row["time"]) < day(28)]
    late, platform.known = pd.DataFrame(platform.rows[len(early) :]), len(early)
    stopout.connect("xapi", URL, token=TOKEN, home=empty)
    before = listed(empty).risk
    if stop == "choose":
        stopout.connect("xapi", URL, token=TOKEN, home=empty, course="c0")
    else:
        stopout.disconnect(URL, home=empty)
    pd.testing.assert_series_equal(listed(empty).risk, before)
    stopout.add(late[late.course_id == "c0"], home=empty)
    run = stopout.run(home=empty)
    assert set(run.to_pandas().course_id) == {"c0"}
    assert f"taken to have ended: c1 ({day(27)})" in " ".join(run.notes)
    stopout.add(late, home=empty)
    pd.testing.assert_series_equal(listed(empty).risk, stopout.predict(log).to_pandas().set_index("learner_id").risk)


def test_a_log_that_has_stopped_while_pulls_succeed_is_said(platform, empty):
    stopout.connect("xapi", URL, token=TOKEN, home=empty)
    assert f"no class's activity after {day(34)}" in " ".join(stopout.run(home=empty).warnings)
    assert "no class's activity" not in " ".join(stopout.run(home=empty, as_of=day(34)).warnings)
