"""From a vessel map to a mask: the threshold (Eq. 10) and the clean-up (section 2.5)."""

import cv2
import numpy as np

from vesselbench import Array, Mask

SMALLEST_PIECE = 20


def best_threshold(scores: Array, labels: Mask, goal: str) -> float:
    """Return the threshold that gives these pixels the best "accuracy" or "f1"."""
    vessel, background = np.sort(scores[labels]), np.sort(scores[~labels])
    # Lowering a threshold helps only when it takes in a vessel pixel.
    tp = len(vessel) - vessel.searchsorted(vessel)
    fp = len(background) - background.searchsorted(vessel)
    merit = tp - fp if goal == "accuracy" else tp / (tp + fp + len(vessel))
    return float(vessel[merit.argmax()])


def clean_up(mask: Mask, smallest: int) -> Mask:
    """Remove the pieces, and then fill the holes, that have fewer pixels than this."""
    return ~_large_pieces(~_large_pieces(mask, smallest, 8), smallest, 4)


def _large_pieces(mask: Mask, smallest: int, connectivity: int) -> Mask:
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(
        mask.view(np.uint8), connectivity=connectivity
    )
    large: Mask = (stats[:, cv2.CC_STAT_AREA] >= smallest).take(np.asarray(pieces, np.int32))
    return mask & large
