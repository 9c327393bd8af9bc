"""What a metric is computed from: confusion counts, a ranking, or the masks themselves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vesselbench.contract.arrays import Array, Mask

_LEVELS = 1 << 16
# bincount copies its input to 64 bits, which is quickest in pieces that fit the cache.
_CHUNK = 1 << 18


@dataclass(frozen=True)
class Confusion:
    """Pixel counts for the vessel class. They are Python integers, which cannot overflow."""

    tp: int
    fp: int
    fn: int
    tn: int

    def __post_init__(self) -> None:
        """Turn NumPy's integers into Python's."""
        for name in ("tp", "fp", "fn", "tn"):
            object.__setattr__(self, name, int(getattr(self, name)))

    @classmethod
    def of(cls, truth: Mask, predicted: Mask, region: Mask | None = None) -> "Confusion":
        """Count the pixels of a region, or of the whole image."""
        pixels = truth.size
        if region is not None:
            truth, predicted = truth & region, predicted & region
            pixels = int(np.count_nonzero(region))
        tp, vessel, called = (
            int(np.count_nonzero(m)) for m in (truth & predicted, truth, predicted)
        )
        return cls(tp, called - tp, vessel - tp, pixels - vessel - called + tp)


@dataclass(frozen=True, eq=False)
class Ranking:
    """How many pixels of each class have each score: every threshold's counts at once.

    Attributes:
        levels: The distinct scores, rising.
        vessel: How many vessel pixels have each.
        background: How many other pixels have each.
    """

    levels: Array
    vessel: Array
    background: Array

    @classmethod
    def of(cls, truth: Mask, scores: Array, region: Mask | None = None) -> "Ranking":
        """Count the pixels of a region, or of the whole image.

        Scores of type uint8 or uint16 are probabilities, whose full scale is 1.
        """
        if region is not None:
            truth, scores = truth[region], scores[region]
        truth, scores = truth.ravel(), scores.ravel()
        if scores.dtype in (np.uint8, np.uint16):
            total, vessel = _count_levels(scores), _count_levels(scores[truth])
            used = np.flatnonzero(total)
            levels, total, vessel = used / np.iinfo(scores.dtype).max, total[used], vessel[used]
        else:
            levels, total = np.unique(scores, return_counts=True)
            places = np.searchsorted(levels, np.sort(scores[truth]))
            vessel = np.bincount(places, minlength=len(levels))
        return cls(levels.astype(np.float64), vessel, total - vessel)

    @classmethod
    def pooled(cls, rankings: Sequence["Ranking"]) -> "Ranking":
        """Return the ranking of all of these rankings' pixels together."""
        levels = np.concatenate([each.levels for each in rankings])
        order = levels.argsort(kind="stable")
        vessel = np.concatenate([each.vessel for each in rankings])
        background = np.concatenate([each.background for each in rankings])
        return cls._merged(levels[order], vessel[order], background[order])

    def coarsened(self, most_levels: int) -> "Ranking":
        """Return a ranking with at most so many levels, by rounding scores down to fewer bits."""
        ranking = self
        for bits in range(24, 0, -1):
            if len(ranking.levels) <= most_levels:
                break
            fraction, exponent = np.frexp(ranking.levels)
            levels = np.ldexp(np.floor(np.ldexp(fraction, bits)), exponent - bits)
            ranking = self._merged(levels, ranking.vessel, ranking.background)
        return ranking

    def at_or_above(self) -> tuple[Array, Array]:
        """Return the true and false positives with each level as the threshold, as floats."""
        tp, fp = (c[::-1].cumsum(dtype=np.float64)[::-1] for c in (self.vessel, self.background))
        return tp, fp

    @classmethod
    def _merged(cls, rising: Array, vessel: Array, background: Array) -> "Ranking":
        starts = np.flatnonzero(np.diff(rising, prepend=-np.inf))
        return cls(
            rising[starts], np.add.reduceat(vessel, starts), np.add.reduceat(background, starts)
        )


@dataclass(frozen=True, eq=False)
class Masks:
    """One image's masks, for metrics of shape. Both are cleared outside the region.

    Attributes:
        truth: H×W, the observer's vessels.
        predicted: H×W, the method's.
        region: H×W, the pixels that count.
        fov_diameter: In pixels, for tolerances that should scale with the camera.
    """

    truth: Mask
    predicted: Mask
    region: Mask
    fov_diameter: int


def _count_levels(scores: Array) -> Array:
    counts = np.zeros(_LEVELS, dtype=np.int64)
    for start in range(0, len(scores), _CHUNK):
        counts += np.bincount(scores[start : start + _CHUNK], minlength=_LEVELS)
    return counts
