from datetime import date

import numpy as np
import pandas as pd
import pytest
from logs import day, visits

import stopout
from stopout.cli import main
from stopout.commands import run as run_module
from stopout.outreach import earlier_lists
from stopout.report.reports import Reports
from stopout.store import casework, reading
from stopout.store.choosing import Policy
from stopout.store.home import open_home
from stopout.store.models import Assignment, Detail, Entry, IssuedList, Learner, Tutor
from stopout.store.tutors import reassign

SAME = ["course_id", "learner_id", "rank", "risk", "dropout_rank", "dropout_risk", "flagged", "reasons"]


@pytest.fixture(scope="module")
def made():
    return {}


@pytest.fixture
def run(home, made, monkeypatch):
    """`stopout.run` on the home. The tests' homes hold the same log, so each forecast is made only once."""
    make_run = run_module.make_run

    def once(history, as_of, recipe, *others):
        key = as_of, recipe.top
        made[key] = made.get(key) or make_run(history, as_of, recipe, *others)
        return made[key]

    monkeypatch.setattr(run_module, "make_run", once)
    return lambda n, top=4, **options: stopout.run(home=home, as_of=day(n), top=top, **options).to_pandas()


def chosen(table, column="flagged"):
    return set(table.learner_id[table[column]])


def test_a_run_is_what_predict_gives(run, log, roster):
    expected = stopout.predict(log, roster=roster, as_of=day(13), top=4).to_pandas()
    pd.testing.assert_frame_equal(run(13)[SAME], expected[SAME], check_exact=True)


