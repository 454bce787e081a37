"""What training gives back, whatever the algorithm."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Fitted:
    """A trained algorithm."""

    score: Callable[[np.ndarray], np.ndarray]
    """Higher means likelier to be absent. Only the order counts, since the protocol sets the threshold."""
    selected: np.ndarray | None = None
    """The columns in use, for an algorithm that selects some."""
    importances: np.ndarray | None = None
    """Each column's share of the information that the algorithm's tree gains."""
