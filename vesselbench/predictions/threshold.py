"""Choosing a threshold from the training images."""

import numpy as np

from vesselbench.contract.evidence import Ranking


def best_f1_threshold(ranking: Ranking) -> float:
    """Return the threshold that gives the best F1; in a tie, the highest."""
    tp, fp = ranking.at_or_above()
    f1 = 2 * tp / (tp + fp + tp[0])
    return float(ranking.levels[np.flatnonzero(f1 == f1.max())[-1]])
