"""Writing a photo's mask, probability map and overlay."""

from contextlib import ExitStack

import cv2
import numpy as np

from vesselbench.contract.arrays import Array, Mask, Photo
from vesselbench.files import written_whole
from vesselbench.predictions.maps import Maps
from vesselbench.segmenting.targets import Target

_WHITE = np.iinfo(np.uint16).max
_CYAN_BGR = (255, 255, 0)
_OPACITY = 0.6


def write_pictures(target: Target, rgb: Photo, maps: Maps, mask: Mask) -> None:
    """Write a target's files. They take their names together, once all are made."""
    pictures = [mask * np.uint8(255), _sixteen_bits(maps)]
    if target.overlay:
        pictures.append(_overlay(rgb, mask))
    with ExitStack() as drafts:
        for path, picture in zip(target.outputs, pictures, strict=True):
            drafts.enter_context(written_whole(path)).write_bytes(
                cv2.imencode(".png", picture)[1].data
            )


def _sixteen_bits(maps: Maps) -> Array:
    """Return probabilities as they are, and other scores, or a lone mask, cut off at 0 and 1."""
    plane = maps.planes[0]
    if plane.dtype == np.uint16:
        return plane
    return np.asarray(np.rint(plane.astype(np.float32).clip(0, 1) * _WHITE), np.uint16)


def _overlay(rgb: Photo, mask: Mask) -> Array:
    picture = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
    picture[mask] = (1 - _OPACITY) * picture[mask] + np.multiply(_OPACITY, _CYAN_BGR)
    return picture
