"""The six feature maps (section 2.1), each with bright vessels on a dark ground.

The paper names the filters and none of their sizes. Those here were chosen on validation splits.
"""

import cv2
import numpy as np

from vesselbench import Array, Fundus, Photo
from vesselbench_lcksvd.rim import without_rim
from vesselbench_lcksvd.settings import FEATURES
from vesselbench_lcksvd.tvl1 import cartoon

P = dict(
    gamma=0.7,
    light=12.0,
    power=1.0,
    tv_blur=0.6,
    tv_fidelity=0.18,
    tv_step=0.03,
    tv_top=90.0,
    tv_centre=1.0,
    tv_slope=3.0,
    h_blur=0.0,
    h_small=1.0,
    h_large=2.8,
    h_power=1.5,
    h_beta=0.7,
    h_top=90.0,
    h_centre=1.0,
    h_slope=3.0,
    l_blur=0.6,
    l_length=15.0,
    l_along=7.0,
    l_top=90.0,
    l_centre=1.0,
    l_slope=3.0,
    d_blur=0.7,
    d_size=13.0,
    d_top=90.0,
    d_centre=1.0,
    d_slope=3.0,
    r_blur=0.6,
    r_size=21.0,
    r_top=90.0,
    r_centre=1.0,
    r_slope=3.0,
    c_blur=0.5,
    c_clip=4.0,
    c_tile=32.0,
    c_top=90.0,
    c_centre=1.0,
    c_slope=3.0,
)


def feature_maps(fundus: Fundus) -> Array:
    """Return H×W×6 maps from 0 to 255, in the order of `FEATURES`."""
    rgb = gamma_corrected(without_rim(fundus))
    return np.dstack([one(name, rgb, fundus.fov) for name in FEATURES])


def one(name, rgb, fov):
    key, enhance = _FILTERS[name]
    green = rgb[..., 1].copy()
    if name == "clahe":
        response = enhance(rgb)
    else:
        light = cv2.stackBlur(green, (odd(P["light"] * 5),) * 2) + np.float32(4)
        typical = np.median(light[fov][::7])
        response = enhance(blur(green / np.float32(typical), P[key + "_blur"])) / (
            light / typical
        ) ** np.float32(P["power"])
    return squash(response, fov, P[key + "_top"], P[key + "_centre"], P[key + "_slope"])


def odd(x):
    return int(x // 2) * 2 + 1


def blur(x, sigma):
    return cv2.GaussianBlur(x, (0, 0), sigma) if sigma else x


def gamma_corrected(rgb: Photo) -> Array:
    """Return the photo with HSV's V raised to a power. Hue and saturation stay as they are."""
    hsv = cv2.cvtColor(rgb / np.float32(255), cv2.COLOR_RGB2HSV)
    hsv[..., 2] **= P["gamma"]
    return cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB) * 255


def squash(response, fov, top, centre, slope):
    ground, vessel = np.percentile(response[fov][::5], (50, min(top, 99.5)))
    level = (response - np.float32(ground)) / np.float32(max(vessel - ground, 1e-4))
    return (127.5 + 127.5 * np.tanh(slope / 2 * (level - centre)) + 0.5).astype(np.uint8)


def _texture(green: Array) -> Array:
    return cartoon(green, P["tv_fidelity"], 60, P["tv_step"]) - green


def _vesselness(green: Array) -> Array:
    best = np.zeros_like(green)
    for sigma in np.geomspace(P["h_small"], P["h_large"], 3).tolist():
        smooth = blur(green, sigma)
        xx, yy = cv2.Sobel(smooth, -1, 2, 0, ksize=1), cv2.Sobel(smooth, -1, 0, 2, ksize=1)
        xy = cv2.Sobel(smooth, -1, 1, 1, scale=0.25)
        mean, spread = (xx + yy) / 2, cv2.magnitude((xx - yy) / 2, xy)
        across, along = mean + spread, mean - spread
        blobness = along / np.maximum(across, 1e-6)
        response = (
            sigma ** P["h_power"]
            * across
            * np.exp(-(blobness.clip(-9, 9) ** 2) / (2 * P["h_beta"] ** 2))
        )
        np.maximum(best, response, out=best)
    return best


def line(length, angle):
    element = np.zeros((odd(length),) * 2, np.uint8)
    half = len(element) // 2
    x, y = round(half * np.cos(angle)), round(half * np.sin(angle))
    return cv2.line(element, (half - x, half - y), (half + x, half + y), 1)


def _lines(green: Array) -> Array:
    bottom, top = np.zeros((2, *green.shape), np.float32)
    for angle in np.linspace(0, np.pi, 12, endpoint=False):
        element = line(P["l_length"], angle)
        bottom += cv2.morphologyEx(green, cv2.MORPH_BLACKHAT, element)
        top += cv2.morphologyEx(green, cv2.MORPH_TOPHAT, element)
    return bottom - top * np.float32(P.get("l_w", 1))


def _bottom_hat(green: Array) -> Array:
    disk = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (odd(P["d_size"]),) * 2)
    return cv2.morphologyEx(green, cv2.MORPH_BLACKHAT, disk)


def _reflectance(green: Array) -> Array:
    gain = 255 / green.max().clip(min=1e-6)
    light = cv2.medianBlur((green * gain + 0.5).astype(np.uint8), odd(P["r_size"])) / gain
    return blur(light, 2) - green


def _clahe(rgb: Array) -> Array:
    lightness = cv2.cvtColor(blur(rgb, P["c_blur"]) / 255, cv2.COLOR_RGB2Lab)[..., 0]
    tiles = [max(1, round(side / P["c_tile"])) for side in lightness.shape[::-1]]
    equalised = cv2.createCLAHE(P["c_clip"], tiles).apply((lightness * 2.55 + 0.5).astype(np.uint8))
    return -equalised.astype(np.float32)


_FILTERS = dict(
    zip(
        FEATURES,
        [
            ("tv", _texture),
            ("h", _vesselness),
            ("l", _lines),
            ("d", _bottom_hat),
            ("r", _reflectance),
            ("c", _clahe),
        ],
    )
)
