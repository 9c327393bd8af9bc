"""Bringing images to the size that a network works at, and its maps back."""

from collections.abc import Sequence
from statistics import median_low

import cv2
import numpy as np

from vesselbench import Array, Example, Fundus

# Resampling blurs, which costs more than a few percent of scale do.
_CLOSE_ENOUGH = 0.04
_MOST_MEASURED = 32


def working_diameter(examples: Sequence[Example], largest: int) -> int:
    """Return the training images' median field-of-view diameter, or `largest` if that is less."""
    spread = range(0, len(examples), -(-len(examples) // _MOST_MEASURED))
    return min(median_low(examples[index].fundus.fov_diameter for index in spread), largest)


def to_diameter(fundus: Fundus, diameter: int) -> Fundus:
    """Return the fundus rescaled so that its field of view has this diameter."""
    zoom = diameter / fundus.fov_diameter
    if abs(zoom - 1) <= _CLOSE_ENOUGH:
        return fundus
    shape = [max(1, round(side * zoom)) for side in fundus.fov.shape]
    return Fundus(resize(fundus.rgb, shape), resize(fundus.fov * np.uint8(255), shape) >= 128)


def resize(picture: Array, shape: Sequence[int]) -> Array:
    """Resample to (height, width): by area when shrinking, bicubically when enlarging."""
    height, width = shape
    how = cv2.INTER_AREA if height < len(picture) else cv2.INTER_CUBIC
    return cv2.resize(picture, (width, height), interpolation=how)
