"""Counting pixels by class and by score, for thresholds and for metrics."""

from collections.abc import Sequence

import cv2
import numpy as np

from vesselbench.contract.arrays import Array, Mask
from vesselbench.contract.evidence import Confusion, Ranking

# 16-bit probabilities never come near this. Float scores do, and are then rounded.
MOST_POOLED_LEVELS = 1 << 22

# OpenCV returns counts as float32, which holds whole numbers up to here.
_EXACT_COUNT = 1 << 24


def count_confusion(truth: Mask, predicted: Mask, region: Mask | None = None) -> Confusion:
    """Count the pixels of a region, or of the whole image."""
    pixels = truth.size
    if region is not None:
        truth, predicted = truth & region, predicted & region
        pixels = int(np.count_nonzero(region))
    tp, vessel, called = (int(np.count_nonzero(m)) for m in (truth & predicted, truth, predicted))
    return Confusion(tp, called - tp, vessel - tp, pixels - vessel - called + tp)


def count_ranking(truth: Mask, scores: Array, region: Mask | None = None) -> Ranking:
    """Count the pixels of a region, or of the whole image, by score.

    Scores of type uint8 or uint16 are probabilities, whose full scale is 1.
    """
    if region is not None:
        truth = truth & region
    if scores.dtype in (np.uint8, np.uint16):
        total, vessel = _count_levels(scores, region), _count_levels(scores, truth)
        used = np.flatnonzero(total)
        return Ranking(used / (len(total) - 1), vessel[used], (total - vessel)[used])
    levels, total = _count_distinct(scores.flatten() if region is None else scores[region])
    vessel_levels, counts = _count_distinct(scores[truth])
    vessel = np.zeros_like(total)
    vessel[levels.searchsorted(vessel_levels)] = counts
    total -= vessel
    return Ranking(levels, vessel, total)


def pool_rankings(rankings: Sequence[Ranking]) -> Ranking:
    """Return the ranking of all of these rankings' pixels together."""
    levels = np.concatenate([each.levels for each in rankings])
    order = levels.argsort(kind="stable")
    vessel = np.concatenate([each.vessel for each in rankings])
    background = np.concatenate([each.background for each in rankings])
    return _merged(levels[order], vessel[order], background[order])


def coarsen(ranking: Ranking, most_levels: int) -> Ranking:
    """Return a ranking with at most so many levels, by rounding scores down to fewer bits."""
    for bits in range(24, 0, -1):
        if len(ranking.levels) <= most_levels:
            break
        fraction, exponent = np.frexp(ranking.levels)
        levels = np.ldexp(np.floor(np.ldexp(fraction, bits)), exponent - bits)
        ranking = _merged(levels, ranking.vessel, ranking.background)
    return ranking


class RankingPool:
    """Pools any number of images' rankings in bounded memory."""

    def __init__(self) -> None:
        self._rankings: list[Ranking] = []

    def add(self, ranking: Ranking) -> None:
        """Add one image."""
        self._rankings.append(ranking)
        if sum(len(each.levels) for each in self._rankings) > 2 * MOST_POOLED_LEVELS:
            self._rankings = [coarsen(self.total(), MOST_POOLED_LEVELS)]

    def total(self) -> Ranking:
        """Return the ranking of all pixels so far."""
        return pool_rankings(self._rankings)


def _merged(rising: Array, vessel: Array, background: Array) -> Ranking:
    starts = np.flatnonzero(np.diff(rising, prepend=-np.inf))
    sums = (np.add.reduceat(counts, starts, dtype=np.int64) for counts in (vessel, background))
    return Ranking(rising[starts], *sums)


def _count_distinct(values: Array) -> tuple[Array, Array]:
    """Sort in place and count. np.unique needs three times the memory for millions of floats."""
    values.sort()
    edges = np.ones(len(values) + 1, dtype=bool)
    np.not_equal(values[1:], values[:-1], out=edges[1:-1])
    starts = np.flatnonzero(edges)
    return values[edges[:-1]], np.diff(starts)


def _count_levels(scores: Array, where: Mask | None) -> Array:
    levels = np.iinfo(scores.dtype).max + 1
    scores = np.atleast_2d(scores)
    counts = np.zeros(levels, dtype=np.int64)
    rows = max(1, _EXACT_COUNT // max(1, scores.shape[1]))
    for top in range(0, len(scores), rows):
        band = np.s_[top : top + rows]
        mask = None if where is None else np.atleast_2d(where)[band].view(np.uint8)
        counts += cv2.calcHist([scores[band]], [0], mask, [levels], [0, levels]).ravel().astype(int)
    return counts
