"""From a vessel map to a mask: the threshold (Eq. 10) and the clean-up (section 2.5)."""

from collections.abc import Sequence

import cv2
import numpy as np

from vesselbench import Array, Mask, in_threads

SMALLEST_PIECE = 20
# The thresholds tried mark these multiples of as many pixels as the labels do.
_AMOUNTS = np.arange(0.64, 1.3, 0.04)
_EVERY_NTH_PIXEL = 7


def best_threshold(images: Sequence[tuple[Array, Mask, Mask]], goal: str) -> float:
    """Return the threshold whose cleaned masks have the best "accuracy" or "f1".

    Each image is its scores, its label and the pixels that count.
    """
    sample = np.concatenate([scores[fov][::_EVERY_NTH_PIXEL] for scores, _, fov in images])
    vessel = sum(np.count_nonzero(label & fov) for _, label, fov in images)
    share = vessel / sum(np.count_nonzero(fov) for *_, fov in images)
    thresholds = np.quantile(sample, (1 - share * _AMOUNTS).clip(min=0), method="higher")

    def counts(image: tuple[Array, Mask, Mask]) -> Array:
        scores, label, fov = image
        masks = (clean_up((scores >= each) & fov, SMALLEST_PIECE) & fov for each in thresholds)
        return np.array([(np.count_nonzero(m & label), np.count_nonzero(m)) for m in masks])

    hits, marked = np.sum(list(in_threads(counts, images)), axis=0).T
    merit = 2 * hits - marked if goal == "accuracy" else hits / (marked + vessel)
    return float(thresholds[merit.argmax()])


def clean_up(mask: Mask, smallest: int) -> Mask:
    """Remove the pieces, and then fill the holes, that have fewer pixels than this."""
    return ~_large_pieces(~_large_pieces(mask, smallest, 8), smallest, 4)


def _large_pieces(mask: Mask, smallest: int, connectivity: int) -> Mask:
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(
        mask.view(np.uint8), connectivity=connectivity
    )
    large: Mask = (stats[:, cv2.CC_STAT_AREA] >= smallest).take(np.asarray(pieces, np.int32))
    return mask & large
