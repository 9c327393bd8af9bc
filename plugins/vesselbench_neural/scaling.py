"""Bringing images to the size that a network works at."""

from collections.abc import Sequence
from statistics import median_low

import cv2
import numpy as np

from vesselbench import Example, Fundus, Mask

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
    return fundus if abs(zoom - 1) <= _CLOSE_ENOUGH else fundus.zoomed(zoom)


def box(fov: Mask, margin: float = 0) -> tuple[slice, slice]:
    """Return the box around a field of view, widened by this share of its diameter."""
    left, top, width, height = cv2.boundingRect(fov.view(np.uint8))
    spare = round(margin * max(width, height))
    rows = slice(max(0, top - spare), top + height + spare)
    return rows, slice(max(0, left - spare), left + width + spare)
