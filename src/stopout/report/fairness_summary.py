"""Which groups the lists serve worse, in words, for a backtest's page and for the terminal."""

from stopout.evaluation.fairness import BORDERLINE, CLEAR, MEASURES, Fairness
from stopout.report.backtest_summary import records

OPENINGS = {
    "clear": "A clear gap, larger than chance would explain.",
    "borderline": "Borderline: chance could explain this gap, but seldom gives one so large.",
}


def strength(p: float) -> str:
    """How sure a gap with this p-value is: "clear", "borderline", or nothing.

    >>> [strength(p) for p in (0.001, 0.048, 0.052, 0.4)]
    ['clear', 'borderline', 'borderline', '']
    """
    return "clear" if p < CLEAR else "borderline" if p < BORDERLINE else ""


def verdict(fairness: Fairness) -> str:
    """Which gaps between groups are clear or borderline, and who fares worse, in a few sentences."""
    groups, hidden = records(fairness.table), fairness.hidden
    if not groups:
        return "Fewer than two groups are large enough to show safely, so none is compared."
    sentences = []
    for level, opening in OPENINGS.items():
        if gaps := [gap for measure in MEASURES for gap in _gaps(fairness, measure, level)]:
            sentences += [opening, *gaps]
    if not sentences:
        least, *_, most = sorted(groups, key=lambda row: row["missed_rate"])
        sentences = [
            "No gap is larger than chance and the groups' courses would explain, though small groups can hide one.",
            f"The share missed runs from {_missed(least)} to {_missed(most)}.",
        ]
    if hidden:
        sentences.append(f"{hidden} {'group is' if hidden == 1 else 'groups are'} too small to show.")
    return " ".join(sentences)


def _gaps(fairness: Fairness, measure: str, level: str) -> list[str]:
    """A sentence for each group that stands out. Of two groups, one's loss is the other's gain, so it is said once."""
    groups = records(fairness.table)
    standing_out = [place for place, row in enumerate(groups) if strength(row[f"{measure}_p"]) == level]
    # Above zero where a group is missed more, has its risk understated more, or is ranked worse.
    excess = fairness.table[measure] - fairness.table[f"{measure}_expected"]
    harm = {"missed_rate": excess, "calibration_gap": -excess, "abroca": fairness.auc[:, 1] - fairness.auc[:, 0]}[
        measure
    ]
    if len(groups) == 2:
        standing_out = [int(harm.argmax())] if strength(fairness.table[f"{measure}_p"].min()) == level else []
    sentences = []
    for place in standing_out:
        row, (own, others) = groups[place], fairness.auc[place]
        against = f" against {_missed(groups[1 - place])}," if len(groups) == 2 else ""
        facts = {
            "missed_rate": f"{row['missed_rate']:.0%} missed,{against} "
            f"where its courses alone would give {row['missed_rate_expected']:.0%}",
            "calibration_gap": f"its risk was {_error(row['calibration_gap'])}, "
            f"where its courses alone would make it {_error(row['calibration_gap_expected'])}",
            "abroca": f"its learners were ranked in the right order {own:.0%} of the time, and others {others:.0%}",
        }
        sentences.append(f"Group {row['group']} fares {'worse' if harm[place] > 0 else 'better'}: {facts[measure]}.")
    return sentences


def _missed(row: dict) -> str:
    return f"{row['missed_rate']:.0%} for {row['group']}"


def _error(gap: float) -> str:
    return f"{100 * abs(gap):.1f} points too {'low' if gap < 0 else 'high'}"
