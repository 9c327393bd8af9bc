"""Choosing a threshold from the training images."""

import numpy as np

from vesselbench.contract.evidence import Ranking

# 16-bit probabilities never come near this. Float scores do, and are then rounded.
MOST_POOLED_LEVELS = 1 << 22


class RankingPool:
    """Pools any number of images' rankings in bounded memory."""

    def __init__(self) -> None:
        self._rankings: list[Ranking] = []

    def add(self, ranking: Ranking) -> None:
        """Add one image."""
        self._rankings.append(ranking)
        if sum(len(each.levels) for each in self._rankings) > 2 * MOST_POOLED_LEVELS:
            self._rankings = [self.total().coarsened(MOST_POOLED_LEVELS)]

    def total(self) -> Ranking:
        """Return the ranking of all pixels so far."""
        return Ranking.pooled(self._rankings)


def best_f1_threshold(ranking: Ranking) -> float:
    """Return the threshold that gives the best F1; in a tie, the highest."""
    tp, fp = ranking.at_or_above()
    f1 = 2 * tp / (tp + fp + tp[0])
    return float(ranking.levels[np.flatnonzero(f1 == f1.max())[-1]])
