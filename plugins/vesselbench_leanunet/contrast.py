"""The network's input: red's and green's contrast with their surroundings, whatever the light.

Blue is left out: it is noise under some cameras, and a network that trusts it fails on them.
"""

import cv2
import numpy as np

from vesselbench import Array, Fundus, resize

CHANNELS = 2

_LIGHT_SIGMA = 16
_LIGHT_SHRINK = 4
# Grey levels added to the light, so that the noise in dark parts is not blown up.
_DARK = 8
_LEAST_SPREAD = 0.005
# Some masks take in the dark edge of the picture, which would look like a vessel.
_RIM = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))


def local_contrast(fundus: Fundus) -> Array:
    """Return H×W×2 contrasts, scaled by green's mean size, and 0 outside the field of view."""
    inside = cv2.erode(fundus.fov.view(np.uint8), _RIM).astype(np.float32)
    colours = fundus.rgb[..., :CHANNELS] * inside[..., None]
    small = [-(-side // _LIGHT_SHRINK) for side in inside.shape]
    sums, weights = (
        cv2.GaussianBlur(resize(plane, small), (0, 0), _LIGHT_SIGMA / _LIGHT_SHRINK)
        for plane in (colours, inside)
    )
    light = cv2.resize(sums / weights[..., None].clip(min=1e-3), inside.shape[::-1])
    contrast = (colours - light) / (light + _DARK) * inside[..., None]
    spread = np.abs(contrast[::2, ::2, 1]).sum() / max(1, inside[::2, ::2].sum())
    contrast *= 0.5 / max(spread, _LEAST_SPREAD)
    return np.asarray(contrast.clip(-8, 8, out=contrast))
