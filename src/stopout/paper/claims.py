"""What the paper says, beside what a run measured."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from stopout.paper.intervals import Estimate
from stopout.paper.protocol import METRICS
from stopout.paper.results import Names, Results

DT_ELM = ("dt-elm",)
TRADITIONAL = ("lr", "svm", "tree", "bp", "entropy-net")
BASELINES = (*TRADITIONAL, "lstm", "ga-elm")

# Accuracy, AUC and F1, in points. Where the paper gives no figure, it claims only a lead.
Figures = tuple[float | None, float | None, float | None]
UNSTATED = (None, None, None)
HEADLINE = (89.28, 85.86, 91.48)
LARGE_OVER_SMALL = (2.59, 3.41, 2.54)
LEADS: tuple[tuple[str, Names, Names, Figures], ...] = (
    ("DT-ELM leads the mean of the seven baselines", DT_ELM, BASELINES, (12.78, 22.19, 6.87)),
    *((f"DT-ELM leads {name}", DT_ELM, (name,), UNSTATED) for name in BASELINES),
    ("Feature selection helps: DT-ELM leads elm", DT_ELM, ("elm",), (2.78, 2.87, 2.41)),
    ("Enhancement helps: DT-ELM leads without-fe", DT_ELM, ("without-fe",), (2.13, 2.25, 1.98)),
    ("The tree's connections help: DT-ELM leads without-ic", DT_ELM, ("without-ic",), (0.94, 1.21, 0.90)),
    ("Enhancement matters more: without-ic leads without-fe", ("without-ic",), ("without-fe",), UNSTATED),
    ("bp and tree lead lr and svm", ("bp", "tree"), ("lr", "svm"), UNSTATED),
    ("entropy-net leads bp", ("entropy-net",), ("bp",), UNSTATED),
    ("lstm leads the five traditional baselines", ("lstm",), TRADITIONAL, UNSTATED),
    ("ga-elm leads lstm", ("ga-elm",), ("lstm",), UNSTATED),
    ("elm and ga-elm lead the five traditional baselines", ("elm", "ga-elm"), TRADITIONAL, UNSTATED),
)
SELECTED, FOREMOST = 12, ("discussion", "active_days", "effective_seconds")
"""How many features the paper's trees select, and those that it ranks highest."""

REPRODUCED, NOT_REPRODUCED, NOT_TESTED = "reproduced", "not reproduced", "not tested"
TOO_NOISY = "too noisy to tell"

TIE_IN_SCORE = 0.02
"""A tie needs an interval within two points of zero, since most of the leads that the paper states are larger."""
TIE_IN_TIME = 0.1
"""For training time, within this share of the faster one's: nobody would choose an algorithm for less."""


@dataclass(frozen=True)
class Finding:
    """One claim's figure in the paper, ours, and whether it is reproduced."""

    paper: str
    ours: str
    verdict: str
    why: str = ""


@dataclass(frozen=True)
class Claims:
    """The findings on all of the paper's claims."""

    scores: dict[str, list[Finding]]
    """A finding for each of accuracy, AUC and F1."""
    others: dict[str, Finding]


def judge_level(ours: Estimate, paper: float) -> Finding:
    """Judge a claimed score: reproduced where our mean reaches it."""
    finding = partial(Finding, f"{paper:.2f}", ours.points())
    if np.isnan(ours.mean):
        return finding(NOT_TESTED)
    if 100 * ours.mean >= paper:
        return finding(REPRODUCED)
    return finding(NOT_REPRODUCED, "lower, within noise" if 100 * ours.high >= paper else "lower")


