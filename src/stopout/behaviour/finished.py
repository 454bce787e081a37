"""Who has reached the end of a self-paced course."""

import numpy as np

from stopout.behaviour.moments import Moments


def has_finished(moments: Moments) -> np.ndarray:
    return np.zeros(len(moments.day), bool)
