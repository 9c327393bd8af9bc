"""Hiding the edge of the field of view, which every filter would take for a vessel."""

import cv2
import numpy as np
from scipy.ndimage import distance_transform_edt

from vesselbench import Fundus, Photo

# A mask's outermost pixels already fade into the dark.
_FADING = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9))
# Single pixels would be drawn out into streaks.
_AVERAGED = (5, 5)


def without_rim(fundus: Fundus) -> Photo:
    """Return the photo with the surround in the colour of the nearest part of the retina."""
    inside = cv2.erode(fundus.fov.view(np.uint8), _FADING).astype(np.float32)
    if not inside.any():
        return fundus.rgb
    outside = inside == 0
    edge = distance_transform_edt(outside, return_distances=False, return_indices=True)[:, outside]
    sums, weights = cv2.blur(fundus.rgb * inside[..., None], _AVERAGED), cv2.blur(inside, _AVERAGED)
    filled = fundus.rgb.copy()
    filled[outside] = np.rint(sums[*edge] / weights[*edge, None])
    return filled