def judge_lead(ours: Estimate, paper: float | None, tie: float = TIE_IN_SCORE) -> Finding:
    """Judge a claimed lead: reproduced where our interval lies above zero and reaches the paper's figure.

    An interval that holds zero is a tie only if it rules out the paper's figure, and a gap of `tie` either way.
    """
    finding = partial(Finding, "a lead" if paper is None else f"{paper:+.2f}", ours.points(signed=True))
    if np.isnan(ours.margin):
        return finding(NOT_TESTED, "" if np.isnan(ours.mean) else "no interval")
    reaches = paper is not None and 100 * ours.high >= paper
    if ours.low > 0:
        return finding(REPRODUCED) if paper is None or reaches else finding(NOT_REPRODUCED, "a smaller lead")
    if ours.high < 0:
        return finding(NOT_REPRODUCED, "reversed")
    return finding(NOT_REPRODUCED, TOO_NOISY if reaches or max(ours.high, -ours.low) > tie else "a tie")


def check_claims(results: Results) -> Claims:
    """Judge each of the paper's claims by a run's results."""

    def leads(measure: Callable[[str], Estimate], figures: Figures = UNSTATED) -> list[Finding]:
        return [judge_lead(measure(metric), figure) for metric, figure in zip(METRICS, figures, strict=True)]

    scores = {
        "DT-ELM's scores": [judge_level(results.mean(DT_ELM, m), at) for m, at in zip(METRICS, HEADLINE, strict=True)],
        **{claim: leads(partial(results.lead, names, over), figures) for claim, names, over, figures in LEADS},
        "DT-ELM does better on large courses": leads(partial(results.large_over_small, DT_ELM), LARGE_OVER_SMALL),
        "DT-ELM leads the baselines on small courses too": leads(
            partial(results.where(group="small").lead, DT_ELM, BASELINES)
        ),
        "DT-ELM does best in the last two weeks": leads(partial(results.late_over_early, DT_ELM)),
    }
    dropout = results.late_over_early(results.algorithms[:1], "test_dropout_rate")
    others = {
        "Dropout is higher in the last two weeks": judge_lead(dropout, None),
        "DT-ELM trains faster than every baseline": _speed(results, "dt-elm", "about 1.6 s", fastest=True),
        "LSTM trains slowest": _speed(results, "lstm", "slowest", fastest=False),
        **_selection(results),
    }
    return Claims(scores, others)


def _speed(results: Results, name: str, paper: str, fastest: bool) -> Finding:
    rivals = [rival for rival in (*BASELINES, *DT_ELM) if rival != name]
    if not results.has([name, *rivals]):
        return Finding(paper, "\N{EN DASH}", NOT_TESTED)
    seconds = {each: results.mean([each], "seconds").mean for each in (name, *rivals)}
    rival = (min if fastest else max)(rivals, key=seconds.__getitem__)
    ours = f"{1000 * seconds[name]:.1f} ms, and {rival} {1000 * seconds[rival]:.1f} ms"
    slower, faster = (rival, name) if fastest else (name, rival)
    judged = judge_lead(results.lead([slower], [faster], "seconds"), None, TIE_IN_TIME * seconds[faster])
    return Finding(paper, ours, judged.verdict, judged.why)


def _selection(results: Results) -> dict[str, Finding]:
    fewer, foremost = "The tree selects only some of the features", "Discussion, active days and time matter most"
    stated = {fewer: f"{SELECTED} on average", foremost: "the top three"}
    if not results.has(DT_ELM):
        return {claim: Finding(paper, "\N{EN DASH}", NOT_TESTED) for claim, paper in stated.items()}
    selected, ranked = results.mean(DT_ELM, "selected_features").mean, results.importances.index.tolist()
    present = [name for name in FOREMOST if name in ranked]
    places = [f"{name} is number {ranked.index(name) + 1} of {len(ranked)}" for name in present]
    lacking = " or ".join(name for name in FOREMOST if name not in ranked)
    places += [f"the log has no {lacking}"] if lacking else []
    on_top = set(present) <= set(ranked[: len(FOREMOST)])
    some_left_out = REPRODUCED if selected < len(ranked) else NOT_REPRODUCED
    same_top = NOT_REPRODUCED if not on_top else NOT_TESTED if lacking else REPRODUCED
    return {
        fewer: Finding(stated[fewer], f"{selected:.1f} of {len(ranked)}", some_left_out),
        foremost: Finding(stated[foremost], "; ".join(places), same_top),
    }
