import shutil

import duckdb
import pandas as pd
import pytest
from logs import day, visits

import stopout
from stopout.cli import main
from stopout.store import reading
from stopout.store.home import open_home
from stopout.store.models import Contact, IssuedList

WORK = pd.DataFrame(
    [("c0", "sim-0001", "Old essay", day(5), day(4)), ("c0", "sim-0002", "Essay", day(18), day(17))],
    columns=["course_id", "learner_id", "item", "due", "submitted"],
)


@pytest.fixture(scope="module")
def used_once(templates, tmp_path_factory):
    home = shutil.copytree(templates / "filled", tmp_path_factory.mktemp("used") / "home")
    stopout.add(work=WORK, home=home)
    notes = {"sim-0001": "a private matter", "sim-0002": "sits with Person No0001", "sim-0040": "another matter"}
    stopout.contacts(home=home, add=pd.DataFrame({"learner_id": list(notes), "date": day(2), "note": notes.values()}))
    stopout.run(home=home, as_of=day(6), top=30, hold_back=0.3)
    main(["run", "--home", str(home), "--as-of", day(20), "--top", "30"])
    return home


@pytest.fixture
def used(used_once, tmp_path):
    return shutil.copytree(used_once, tmp_path / "used")


def found(home, *words):
    """Which of the words are in any byte of the home, or in any cell of its compressed files."""
    content = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    with duckdb.connect() as db:
        content += "".join(str(db.read_parquet(str(path)).fetchall()) for path in home.rglob("*.parquet")).encode()
    return [word for word in words if word.encode() in content]


def test_a_learner_is_erased_from_every_byte_and_stays_so(used, log, roster):
    traces = ["sim-0001", "Person No0001", "person no0001", "mail0001", "a private matter"]
    assert found(used, *traces) == traces
    erased = stopout.forget(home=used, learner="MAIL0001@example.org")
    assert (erased.learners, erased.rows) == (1, (log.learner_id == "sim-0001").sum())
    assert found(used, *traces, "sim-0002") == ["sim-0002"]
    assert stopout.add(log, roster=roster, work=WORK, home=used).new_rows == 0
    assert not found(used, *traces)
    assert stopout.forget(home=used, learner="sim-0001").rows == 0
    with open_home(used):
        issued = reading.latest_list()
        assert [each.flagged for each in reading.entries(issued, flagged=True)] == [True] * issued.flagged
        assert issued.listed == reading.entries(issued).count() == len(roster) - 1


def test_a_course_is_erased_and_stays_so(used, log, roster):
    traces = ["sim-0040", "mail0040", "another matter", '"c1"', "'c1'"]
    assert found(used, *traces) == traces
    main(["forget", "--home", str(used), "--course", "C1"])
    stopout.add(log, roster=roster, home=used)
    assert not found(used, *traces)
    assert set(stopout.run(home=used, as_of=day(20)).table["course_id"]) == {"c0"}


def test_all_before_a_day_is_erased_and_stays_so(used, log):
    assert stopout.forget(home=used, before=day(7)).rows == (log.time < day(7)).sum()
    assert stopout.add(log, work=WORK, home=used).new_rows == 0
    assert found(used, "a private matter", "Old essay", "Essay") == ["Essay"]
    with open_home(used):
        assert [str(each.as_of) for each in IssuedList.objects.all()] == [day(20)] and not Contact.objects.exists()


@pytest.mark.parametrize(
    "what", [{}, {"learner": "nobody"}, {"course": "c9"}, {"before": "2199-01-01"}, {"learner": " "}]
)
def test_a_mistake_erases_nothing(used, what):
    with pytest.raises(stopout.StopoutError):
        stopout.forget(home=used, **what)
    assert len(found(used, "sim-0001", "a private matter")) == 2 and (used / "results").exists()


def test_a_later_export_does_not_bring_back_an_item_named_after_the_forgotten(empty, log):
    log = log.assign(object=log.object.mask(log.index % 50 == 0, "Blog of sim-0003"))
    stopout.add(log, home=empty)
    stopout.forget(home=empty, learner="sim-0003")
    assert stopout.add(log, home=empty).new_rows == 0
    assert not found(empty, "sim-0003")


def test_a_refused_addition_leaves_no_trace(home):
    def counts():
        return {path.name: path.read_bytes() for path in (home / "counts").iterdir()}

    before, strangers = counts(), pd.DataFrame({"course_id": "new", "learner_id": ["x1", "x2", "x3"]})
    with pytest.raises(stopout.StopoutError, match="matches nobody"):
        stopout.add(visits({f"refused{n}": range(9) for n in range(5)}, "new"), roster=strangers, home=home)
    assert counts() == before
    assert not found(home, "refused1")
