"""The effect in plain words and counts, for its page and for the terminal."""

import math

from stopout.core.words import counted
from stopout.evaluation.effect import CLEAR_MARGIN, Comparison, Trial

OUTCOMES = {
    "returned": ("Came back", "Active in the two weeks after the list."),
    "handed_in": ("Handed work in", "In the two weeks after the list, of those who had work due in them."),
    "passed": ("Passed", "In courses that have ended. Those held back could be contacted after their two weeks."),
}
NO_HOLD_BACK = (
    "Those put forward are at their low point, and many come back unprompted, so comparing before and after would show "
    "an effect even where there is none. To find out, make the weekly lists with `hold_back` at a share such as 0.2: "
    "that share of the newly chosen, picked by chance, then wait two weeks."
)
WEEKS_A_YEAR = 52


def verdict(trial: Trial) -> str:
    """Whether putting learners forward brought them back, in one sentence."""
    returned = trial.comparisons[0]
    if not trial.draws:
        return "Nobody has been held back, so these lists cannot show whether contact helps."
    if not returned.measured:
        return "It is too early to say whether contact helps."
    if returned.difference_low > 0:
        return "Putting learners forward helped: more of them came back."
    if returned.difference_high < 0:
        return "Fewer of those put forward came back than of those held back."
    if returned.more_weeks:
        return "No effect of contact shows so far, but the answer is not yet clear."
    return "No effect of contact shows: about as many came back either way."


def finding(comparison: Comparison) -> str:
    """The difference and its interval, as so many learners in a hundred."""
    if not comparison.measured:
        return "There are too few in one of the groups to compare them."
    figures = (comparison.difference, comparison.difference_low, comparison.difference_high)
    best, low, high = (f"{abs(figure) * 100:.1f} {'fewer' if figure < 0 else 'more'}" for figure in figures)
    return f"That is {best} in every 100 put forward. The true figure could be anywhere from {low} to {high}."


def in_counts(comparison: Comparison) -> str:
    """One outcome's counts and its finding, in one line."""
    return (
        f"{OUTCOMES[comparison.outcome][0]}: {comparison.put_forward_yes:,} of {comparison.put_forward:,} put forward, "
        f"and {comparison.held_back_yes:,} of {comparison.held_back:,} held back. {finding(comparison)}"
    )


def next_step(trial: Trial) -> str:
    """How many more weeks a clear answer needs, or how to get one at all. Empty where it is clear."""
    weeks = trial.comparisons[0].more_weeks
    if not trial.draws or math.isnan(weeks):
        return NO_HOLD_BACK
    if not weeks:
        return ""
    need = (
        f"A clear answer, to within {CLEAR_MARGIN * 100:.0f} in 100 either way, needs about "
        f"{counted(int(weeks), 'more week')} of lists like these."
    )
    sooner = " Longer lists, more courses, or a share nearer to a half would bring it sooner, as would a large effect."
    return need + sooner * (weeks > WEEKS_A_YEAR)


def notes(trial: Trial) -> list[str]:
    """Who was really contacted, and who is not counted."""
    contacted, said = trial.contacted, []
    if followed := contacted.put_forward + contacted.held_back:
        said.append(
            f"A contact was recorded for {contacted.put_forward_yes:,} of the {contacted.put_forward:,} put forward, "
            f"and for {contacted.held_back_yes:,} of the {contacted.held_back:,} held back. Each counts in the group "
            "that chance gave them, contacted or not."
        )
    if waiting := trial.draws - followed:
        said.append(f"This leaves out {waiting:,} for whom the log does not cover both weeks after the list.")
    return said