def test_a_run_on_oulad_is_what_predict_gives(data, empty):
    log = data / "oulad/events.csv.gz"
    first = pd.read_csv(log, nrows=20_000)
    as_of = str(first.time.sort_values().iloc[len(first) // 2])[:10]
    stopout.add(first, home=empty)
    tables = (
        each.to_pandas()[SAME] for each in (stopout.run(home=empty, as_of=as_of), stopout.predict(first, as_of=as_of))
    )
    pd.testing.assert_frame_equal(*tables, check_exact=True)


def test_the_contacted_snoozed_and_excused_give_their_places_to_the_next(run, home, roster):
    before = run(20).query("course_id == 'c0' and flagged").sort_values("dropout_rank").learner_id.tolist()
    with open_home(home):
        first, second, third, fourth = (Learner.objects.get(learner_id=each) for each in before)
        casework.record_contact(first, date=date.fromisoformat(day(7)))
        casework.record_contact(fourth, date=date.fromisoformat(day(6)))
        casework.record_contact(fourth, date=date.fromisoformat(day(21)))
        casework.snooze(second, date.fromisoformat(day(21)))
        casework.excuse(third)
    after = run(20).query("course_id == 'c0'").sort_values("dropout_rank")
    assert chosen(after) == set(after.learner_id[3:7]) and before[3] in chosen(after)
    assert [str(each.date()) for each in after.last_contacted.dropna()] == [day(7), day(6)]
    with open_home(home):
        assert IssuedList.objects.count() == 1 and Entry.objects.count() == len(roster)


def test_new_is_against_the_issued_list_and_old_lists_are_thinned(run, home):
    first, second = run(13, top=None, quota=1), run(20)
    assert chosen(second, "newly_at_risk") == chosen(second) - chosen(first)
    with open_home(home):
        old, new = IssuedList.objects.order_by("as_of")
        assert {each.learner.learner_id for each in reading.entries(old) if hasattr(each, "detail")} == chosen(first)
        assert all(each.detail.reasons for each in reading.entries(new))
        risks = [each.risk for each in reading.entries_of(Learner.objects.get(learner_id="sim-0001"))]
    assert risks == [table.set_index("learner_id").risk["sim-0001"] for table in (first, second)]


def test_a_kept_list_has_the_cells_of_the_run(home):
    made = stopout.run(home=home, as_of=day(20))
    table = made.to_pandas().assign(last_seen=lambda rows: rows.last_seen.dt.strftime("%Y-%m-%d"))
    table["recent_weeks"] = made.learners["recent_weeks"].tolist()
    table = table.astype(object).where(table.notna(), None).set_index(["course_id", "learner_id"])
    with open_home(home):
        for entry in reading.entries(reading.latest_list()):
            cells = reading.cells(entry, for_tutor=False)
            row = table.loc[entry.learner.course_id, entry.learner.learner_id]
            for name in ("reasons", "band", "next_step", "last_seen", "recent_weeks", "finished", "risk", "status"):
                assert cells[name] == row[name]


def test_details_go_with_their_learner_and_their_list(run, home, roster):
    run(13)
    with open_home(home):
        Learner.objects.first().delete()
        assert Detail.objects.count() == len(roster) - 1
        IssuedList.objects.all().delete()
        assert not Detail.objects.exists()


def test_each_tutor_gets_their_quota_and_a_reassignment_outlasts_the_roster(run, home):
    with open_home(home):
        assert sorted(Tutor.objects.values_list("name", flat=True)) == ["Tutor One", "Tutor Two"]
        for number, learner in enumerate(Learner.objects.all()):
            reassign(learner, [("Tutor Three", "TUTOR ONE")[number % 2]])
    assert run(13, top=None, quota=3).query("flagged").tutor.value_counts().to_dict() == {
        "Tutor One": 3,
        "Tutor Three": 3,
    }


def test_the_held_back_wait_two_weeks_and_are_not_held_again(run, home):
    first = run(13, hold_back=0.5, seed=1)
    held = chosen(first, "held_back")
    assert held and len(chosen(first)) == 8 and not held & chosen(first)
    for options in ({}, {"hold_back": 0.9, "seed": 2}):
        pd.testing.assert_frame_equal(run(13, **options), first)
    assert not held & chosen(run(20))
    third = run(27, top=30, hold_back=0.99, seed=3)
    assert held & chosen(third) and not held & chosen(third, "held_back")
    with open_home(home):
        drawn = Assignment.objects.filter(day=day(13)).values_list("learner__learner_id", "held_back", "share")
        assert set(drawn) == {(each, each in held, 0.5) for each in held | chosen(first)}


def test_someone_whom_the_wait_put_out_of_reach_is_still_put_forward(empty):
    stopout.add(visits({"gone": range(10)} | {f"n{n}": range(n % 2, 45, 2) for n in range(6)}), home=empty)
    with open_home(empty):
        Assignment.objects.create(
            learner=Learner.objects.get(learner_id="gone"), day=day(30), held_back=True, share=0.5
        )
    assert chosen(stopout.run(home=empty, as_of=day(44), top=1).to_pandas()) == {"gone"}


def test_the_draw_has_the_share_that_was_asked_for():
    policy = Policy(hold_back=0.2, key="k")
    assert np.mean([policy.holds(date(2024, 1, 1), "c", str(n)) for n in range(10_000)]) == pytest.approx(
        0.2, abs=0.015
    )


def test_tutors_cannot_tell_who_is_held_back(run, home, tmp_path, monkeypatch):
    shown, write = [], Reports.write
    monkeypatch.setattr(Reports, "write", lambda self, *rest: (shown.append(self), write(self, *rest)))
    table = run(13, hold_back=0.5, seed=1, out=tmp_path / "out", split_by="tutor")
    assert chosen(pd.read_csv(tmp_path / "out/at_risk.csv"), "held_back") == chosen(table, "held_back")
    with open_home(home):
        rows = reading.entries(reading.latest_list())
        in_app = pd.DataFrame(reading.cells(e, for_tutor=True) | {"learner_id": e.learner.learner_id} for e in rows)
    for seen in (in_app, shown[0].run.to_pandas()):
        others = seen[~seen.flagged]
        assert "held_back" not in seen and others.learner_id.is_monotonic_increasing
        judgements = others[["risk", "dropout_risk", "band", "reasons"]]
        assert (judgements.isna() | judgements.eq("")).all(axis=None)
        assert not seen[["rank", "dropout_rank"]].astype(float).fillna(0).astype(bool).any(axis=None)
    sizes = {each.label: len(each.rows) for each in shown[0].splits}
    assert sizes == {name: table.tutor.str.contains(name).sum() for name in ("Tutor One", "Tutor Two")}


def test_pages_are_read_by_index(run, home):
    run(13)
    with open_home(home):
        issued, tutor = reading.latest_list(), Tutor.objects.first()
        assert "list_order" in (plan := reading.entries(issued)[:25].explain()) and "TEMP B-TREE" not in plan
        assert "learner_id=? AND issued_id=?" in reading.entries(issued, tutor)[:25].explain()
        assert "SCAN store_entry" not in reading.entries_of(Learner.objects.first()).explain()


def test_contacts_are_read_as_typed_and_never_doubled(home, tmp_path, capsys):
    typed = tmp_path / "typed.csv"
    lines = ["Calls in January", "", "Student ID;Date;Contacted by;Notes", "SIM-0001;15/01/2024;Tutor One;=1+1", ";;;"]
    typed.write_text("\n".join([*lines, "mail0040@example.org;16/01/2024;;Café", "nobody;17/01/2024;;"]), "utf-8")
    for given, out in ((typed, "a.csv"), (typed, "b.csv"), (tmp_path / "a.csv", "c.csv")):
        main(["contacts", "--home", str(home), "--add", str(given), "--out", str(tmp_path / out)])
    assert "Left out 1 row" in capsys.readouterr().out
    assert (tmp_path / "c.csv").read_text("utf-8-sig").splitlines() == [
        "course_id,learner_id,date,by,how,note,result",
        "c0,sim-0001,2024-01-15,Tutor One,,'=1+1,",
        "c1,sim-0040,2024-01-16,,,Café,",
    ]


@pytest.mark.parametrize("options", [{"hold_back": 1}, {"hold_back": float("nan")}, {"quota": 0}, {"split_by": "shoe"}])
def test_a_refused_run_keeps_no_list(run, home, options):
    with pytest.raises(stopout.StopoutError, match=next(iter(options))):
        run(13, **options)
    with open_home(home):
        assert not IssuedList.objects.exists()


def test_only_the_weeks_without_a_kept_list_are_made_again(home, log, roster, monkeypatch):
    expected = stopout.predict(log, roster=roster, as_of=day(27), top=4).earlier
    first = chosen(stopout.run(home=home, as_of=day(13), top=4).to_pandas())
    stopout.contacts(home=home, add=pd.DataFrame({"learner_id": sorted(first), "date": day(14)}))
    stopout.run(home=home, as_of=day(20), top=4)
    days, forecast = [], earlier_lists.forecast

    def recorded(history, as_of, *others, **options):
        days.append(str(np.datetime64(as_of, "D")))
        return forecast(history, as_of, *others, **options)

    monkeypatch.setattr(earlier_lists, "forecast", recorded)
    found = stopout.run(home=home, as_of=day(27), top=4).earlier
    assert days == [day(6), day(-1)]
    tables = (pd.DataFrame(each).sort_values(["weeks_ago", "row"], ignore_index=True) for each in (found, expected))
    pd.testing.assert_frame_equal(*tables, check_exact=True)


def test_a_day_before_the_log_is_refused_by_name(home, log, roster):
    with pytest.raises(stopout.StopoutError, match="2001-01-01"):
        stopout.run(home=home, as_of="2001-01-01")
    with pytest.raises(stopout.StopoutError, match="2001-01-01"):
        stopout.predict(log, roster=roster, as_of="2001-01-01")


def test_a_run_that_cannot_write_its_files_says_that_the_list_is_kept(run, home, tmp_path):
    (tmp_path / "out/at_risk.csv").mkdir(parents=True)
    with pytest.raises(stopout.StopoutError, match="The list is kept"):
        run(20, out=tmp_path / "out")
    with open_home(home):
        assert IssuedList.objects.count() == 1
