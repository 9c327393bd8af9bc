"""Hiding the edge of the field of view, which every filter would take for a vessel."""

import cv2
import numpy as np
from scipy.ndimage import distance_transform_edt

from vesselbench import Fundus, Photo

# A mask's outermost pixels already fade into the dark.
_FADING = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))


def without_rim(fundus: Fundus) -> Photo:
    """Return the photo with the retina mirrored into the surround, across the nearest edge."""
    inside = cv2.erode(fundus.fov.view(np.uint8), _FADING).view(bool)
    if not inside.any():
        return fundus.rgb
    ys, xs = np.nonzero(~inside)
    edge = distance_transform_edt(~inside, return_distances=False, return_indices=True)[:, ys, xs]
    mirrored = (2 * edge - (ys, xs)).clip(0, np.array(inside.shape)[:, None] - 1)
    source = np.where(inside[*mirrored], mirrored, edge)
    filled = fundus.rgb.copy()
    filled[ys, xs] = fundus.rgb[*source]
    return filled
