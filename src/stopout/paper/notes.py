"""What a reader must know of a run before trusting its figures."""

from collections.abc import Iterator, Mapping, Sequence

from stopout.core.words import counted, some
from stopout.paper.cells import Cell
from stopout.paper.protocol import FEWEST_OF_A_CLASS, can_be_scored


def notes_on(cells: Sequence[Cell], groups: Mapping[str, str], weeks_left: int) -> Iterator[str]:
    """The run's notes: unusual labels, and what was left out."""
    scored = [cell for cell in cells if can_be_scored(cell)]
    if short := _weeks_labelled(scored, "short"):
        yield (
            f"Week {short}: the log holds only part of the week after, so the label is absence in that part. "
            "This raises dropout, accuracy and F1. The paper must have done the same to score five weeks."
        )
    if official := _weeks_labelled(scored, "official"):
        yield f"Week {official}: the label is the data set's own, for the days after the log ends."
    if skipped := len(cells) - len(scored):
        yield (
            f"Left out {skipped:,} of {len(cells):,} course-weeks, in which fewer than {FEWEST_OF_A_CLASS} learners "
            f"stayed or fewer than {FEWEST_OF_A_CLASS} were absent."
        )
    if unscored := sorted(set(groups) - {cell.course for cell in scored}):
        yield f"No week could be scored in {some(unscored)}."
    if weeks_left > 0:
        yield f"The courses have labels for up to {counted(weeks_left, 'more week')}. Raise `weeks` to score those too."


def _weeks_labelled(cells: Sequence[Cell], label: str) -> str:
    return ", ".join(map(str, sorted({cell.week for cell in cells if cell.label == label})))
