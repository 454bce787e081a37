"""How next week's absence was foreseen among active learners, for a backtest's page and for the terminal."""

from stopout.core.tables import Table, take
from stopout.evaluation.tallies import Tallies
from stopout.evaluation.verdict import FEWEST_CASES_TO_JUDGE, WEEKS_ABSENCE
from stopout.report import backtest_summary as summary
from stopout.report.backtest_summary import NO_FIGURE, can_judge, records, with_bounds, withheld

METRICS = {
    "precision": ("Precision", "Of those {who}, the share who were absent."),
    "recall": ("Recall", "Of those who were absent, the share {who}."),
    "auc": ("AUC", "How often an absentee was ranked above a classmate who stayed. 0.5 is chance."),
    "accuracy": ("Accuracy", "The share called right, if a risk of 50% or more calls an absence. {baseline}"),
    "f1": ("F1", "Of those calls, a balance of how many were right and how many absences they found."),
    "brier": ("Brier score", "How far the risks were from what happened. 0 is perfect."),
}


def answer(tallies: Tallies, by_dropout: bool) -> str:
    """The main counts. Lists that go `by_dropout` are not those counted here, and the words say so."""
    if not tallies:
        return "No active learner's next week is known."
    count = records(tallies["overall"])[0]
    lists = "Lists by next week's risk were not made here. They would have had" if by_dropout else "The lists had"
    return (
        f"{lists} {count['put_forward']:,} put forward, {count['caught']:,} absent the next week. "
        f"With as many names, the days-absent rule would have found {count['caught_by_rule']:,}. "
        f"In all, {count['positive']:,} of {count['names']:,} were absent, counting a learner once each week."
    )


def verdict(tallies: Tallies, by_dropout: bool) -> str:
    """Whether next week's risk ranked active learners better than chance and the rule did."""
    question = WEEKS_ABSENCE._replace(lists="Next week's risks were") if by_dropout else WEEKS_ABSENCE
    return summary.verdict(tallies, question)


def rows(metrics: Table, tallies: Tallies, by_dropout: bool) -> list[dict]:
    """A row for each metric, with its `label` and `meaning`. There are none if the data are too few to judge."""
    if not can_judge(tallies):
        return []
    count, figures = records(tallies["overall"])[0], overall(metrics, "active")
    words = {
        "who": "whom such a list would name" if by_dropout else "put forward",
        "baseline": f"Calling nobody absent scores {1 - count['positive_with_risk'] / max(count['with_risk'], 1):.3f}.",
    }
    shown = []
    for name, (label, meaning) in METRICS.items():
        row = figures[name] | {"label": label, "meaning": meaning.format(**words)}
        if name == "f1" and not figures[name]["rule"].value:  # none of the rule's rates reaches 50%
            row |= {"rule": NO_FIGURE, "difference": NO_FIGURE}
        shown.append(withheld(row, why) if (why := _why_no_figure(name, count)) else row)
    return shown


def overall(metrics: Table, population: str) -> dict[str, dict]:
    """Each metric of a population over all courses and weeks, by name."""
    table = take(metrics, (metrics["population"] == population) & (metrics["scope"] == "overall"))
    return {row["metric"]: with_bounds(row) for row in records(table)}


def _why_no_figure(metric: str, count: dict) -> str:
    if metric in ("precision", "recall") and count["put_forward"] < FEWEST_CASES_TO_JUDGE:
        return "too few were put forward"
    if metric in ("accuracy", "f1", "brier") and count["positive_with_risk"] < FEWEST_CASES_TO_JUDGE:
        return "too few absences followed a list that gave a risk"
    if metric in ("accuracy", "f1") and count["called"] < FEWEST_CASES_TO_JUDGE:
        return f"{'hardly any' if count['called'] else 'no'} risk reached 50%, so there are no calls to score"
    return ""
