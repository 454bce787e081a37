"""The command, from a log to its files."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from stopout import StopoutError, experiment
from stopout.cli import main
from stopout.commands.simulation import simulate
from stopout.paper import algorithms

BASELINES = ("lr", "svm", "tree", "bp", "entropy-net", "lstm", "ga-elm")
FOURTEEN = (*BASELINES, "elm", "dt-elm", "without-fe", "without-ic", "dt-elm-plus", "lightgbm", "days-absent")
QUICK = {"algorithms": "days-absent", "seeds": 1, "threads": 1}


@pytest.fixture(scope="module")
def log():
    return pd.DataFrame(simulate({"large": 600, "middle": 300, "small": 200, "tiny": 5}, weeks=7))


@pytest.fixture(scope="module")
def everything(log, tmp_path_factory):
    out = tmp_path_factory.mktemp("experiment")
    # Two weeks of a course in which many have begun to fade.
    late = log[log["time"] >= "2025-09-24"]
    experiment(late, out=out, courses="large", weeks=2, seeds=1, threads=1)
    return out


@pytest.mark.parametrize("name", FOURTEEN)
def test_each_algorithm_learns_who_will_be_absent(everything, name):
    results = pd.read_csv(everything / "results.csv")
    mine = results[results["algorithm"] == name]
    assert mine["week"].tolist() == [1, 2]
    assert mine["auc"].mean() > 0.65
    assert mine[["accuracy", "auc", "f1"]].stack().between(0, 1).all()
    assert (mine["active_test_learners"] <= mine["test_learners"]).all()


def test_a_study_has_a_short_repr_and_a_table_whose_text_is_escaped(log):
    study = experiment(log[log["course_id"] == "large"].assign(course_id="<b>large"), weeks=3, **QUICK)
    assert repr(study) == "<Study: 1 algorithm, 1 course, 3 weeks, 1 seed>"
    assert "<td>&lt;b&gt;large</td>" in study._repr_html_()


def test_the_files_hold_the_papers_figures_and_claims(everything):
    header = (everything / "results.csv").read_text().splitlines()[0]
    assert header.startswith("algorithm,course_id,week,accuracy,auc,f1,seconds,")
    page = (everything / "report.html").read_text("utf-8")
    for part in ("Figure 2", "Figure 3", "Figure 4", "Figure 5", "Table 4", "Table 7", "Dropout by week"):
        assert part in page
    assert "Figure 6" not in page, "one course is neither small nor large"
    auc = pd.read_csv(everything / "results.csv").query("algorithm == 'dt-elm'")["auc"].mean()
    assert f"| AUC | 85.86 | {100 * auc:.2f} |" in (everything / "claims.md").read_text("utf-8")


def test_results_depend_neither_on_what_else_is_run_nor_on_the_number_of_processes(log):
    wide = experiment(log, algorithms="lr,dt-elm", weeks=5, seeds=2, threads=2).to_pandas()
    narrow = experiment(log, algorithms="dt-elm", courses="middle", weeks=4, seeds=1, threads=1).to_pandas()
    same = wide.query("algorithm == 'dt-elm' and course_id == 'middle' and week <= 4 and seed == 1")
    columns = ["week", "accuracy", "auc", "f1"]
    np.testing.assert_allclose(same[columns], narrow[columns])
    assert wide.groupby("seed")["auc"].mean().nunique() == 2


def test_what_cannot_be_scored_is_named(log):
    study = experiment(log, **QUICK)
    assert set(study.to_pandas()["course_id"]) == {"large", "middle", "small"}
    assert "No week could be scored in tiny." in study.notes
    assert any("Raise `weeks`" in note for note in study.notes)


def test_courses_takes_ids_and_a_file_of_dates_together(log, tmp_path, capsys):
    log.to_csv(tmp_path / "log.csv", index=False)
    (tmp_path / "terms.csv").write_text("course_id,start,end\nlarge,2025-09-01,2025-09-30\n")
    courses = ["--courses", "large,middle", str(tmp_path / "terms.csv")]
    quick = ["--algorithms", "days-absent", "dt-elm", "--seeds", "1", "--threads", "1"]
    main(["experiment", str(tmp_path / "log.csv"), *courses, *quick, "--out", str(tmp_path)])
    results = pd.read_csv(tmp_path / "results.csv")
    assert results.groupby("course_id")["week"].max().to_dict() == {"large": 3, "middle": 5}
    assert "Figure 6" in (tmp_path / "report.html").read_text("utf-8")
    assert f"Wrote {len(results)} results" in capsys.readouterr().out


def test_a_course_id_stays_text(log, tmp_path):
    name = "=<img src=x onerror=alert(1)></script>"
    experiment(log.replace({"course_id": {"large": name}}), courses=name, out=tmp_path, **QUICK)
    assert "<img src=x" not in (tmp_path / "report.html").read_text("utf-8")
    assert set(pd.read_csv(tmp_path / "results.csv")["course_id"]) == {"'" + name}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"algorithms": "lr,forest"}, "forest is not known: choose from lr, svm"),
        ({"courses": "x" * 300}, "neither a file nor a course of this log, which has large, middle"),
        ({"courses": 0}, "`courses` must be at least 1"),
        ({"courses": "tiny"}, "nothing to train and test on"),
        ({"weeks": 0}, "`weeks` must be at least 1"),
        ({"seeds": -1}, "`seeds` must be at least 1"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(log, given, message):
    with pytest.raises(StopoutError, match=message):
        experiment(log, **QUICK | given)


def test_a_log_of_one_week_has_no_outcome(log):
    with pytest.raises(StopoutError, match="known outcome"):
        experiment(log[log["time"] < "2025-09-09"], **QUICK)


def test_a_missing_extra_says_what_to_install(log, monkeypatch):
    monkeypatch.setattr(algorithms, "find_spec", lambda name: None)
    with pytest.raises(StopoutError, match=r'lstm and lightgbm .* pip install "\.\[paper\]" .* `algorithms` lr,svm,'):
        experiment(log)
    assert experiment(log, **QUICK).results.algorithms == ["days-absent"]


def test_the_extra_is_not_imported_until_an_algorithm_needs_it():
    code = "import sys, stopout; stopout.experiment; print({'keras', 'jax', 'lightgbm'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_dt_elm_plus_reaches_its_target_on_kdd_cup_2015(data):
    results = experiment(data / "kdd2015-daily", algorithms="dt-elm-plus", seeds=1).to_pandas()
    assert len(results) == 50
    assert results["auc"].mean() >= 0.82
