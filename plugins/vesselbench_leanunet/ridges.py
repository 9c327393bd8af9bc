"""How wide a photo's strongest vessels look, with neither a label nor a network.

A network's own map would not do: at too large a scale it splits a vessel along its reflex, which
looks like thinner vessels, and so calls for a larger scale yet.
"""

import cv2
import numpy as np

from vesselbench import Array, Fundus
from vesselbench_leanunet.contrast import local_contrast

# A photo is measured at a third of its size, within these diameters.
_DIAMETERS = (640, 1000)
_SIGMAS = 0.9 * 1.3 ** np.arange(8)
# Lindeberg's (1998) power, under which a ridge answers most at its own width.
_POWER = 1.5
_CORE_SHARE = 0.015
_WIDTH_IN_SIGMAS = 3
_RIM = np.ones((25, 25), np.uint8)


def apparent_calibre(fundus: Fundus) -> float:
    """Return the thick vessels' width as a share of the diameter, or 0 if it cannot be told."""
    native = fundus.fov_diameter
    diameter = float(np.clip(native / 3, *_DIAMETERS))
    small = fundus.zoomed(diameter / native)
    inner = cv2.erode(small.fov.view(np.uint8), _RIM).view(bool)
    green = np.ascontiguousarray(local_contrast(small)[..., 1])
    responses = np.stack([_valleys(green, sigma)[inner] for sigma in _SIGMAS])
    strongest = responses.max(axis=0)
    if not (strongest > 0).any():
        return 0
    cores = responses[:, strongest >= np.quantile(strongest, 1 - _CORE_SHARE)]
    return _WIDTH_IN_SIGMAS * float(np.exp(np.log(_SIGMAS)[cores.argmax(axis=0)].mean())) / diameter


def _valleys(plane: Array, sigma: float) -> Array:
    """Return the curvature across a dark line, less that along it, so that spots count little."""
    blurred = cv2.GaussianBlur(plane, (0, 0), sigma)
    xx, yy, xy = (cv2.Sobel(blurred, -1, *order) for order in ((2, 0), (0, 2), (1, 1)))
    mean, spread = (xx + yy) / 2, cv2.magnitude((xx - yy) / 2, xy)
    return np.asarray(float(sigma) ** _POWER * np.minimum(mean, spread))
