"""The rule that derives a field of view from a photo."""

import cv2
import numpy as np

from vesselbench.contract.arrays import Array, Mask, Photo

# Part of every fit's key and every result's identity: raise it whenever a mask could change.
FOV_RULE_VERSION = 1

_DIMMEST_RETINA = 12
_BRIGHTEST_BORDER = 70
_BORDER_TO_RETINA = 0.45
_CORNER_SHARE = 0.04
_NECK_SHARE = 0.04
_LEAST_AREA_SHARE = 0.05
_LEAST_SOLIDITY = 0.98
_RECTANGLE_FILL = 0.98
_RISES = (1.1, 1.2, 1.35)


def derive_fov(rgb: Photo) -> Mask | None:
    """Return the largest region that is brighter than the photo's border, with its holes filled.

    A photo with no dark border is all field of view. None means that nothing in it is lit.
    """
    red, green, blue = cv2.split(rgb)
    return _lit_region(cv2.medianBlur(cv2.max(cv2.max(red, green), blue), 5))


def _lit_region(brightness: Array) -> Mask | None:
    retina = _retina_level(brightness)
    if retina < _DIMMEST_RETINA:
        return None
    border = _border_level(brightness, min(_BRIGHTEST_BORDER, _BORDER_TO_RETINA * retina))
    if border is None:
        return np.ones(brightness.shape, dtype=bool)

    outline = _aperture(brightness, _edge_level(brightness, border, retina))
    if outline is None or cv2.contourArea(outline) < _LEAST_AREA_SHARE * brightness.size:
        return None
    region = np.zeros(brightness.shape, dtype=np.uint8)
    cv2.fillPoly(region, [outline], 1)

    left, top, width, height = cv2.boundingRect(outline)
    box = np.s_[top : top + height, left : left + width]
    if width * height < brightness.size and region[box].mean() > _RECTANGLE_FILL:
        # A rectangle is a picture between black bars, and may have a paler border of its own.
        inner = _lit_region(brightness[box])
        if inner is not None:
            region[box] = inner
    return region.view(bool)


def _border_level(brightness: Array, darker_than: float) -> int | None:
    """Return the second brightest of the dark corners. Others may hold text, glare or retina."""
    side = max(1, round(_CORNER_SHARE * min(brightness.shape)))
    ends = (np.s_[:side], np.s_[-side:])
    corners = sorted(int(np.median(brightness[y, x])) for y in ends for x in ends)
    dark = [level for level in corners if level < darker_than]
    return dark[-2:][0] if dark else None


def _retina_level(brightness: Array) -> int:
    height, width = brightness.shape
    middle = brightness[height // 4 : height - height // 4, width // 4 : width - width // 4]
    return int(np.percentile(middle[::4, ::4], 75))


def _edge_level(brightness: Array, border: int, retina: int) -> int:
    """Return the level in the histogram's valley between border and retina.

    The aperture's edge is sharp, so few pixels have its levels, while an unevenly lit border
    and a dim retina both have many. The valley's dark end keeps the most retina.
    """
    below = np.bincount(brightness[::2, ::2].ravel(), minlength=256).cumsum()
    levels = np.arange(border + 4, max(border + 5, (border + retina) // 2))
    reach = 2 + levels // 24
    density = (below[levels + reach] - below[levels - reach]) / reach
    return int(levels[np.argmax(density <= 2 * density.min())])


def _aperture(brightness: Array, level: int) -> Array | None:
    """Return the outline at this level, mended if it is not convex, as apertures nearly are."""
    first = _largest_outline(brightness > level)
    if first is None or _is_convex(first):
        return first
    # Either glow on the border sticks out, which a higher level sheds, or a shadow bites in.
    for rise in _RISES:
        outline = _largest_outline(brightness > round(level * rise))
        if outline is not None and _is_convex(outline):
            return outline
    return cv2.convexHull(first)


def _is_convex(outline: Array) -> bool:
    return cv2.contourArea(outline) >= _LEAST_SOLIDITY * cv2.contourArea(cv2.convexHull(outline))


def _largest_outline(lit: Mask) -> Array | None:
    """Return the outline of the largest piece, less any text that hangs on it by a neck."""
    neck = round(_NECK_SHARE * min(lit.shape)) | 1
    core = cv2.morphologyEx(lit.view(np.uint8), cv2.MORPH_OPEN, np.ones((neck, neck), np.uint8))
    pieces, _ = cv2.findContours(core, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return max(pieces, key=cv2.contourArea, default=None)
