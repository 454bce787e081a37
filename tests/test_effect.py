"""The effect command and the demo's home, from end to end."""

from datetime import date, timedelta

import pandas as pd
import pytest

import stopout
from stopout.cli import main
from stopout.commands import simulation
from stopout.commands.demo_school import fill_demo_home
from stopout.store.home import open_home
from stopout.store.models import Assignment, Contact, IssuedList, Learner
from stopout.web.views.casework import RESULTS

DAY = simulation.last_day(5)


@pytest.fixture(scope="module")
def log():
    return pd.DataFrame(simulation.simulate({"Algebra": 150}))


def test_without_a_hold_back_there_is_no_difference(log, tmp_path, capsys):
    stopout.add(log, home=tmp_path / "home")
    stopout.run(home=tmp_path / "home", as_of=DAY)
    main(["effect", "--home", str(tmp_path / "home"), "--out", str(tmp_path)])
    table = pd.read_csv(tmp_path / "effect.csv")
    assert table.outcome.tolist() == ["returned"]
    assert table[["difference", "difference_low", "difference_high"]].isna().all(axis=None)
    for text in (capsys.readouterr().out, (tmp_path / "effect.html").read_text()):
        assert "cannot show whether contact helps" in text and "--hold-back" in text


def test_a_planted_effect_is_found_once_the_log_covers_it_whoever_was_contacted(log, tmp_path):
    known = log.time < pd.Timestamp(DAY + timedelta(1))
    stopout.add(log[known], home=tmp_path)
    listed = stopout.run(home=tmp_path, as_of=DAY, top=60, hold_back=0.4, seed=1).to_pandas()
    assert "too early" in stopout.effect(home=tmp_path).headline()

    with open_home(tmp_path):
        forward = list(Assignment.objects.filter(held_back=False).values_list("learner__learner_id", flat=True))
    held = listed.learner_id[listed.held_back].tolist()
    visits = pd.DataFrame({"learner_id": forward[1:] + held[:2], "time": pd.Timestamp(DAY + timedelta(3))})
    others = log[~known & ~log.learner_id.isin(forward + held)]
    stopout.add(pd.concat([others, visits.assign(course_id="Algebra", event="video", object="item-1")]), home=tmp_path)
    dates = [DAY + timedelta(days) for days in (1, 1, 15)]
    contacts = pd.DataFrame({"course_id": "Algebra", "learner_id": [forward[0], *held[:2]], "date": dates})
    contacts.to_csv(tmp_path / "contacts.csv", index=False)
    stopout.contacts(home=tmp_path, add=tmp_path / "contacts.csv")

    result = stopout.effect(home=tmp_path)
    assert result.table["difference"] == pytest.approx([1 - 1 / len(forward) - 2 / len(held)], abs=1e-4)
    assert "helped" in result.headline()
    assert f"for 1 of the {len(forward)} put forward, and for 1 of the {len(held)} held back" in result.page()
    assert "sim-" not in result.page()


def test_the_demo_fills_its_own_home_up_to_this_week_and_no_other(tmp_path, monkeypatch):
    monkeypatch.setenv("STOPOUT_HOME", str(tmp_path / "real"))
    fill_demo_home(tmp_path / "demo")
    assert not (tmp_path / "real").exists()
    with open_home(tmp_path / "demo"):
        latest = IssuedList.objects.latest("as_of")
        assert 0 < (date.today() - latest.as_of).days <= 7
        assert latest.flagged and latest.dropout_means == "failing or withdrawing"
        assert all(each.name and each.email.endswith("@example.org") for each in Learner.objects.all())
        assert Contact.objects.latest("date").date <= date.today()
        assert set(Contact.objects.values_list("result", flat=True)) <= set(RESULTS)
    table = stopout.effect(home=tmp_path / "demo").to_pandas()
    assert table.outcome.tolist() == ["returned", "handed_in"] and table.difference.notna().all()
    with pytest.raises(stopout.StopoutError, match="not empty"):
        fill_demo_home(tmp_path / "demo")
