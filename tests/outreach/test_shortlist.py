"""Whom the report puts forward, and what it suggests."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stopout
from stopout.cli import main
from stopout.commands import simulation
from stopout.outreach.next_steps import read_next_steps
from stopout.outreach.shortlist import flag_for_absence, quotas


@pytest.mark.parametrize(
    ("risks", "expected"),
    [
        ([0.3, 0.2, 0.15] + [0.03] * 27, 2),
        ([0.05] * 30, 0),
        ([0.65] * 100, 20),
        ([0.65] * 5000, 50),
        ([0.9] * 4 + [0.01] * 6, 4),
        ([np.nan] * 30, 3),
        ([np.nan], 1),
    ],
)
def test_the_default_list_suits_a_steady_class_and_a_mooc(risks, expected):
    assert quotas(np.zeros(len(risks), int), np.array(risks), None).tolist() == [expected]


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 9), *[st.booleans()] * 2), min_size=1), st.integers(1, 4))
def test_top_takes_the_first_active_learners_who_have_neither_finished_nor_withdrawn(rows, top):
    frame = pd.DataFrame(rows, columns=["course", "days_absent", "finished", "withdrawn"]).assign(risk=0.01)
    frame["status"] = np.where(frame.days_absent < 7, "active", "lapsed")
    frame["rank"] = frame.groupby("course").cumcount(ascending=False) + 1
    expected = frame[(frame.days_absent < 7) & ~frame.finished & ~frame.withdrawn].groupby("course").tail(top)
    flagged = flag_for_absence({name: cells.to_numpy() for name, cells in frame.items()}, top)
    assert np.flatnonzero(flagged).tolist() == expected.index.tolist()


def test_new_means_not_on_last_weeks_list_and_back_means_absent_last_week():
    events = pd.DataFrame(simulation.simulate({"Algebra": 900}, weeks=5))
    first, last, now = (stopout.predict(events, as_of=simulation.last_day(n), top=80) for n in (1, 4, 5))
    table, before = now.to_pandas().set_index("learner_id"), last.table["learner_id"][last.table["flagged"]]
    assert set(table.index[table.newly_at_risk]) == set(table.index[table.flagged]) - set(before)
    assert 0 < table.newly_at_risk.sum() < 80
    lapsed = last.table["learner_id"][last.table["status"] == "lapsed"]
    assert set(table.index[table.came_back]) == set(lapsed) & set(table.index[table.status == "active"]) != set()
    assert first.table["flagged"].sum() == 80 and not first.table["newly_at_risk"].any()


def test_a_table_of_next_steps_is_read_as_a_spreadsheet_saves_it(tmp_path):
    path = tmp_path / "steps.csv"
    path.write_text('Kind;Next step\r\n Looked once ;"Écrivez; puis appelez"\r\n;\r\nSTEADY;\r\n', "utf-8-sig")
    assert read_next_steps(path) == read_next_steps(None) | {"looked_once": "Écrivez; puis appelez", "steady": ""}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("kind,next_step\nfadding,Call\n", "unknown kind fadding. The kinds are"),
        ("kind,next_step\n,Call\n", "a step with no kind"),
        ("kind,next_step\nfading,Call\nfading,Write\n", "two different steps for fading"),
        ("who,what\nfading,Call\n", "needs the columns kind and next_step"),
        ("", "steps.csv"),
        (None, "steps.csv"),
    ],
)
def test_a_bad_table_of_next_steps_is_refused_before_the_log_is_read(tmp_path, content, message):
    if content is not None:
        (tmp_path / "steps.csv").write_text(content)
    with pytest.raises(SystemExit, match=message):
        main(["predict", "no-such-log.csv", "--next-steps", str(tmp_path / "steps.csv")])


def test_the_terminal_shows_only_those_put_forward(tmp_path, capsys):
    pd.DataFrame(simulation.simulate({"Algebra": 30}, weeks=3)).to_csv(tmp_path / "log.csv", index=False)
    main(["predict", str(tmp_path / "log.csv"), "--top", "2", "--out", str(tmp_path)])
    printed, table = capsys.readouterr().out, pd.read_csv(tmp_path / "at_risk.csv")
    assert [each for each in table.learner_id if each in printed] == table.learner_id[table.flagged].tolist()
