"""All that a backtest found, as its page and the terminal show it."""

from dataclasses import dataclass

from stopout.core.tables import Table
from stopout.evaluation.dropouts import Dropouts
from stopout.evaluation.fairness import Fairness
from stopout.evaluation.tallies import Tallies


@dataclass(frozen=True, repr=False)
class Findings:
    """How the lists of past weeks turned out."""

    predictions: Table
    """The columns of predictions.csv."""
    metrics: Table
    """The columns of metrics.csv."""
    comparison: Table
    """Each model's overall figures on the target that it learned."""
    fairness: list[Fairness]
    """For next week's absence."""
    notes: list[str]
    dropouts: Dropouts
    """How many of those who dropped out were put forward in time, beside the days-absent rule."""
    dropout_fairness: list[Fairness]
    absences: Tallies
    """How many active learners a list by next week's risk puts forward, and how many of them were absent."""
    by_dropout: bool
    """Whether the lists put forward those likely to drop out."""
    options: str
    """How the lists were made, in a sentence."""
