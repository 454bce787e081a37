"""How the lists did at finding dropouts, in words and rows, for a backtest's page and for the terminal."""

import math

from stopout.core.words import counted
from stopout.evaluation.dropouts import Dropouts
from stopout.evaluation.verdict import DROPPING_OUT, judge
from stopout.report.backtest_summary import records, with_bounds
from stopout.targets.dropout import NOT_PASSING

COUNTS = {
    "contacts": ("Contacts", "Names on all the weekly lists together."),
    "put_forward": ("Learners put forward", "Different people. A list that keeps naming the same ones reaches fewer."),
    "in_time": ("Dropped out, put forward in time", "Before the day on which they withdrew or were last seen."),
    "too_late": ("Dropped out, put forward too late", "Only after they had vanished."),
    "false_alarms": ("Put forward, but {stayed} anyway", "False alarms."),
    "median_days_ahead": ("Days ahead (median)", "From their first list to that day, for those put forward in time."),
}
METRICS = {
    "hits": ("Hits", "Of all contacts, the share that went to a learner who then dropped out."),
    "auc": ("AUC", "How often one who dropped out was ranked above a reachable classmate who did not. 0.5 is chance."),
}


def meaning(dropouts: Dropouts) -> str:
    """What counted as dropping out, as a sentence."""
    if dropouts.means == NOT_PASSING.meaning:
        return f"Dropping out here means {dropouts.means}, so only finished runs with outcomes are counted."
    return f"No replayed run has outcomes, so dropping out here means {dropouts.means}, or to the course's end."


def answer(dropouts: Dropouts) -> str:
    """The main counts, in a few sentences."""
    if not dropouts.counts:
        return "It is too early to say who dropped out: the log covers the four weeks after none of these lists."
    ours, rule = records(dropouts.counts)
    ahead = f", a median of {_days(ours['median_days_ahead'])} ahead" if ours["in_time"] else ""
    return (
        f"Of {counted(ours['learners'], 'learner')}, {ours['dropped_out']:,} dropped out. "
        f"The lists put {ours['in_time']:,} of them forward in time{ahead}. "
        f"Of the {ours['put_forward']:,} put forward, {ours['false_alarms']:,} {_stayed(dropouts)} anyway. "
        f"With as many contacts, the days-absent rule put {rule['in_time']:,} forward in time, "
        f"and {rule['false_alarms']:,} of its {rule['put_forward']:,} {_stayed(dropouts)} anyway."
    )


def verdict(dropouts: Dropouts) -> str:
    """Whether the lists ranked dropouts better than the rule did, or nothing if nobody's fate is known."""
    if not dropouts.counts:
        return ""
    auc = next(row for row in records(dropouts.metrics) if row["metric"] == "auc")
    return " ".join(judge(auc, dropouts.counts["dropped_out"][0], DROPPING_OUT)).strip()


def rows(dropouts: Dropouts) -> list[dict]:
    """A row for each count and metric, with its `label` and `meaning`, and the `model`, `rule` and `difference`."""
    if not dropouts.counts:
        return []
    shown = []
    for name, (label, words) in COUNTS.items():
        ours, rule = dropouts.counts[name].tolist()
        figures = {"model": _number(ours), "rule": _number(rule), "difference": _number(ours - rule, "+")}
        shown.append({"label": label.format(stayed=_stayed(dropouts)), "meaning": words} | figures)
    metrics = {row["metric"]: with_bounds(row) for row in records(dropouts.metrics)}
    return shown + [metrics[name] | {"label": label, "meaning": words} for name, (label, words) in METRICS.items()]


def _stayed(dropouts: Dropouts) -> str:
    return "passed" if dropouts.means == NOT_PASSING.meaning else "stayed"


def _days(days: float) -> str:
    return f"{_number(days)} day{'s' * (days != 1)}"


def _number(value: float, sign: str = "") -> str:
    return "\N{EN DASH}" if math.isnan(value) else f"{value:{sign if value else ''},.10g}"
