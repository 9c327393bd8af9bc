"""How wide a retina's thick vessels are, which tells its scale better than its diameter does."""

import cv2
import numpy as np

from vesselbench import Array, Mask, resize
from vesselbench_neural.scaling import box

# Observers differ over thin vessels, but all draw the cores of the thick ones.
_CORE_SHARE = 0.015
_MOST_OF_VESSEL = 0.25
_MEASURED_SIDE = 1000


def calibre(vessels: Array, fov: Mask) -> float:
    """Return the thick vessels' width as a share of the diameter, or 0 if there are none."""
    if not fov.any():
        return 0
    inside = box(fov)
    vessels, fov = vessels[inside], fov[inside]
    shape = [max(1, round(side * _MEASURED_SIDE / max(fov.shape))) for side in fov.shape]
    mask = resize(vessels.astype(np.float32), shape) >= 0.5
    depths = cv2.distanceTransform(np.pad(mask, 1).view(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1][mask]
    count = round(min(_CORE_SHARE * float(fov.mean()) * mask.size, _MOST_OF_VESSEL * len(depths)))
    if not count:
        return 0
    return 2 * float(np.partition(depths, -count)[-count:].mean()) / _MEASURED_SIDE
