"""The seams that researchers use: training data, other models, and the examples of the manual."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from logs import day, everyone, school, visits
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import stopout

LOG = school(sizes=[80], weeks=6)
MANUAL = (Path(__file__).parent.parent / "docs/architecture.md").read_text()


@pytest.mark.parametrize("heading", ["A target", "A feature", "A model", "A source"])
def test_the_architectures_examples_run(heading):
    exec(re.search(rf"### {heading}\n.*?```python\n(.*?)```", MANUAL, re.DOTALL)[1], {"log": LOG})


def test_training_data_is_a_learners_past_beside_what_followed():
    log = pd.concat([everyone(range(30)), visits({"x": [0, 2, 12]})])
    X, y = stopout.training_data(log, as_of=day(29))
    assert X.loc[("c", "x", day(4)), ["days_absent", "active_days"]].tolist() == [2, 2]
    assert y["c", "x"][[day(4), day(5), day(12)]].tolist() == [1, 0, 1]
    assert y.index.get_level_values("day").max() == pd.Timestamp(day(22))
    _, y = stopout.training_data(log, as_of=day(29), target=stopout.staying_away("fortnight", weeks=2))
    assert y["c", "x"][[day(4), day(12)]].tolist() == [0, 1]
    assert y.index.get_level_values("day").max() == pd.Timestamp(day(15))


def test_rivals_are_scored_on_the_same_rows_and_leave_our_lists_alone():
    parity = stopout.FeatureGroup("parity", lambda rows: [("odd", rows.learner % 2)])
    rival = make_pipeline(StandardScaler(), LogisticRegression())
    result = stopout.backtest(LOG, weeks=1, target="absence", models={"logistic": rival}, feature_groups=[parity])
    np.testing.assert_array_equal(result.predictions["risk"], stopout.backtest(LOG, weeks=1).predictions["risk"])
    rows = pd.DataFrame(result.predictions).query("status == 'active'")
    figures = pd.DataFrame(result.comparison).query("metric == 'auc'").set_index("name")
    theirs, ours = (roc_auc_score(rows.absent, rows[name]) for name in ("score logistic", "score"))
    assert figures.loc["logistic", ["value", "difference"]].tolist() == pytest.approx([theirs, theirs - ours])


def test_a_feature_that_takes_a_built_in_name_is_refused():
    with pytest.raises(stopout.StopoutError, match="tenure needs a name of its own"):
        stopout.training_data(LOG, feature_groups=[stopout.FeatureGroup("mine", lambda rows: [("tenure", rows.day)])])


@pytest.mark.parametrize("command", [stopout.predict, stopout.backtest])
def test_a_result_is_short_to_print_and_keeps_text_as_text_in_a_notebook(command):
    result = command(LOG.assign(course_id="<b>"))
    assert len(repr(result)) < 200
    assert "<table" in result._repr_html_() and "<b>" not in result._repr_html_()
