"""The network's input: each colour's contrast with its surroundings, whatever the light.

Blue is noise under some cameras, and a network that trusts it fails on them. So for a strange
photo it is left out, and a fourth plane says so.
"""

import cv2
import numpy as np

from vesselbench import Array, Fundus, resize

CHANNELS = 4

_LIGHT_SIGMA = 16
_LIGHT_SHRINK = 4
# Grey levels added to the light, so that the noise in dark parts is not blown up.
_DARK = 8
_LEAST_SPREAD = 0.005
# Some masks take in the dark edge of the picture, which would look like a vessel.
_RIM = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))


def local_contrast(fundus: Fundus, strange: bool = False) -> Array:
    """Return H×W×4 planes, scaled by green's mean size, and 0 outside the field of view."""
    fov = fundus.fov.view(np.uint8)
    inside = (cv2.erode(fov, _RIM) if strange else fov).astype(np.float32)
    colours = cv2.multiply(fundus.rgb, cv2.merge([inside] * 3), dtype=cv2.CV_32F)
    small = [-(-side // _LIGHT_SHRINK) for side in inside.shape]
    sums, weights = (
        cv2.GaussianBlur(resize(plane, small), (0, 0), _LIGHT_SIGMA / _LIGHT_SHRINK)
        for plane in (colours, inside)
    )
    light = cv2.resize(sums / weights[..., None].clip(min=1e-3), inside.shape[::-1])
    red, green, blue = cv2.split((colours - light) / (light + _DARK))
    spread = np.abs((green * inside)[::2, ::2]).sum() / max(1, inside[::2, ::2].sum())
    gain = inside * (0.5 / max(spread, _LEAST_SPREAD))
    planes = [red * gain, green * gain, blue * gain * (not strange), inside * strange]
    return np.asarray(cv2.merge(planes).clip(-8, 8))


def blueness(planes: Array) -> float:
    """Return how much blue varies beside green."""
    _, green, blue, _ = np.abs(planes[::4, ::4]).sum(axis=(0, 1))
    return float(blue / max(green, 1e-6))
