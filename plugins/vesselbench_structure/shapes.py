"""What the metrics need of a mask, each computed once for all of them."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from weakref import WeakKeyDictionary

import cv2
import numpy as np
from skimage.morphology import skeletonize

from vesselbench import Array, Mask, Masks

_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


def _once[Value](method: Callable[..., Value]) -> Callable[..., Value]:
    """Remember a method's answers by its arguments, for as long as the shape lasts."""

    @wraps(method)
    def remembered(self: "Shape", *arguments: int) -> Any:
        key = (method.__name__, *arguments)
        if key not in self.known:
            self.known[key] = method(self, *arguments)
        return self.known[key]

    return remembered


class Shape:
    """A mask, and sets of its pixels as flat indices, since vessels fill little of a picture."""

    def __init__(self, mask: Mask) -> None:
        self.mask = np.ascontiguousarray(mask)
        self.known: dict[tuple[object, ...], Any] = {}

    def holds(self, pixels: Array) -> Mask:
        """Say of each pixel whether it is in the mask."""
        return self.mask.take(pixels)

    def reaches(self, pixels: Array, radius: int) -> Mask:
        """Say of each pixel whether the mask, dilated by a disc, holds it."""
        return self.holds(pixels) | (self.distances(pixels) <= radius)

    def distances(self, pixels: Array) -> Array:
        """Return each pixel's Euclidean distance to the boundary."""
        # Squared distances are whole numbers, so rounding them undoes float32's error.
        squares = np.square(self._distance_map().take(pixels), dtype=float).round()
        return np.asarray(np.sqrt(squares))

    @_once
    def pixels(self) -> Array:
        """All of the mask."""
        return np.flatnonzero(self.mask)

    @_once
    def skeleton(self) -> Array:
        """The centre lines."""
        return np.flatnonzero(skeletonize(self.mask))

    @_once
    def boundary(self) -> Array:
        """The mask less its 4-connected erosion. Beyond the picture lies background."""
        inner = cv2.erode(self._bytes, _CROSS, borderType=cv2.BORDER_CONSTANT, borderValue=0)
        return self.pixels().compress(inner.take(self.pixels()) == 0)

    @_once
    def thick(self, radius: int) -> Mask:
        """Say of each of `pixels` whether a disc that fits inside the mask covers it."""
        y, x = np.ogrid[-radius : radius + 1, -radius : radius + 1]
        disc = (y * y + x * x <= radius * radius).view(np.uint8)
        opened = cv2.morphologyEx(
            self._bytes, cv2.MORPH_OPEN, disc, borderType=cv2.BORDER_CONSTANT, borderValue=0
        )
        return opened.view(bool).take(self.pixels())

    @_once
    def pieces(self) -> int:
        """The number of 8-connected pieces."""
        return cv2.connectedComponents(self._bytes, connectivity=8)[0] - 1

    def holes(self) -> int:
        """The number of 4-connected pieces of background that do not reach the picture's edge."""
        background = np.pad(~self.mask, 1, constant_values=True)
        return cv2.connectedComponents(background.view(np.uint8), connectivity=4)[0] - 2

    @_once
    def _distance_map(self) -> Array:
        off_boundary = np.ones(self.mask.shape, dtype=np.uint8)
        off_boundary.put(self.boundary(), 0)
        return cv2.distanceTransform(off_boundary, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)

    @property
    def _bytes(self) -> Array:
        return self.mask.view(np.uint8)


_SHAPES: WeakKeyDictionary[Masks, tuple[Shape, Shape]] = WeakKeyDictionary()


def shapes(masks: Masks) -> tuple[Shape, Shape]:
    """Return the truth's shape and the prediction's, which last as long as the masks do."""
    return _SHAPES.setdefault(masks, (Shape(masks.truth), Shape(masks.predicted)))
