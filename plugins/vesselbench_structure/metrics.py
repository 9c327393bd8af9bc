"""The structure metrics. docs/evaluation.md defines them, with their empty cases."""

import math
from collections.abc import Callable

import numpy as np

from vesselbench import Array, Mask, Masks
from vesselbench_structure.shapes import Shape, shapes

# Lengths are given at DRIVE's scale, whose fields of view are about this wide.
_DRIVE_DIAMETER = 540
_TOLERANCE = 2
_THICK_WIDTH = 3


def cldice(masks: Masks) -> float:
    """Return the harmonic mean of the share of each mask's skeleton inside the other mask."""
    truth, predicted = shapes(masks)
    precision = _share(truth.holds(predicted.skeleton()))
    recall = _share(predicted.holds(truth.skeleton()))
    return 2 * precision * recall / (precision + recall) if precision and recall else 0.0


def hd95(masks: Masks) -> float | None:
    """Return the larger of the two directed 95th percentiles of distances between boundaries."""
    truth, predicted = shapes(masks)
    if not truth.pixels().size:
        return None
    if not predicted.pixels().size:
        return math.hypot(*masks.truth.shape)
    directed = (a.distances(b.boundary()) for a, b in ((truth, predicted), (predicted, truth)))
    return max(float(np.percentile(distances, 95)) for distances in directed)


def nsd(masks: Masks) -> float:
    """Return the share of both boundaries that lies within the tolerance of the other."""
    truth, predicted = shapes(masks)
    if not truth.pixels().size or not predicted.pixels().size:
        return 0.0
    both = [truth.distances(predicted.boundary()), predicted.distances(truth.boundary())]
    return _share(np.concatenate(both) <= _tolerance(masks)) or 0.0


def betti0(masks: Masks) -> float:
    """Return the absolute difference in the number of pieces."""
    truth, predicted = shapes(masks)
    return abs(truth.pieces() - predicted.pieces())


def betti1(masks: Masks) -> float:
    """Return the absolute difference in the number of holes."""
    truth, predicted = shapes(masks)
    return abs(truth.holes() - predicted.holes())


def cal(masks: Masks) -> float | None:
    """Return connectivity × area × length (Gegúndez-Arias et al. 2012)."""
    truth, predicted = shapes(masks)
    if not truth.pixels().size:
        return None
    if not predicted.pixels().size:
        return 0.0
    connectivity = 1 - min(1, betti0(masks) / truth.pixels().size)
    area = _near_share(truth, predicted, Shape.pixels, _tolerance(masks))
    length = _near_share(truth, predicted, Shape.skeleton, _tolerance(masks))
    return float(connectivity * area * length)


def se_thin(masks: Masks) -> float | None:
    """Return the share of the thin vessels' pixels that were found."""
    truth, predicted = shapes(masks)
    return _share(predicted.holds(truth.pixels()[~truth.thick(_thick_radius(masks))]))


def se_thick(masks: Masks) -> float | None:
    """Return the share of the thick vessels' pixels that were found."""
    truth, predicted = shapes(masks)
    return _share(predicted.holds(truth.pixels()[truth.thick(_thick_radius(masks))]))


def _near_share(a: Shape, b: Shape, part: Callable[[Shape], Array], radius: int) -> float:
    """Return the share of the union of two masks' parts that lies near the other mask."""
    ours, theirs = part(a), part(b)
    shared = np.count_nonzero(np.isin(ours, theirs, kind="table"))
    near = np.count_nonzero(b.reaches(ours, radius)) + np.count_nonzero(a.reaches(theirs, radius))
    return float((near - shared) / (len(ours) + len(theirs) - shared))


def _tolerance(masks: Masks) -> int:
    return max(1, round(_TOLERANCE * masks.fov_diameter / _DRIVE_DIAMETER))


def _thick_radius(masks: Masks) -> int:
    return max(1, round((_THICK_WIDTH * masks.fov_diameter / _DRIVE_DIAMETER - 1) / 2))


def _share(found: Mask) -> float | None:
    return float(found.mean()) if found.size else None
