"""Bringing a map of another size to its photo's, in the way that the user declares."""

import numpy as np

from vesselbench.contract.arrays import Array
from vesselbench.contract.resizing import resize
from vesselbench.errors import VesselbenchError
from vesselbench.predictions.maps import Maps

GEOMETRIES = ("resize", "crop-center", "crop-corner", "transpose")


def fitted(maps: Maps, shape: tuple[int, ...], geometry: str | None, name: str) -> Maps:
    """Return the maps at this shape, or raise an error that gives both sizes."""
    found = maps.shape
    if geometry == "transpose" and found[::-1] == shape:
        return maps.changed(lambda plane: np.ascontiguousarray(plane.T))
    if found == shape and geometry != "transpose":
        return maps
    if geometry == "resize":
        return maps.changed(lambda plane: _resized(plane, shape))
    spare = [have - want for have, want in zip(found, shape, strict=True)]
    if geometry in ("crop-center", "crop-corner") and min(spare) >= 0:
        top, left = (each // 2 if geometry == "crop-center" else 0 for each in spare)
        return maps.changed(lambda plane: plane[top : top + shape[0], left : left + shape[1]])

    if found[::-1] == shape:
        cure = "If it is transposed, add --geometry transpose; if resized, --geometry resize."
    elif min(spare) >= 0:
        cure = "Declare --geometry crop-center or crop-corner if it is padded, or resize."
    else:
        cure = "Declare --geometry resize if it was resized."
    raise VesselbenchError(
        f"{name} is {found[1]}×{found[0]}, but its photo is {shape[1]}×{shape[0]}. {cure}"
    )


def _resized(plane: Array, shape: tuple[int, ...]) -> Array:
    if plane.dtype == bool:
        return resize(plane * np.uint8(255), shape) >= 128
    return resize(plane, shape)
