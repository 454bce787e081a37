"""How the lists did at finding dropouts, in words and rows, for a backtest's page and for the terminal."""

import math

from stopout.core.words import counted
from stopout.evaluation.dropouts import Dropouts
from stopout.evaluation.verdict import DROPPING_OUT, FEWEST_CASES_TO_JUDGE
from stopout.report import backtest_summary as summary
from stopout.report.backtest_summary import NO_FIGURE, can_judge, records, with_bounds, withheld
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
    """Whether the lists ranked dropouts better than the rule did, and whether the rule still reached more of them."""
    if not dropouts.counts:
        return ""
    found, (ours, rule) = summary.verdict(dropouts.tallies, DROPPING_OUT), records(dropouts.counts)
    for when, counts in (("in time", ("in_time",)), ("in time or too late", ("in_time", "too_late"))):
        by_lists, by_rule = (sum(each[name] for name in counts) for each in (ours, rule))
        if by_rule > by_lists:
            return (
                f"{found} With the same contacts, the rule reached more different dropouts {when}: "
                f"{by_rule:,} against {by_lists:,}."
            )
    return found


def repeats(dropouts: Dropouts) -> str:
    """How many contacts went to someone who had been named before, and what that does to the counts."""
    if not dropouts.counts:
        return ""
    ours, rule = (dropouts.counts["contacts"] - dropouts.counts["put_forward"]).tolist()
    if not ours:
        return ""
    return (
        f"Of the {dropouts.counts['contacts'][0]:,} contacts, {ours:,} repeat a name from an earlier list, as do "
        f"{rule:,} of the rule's. Repeats reach nobody new, so the rule can reach more different dropouts even where "
        "it ranks them worse. In weekly use, stopout run passes over anyone contacted in the last two weeks and names "
        "the next learner. That is not replayed here, for the lists or for the rule."
    )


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
    if not can_judge(dropouts.tallies):
        return shown
    rates = [metrics[name] | {"label": label, "meaning": words} for name, (label, words) in METRICS.items()]
    if dropouts.counts["contacts"][0] < FEWEST_CASES_TO_JUDGE:
        rates[0] = withheld(rates[0], "too few were put forward")
    return shown + rates


def _stayed(dropouts: Dropouts) -> str:
    return "passed" if dropouts.means == NOT_PASSING.meaning else "stayed"


def _days(days: float) -> str:
    return f"{_number(days)} day{'s' * (days != 1)}"


def _number(value: float, sign: str = "") -> str:
    return NO_FIGURE if math.isnan(value) else f"{value:{sign if value else ''},.10g}"
