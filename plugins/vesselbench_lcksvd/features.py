"""The six feature maps (section 2.1), each with bright vessels on a dark ground.

The paper names the filters and none of their sizes. Those here were chosen on validation splits.
"""

from collections.abc import Callable

import cv2
import numpy as np

from vesselbench import Array, Fundus, Photo
from vesselbench_lcksvd.levels import Levels
from vesselbench_lcksvd.rim import without_rim
from vesselbench_lcksvd.tvl1 import cartoon

_GAMMA = 0.9
_LIGHT_WINDOW = (91, 91)
# Grey levels added to the light, so that the noise in dark parts is not blown up.
_DARK = 4
_DIRECTIONS = 12
_CLAHE_TILE = 32


def feature_maps(fundus: Fundus) -> Array:
    """Return H×W×6 maps from 0 to 255, in the order of `FEATURES`."""
    rgb = gamma_corrected(without_rim(fundus))
    green = rgb[..., 1].copy()
    light = cv2.stackBlur(green, _LIGHT_WINDOW) + np.float32(_DARK)
    typical = np.median(light[fundus.fov])
    green, light = green / typical, light / typical
    maps = [levels(enhance(green) / light, fundus.fov) for enhance, levels in _OF_GREEN]
    return np.dstack([*maps, Levels(percentile=98, centre=0.4, slope=11)(_clahe(rgb), fundus.fov)])


def gamma_corrected(rgb: Photo) -> Array:
    """Return the photo with HSV's V raised to a power. Hue and saturation stay as they are."""
    hsv = cv2.cvtColor(rgb / np.float32(255), cv2.COLOR_RGB2HSV)
    hsv[..., 2] = np.power(hsv[..., 2], _GAMMA)
    return cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB) * 255


def _texture(green: Array) -> Array:
    green = _blurred(green, 0.6)
    return np.asarray(cartoon(green, fidelity=0.22, iterations=60, step=0.045) - green)


def _vesselness(green: Array) -> Array:
    """Return the curvature across a valley, lessened where it curves along as well."""
    best = np.zeros_like(green)
    for sigma in (1, 1.4, 1.9):
        smooth = _blurred(green, sigma)
        xx, yy = cv2.Sobel(smooth, -1, 2, 0, ksize=1), cv2.Sobel(smooth, -1, 0, 2, ksize=1)
        xy = cv2.Sobel(smooth, -1, 1, 1, scale=0.25)
        mean, spread = (xx + yy) / 2, np.sqrt(((xx - yy) / 2) ** 2 + xy**2)
        across, along = mean + spread, mean - spread
        blobness = (along / np.maximum(across, 1e-6)).clip(-9, 9)
        np.maximum(best, sigma**0.5 * across * np.exp(-(blobness**2) / 25), out=best)
    return best


def _lines(green: Array) -> Array:
    """Return bottom-hat less top-hat across the best direction, averaged along the vessel."""
    green = _blurred(green, 0.45)
    best, total = np.full_like(green, -np.inf), np.zeros_like(green)
    for angle in np.linspace(0, np.pi, _DIRECTIONS, endpoint=False):
        across, along = _line(7, angle), _line(13, angle + np.pi / 2).astype(np.float32)
        bottom = cv2.morphologyEx(green, cv2.MORPH_BLACKHAT, across)
        top = cv2.morphologyEx(green, cv2.MORPH_TOPHAT, across)
        response = cv2.filter2D(cv2.scaleAdd(top, -0.5, bottom), -1, along / along.sum())
        np.maximum(best, response, out=best)
        total += response
    return best - 0.4 / _DIRECTIONS * total  # noise and spots answer in every direction


def _line(length: int, angle: float) -> Array:
    half = length // 2
    x, y = round(half * np.cos(angle)), round(half * np.sin(angle))
    element = np.zeros((length, length), np.uint8)
    return cv2.line(element, (half - x, half - y), (half + x, half + y), [1])


def _bottom_hat(green: Array) -> Array:
    disk = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (21, 21))
    return cv2.morphologyEx(_blurred(green, 0.8), cv2.MORPH_BLACKHAT, disk)


def _reflectance(green: Array) -> Array:
    """Return what is left without the illumination: a median, which vessels do not darken."""
    green = _blurred(green, 0.6)
    gain = 255 / green.max().clip(min=1e-6)
    illumination = cv2.medianBlur(cv2.convertScaleAbs(green, alpha=float(gain)), 31) / gain
    return np.asarray(_blurred(illumination, 2) - green)


def _clahe(rgb: Array) -> Array:
    lightness = cv2.cvtColor(_blurred(rgb, 0.4) / 255, cv2.COLOR_RGB2Lab)[..., 0]
    tiles = [max(1, round(side / _CLAHE_TILE)) for side in lightness.shape[::-1]]
    equalised = cv2.createCLAHE(8, tiles).apply(cv2.convertScaleAbs(lightness, alpha=2.55))
    return -equalised.astype(np.float32)


def _blurred(picture: Array, sigma: float) -> Array:
    return cv2.GaussianBlur(picture, (0, 0), sigma)


_OF_GREEN: tuple[tuple[Callable[[Array], Array], Levels], ...] = (
    (_texture, Levels(centre=1.4, evening=0.1)),
    (_vesselness, Levels(centre=0.9, evening=0.05, local=True)),
    (_lines, Levels(percentile=95, centre=0.5, evening=0.3)),
    (_bottom_hat, Levels(centre=1.55, slope=4.5, evening=0.1)),
    (_reflectance, Levels(percentile=80, evening=0.13, local=True)),
)
