"""Resampling, for methods that work at another size than the photo's."""

from collections.abc import Sequence

from vesselbench.contract.arrays import Array


def resize(picture: Array, shape: Sequence[int]) -> Array:
    """Resample numbers to (height, width): by area when shrinking, bicubically when enlarging."""
    import cv2  # `--help` and `list` import this module

    height, width = shape
    how = cv2.INTER_AREA if height <= len(picture) else cv2.INTER_CUBIC
    return cv2.resize(picture, (width, height), interpolation=how)


def zoomed_shape(shape: Sequence[int], zoom: float) -> list[int]:
    """Return a shape times a factor, in whole pixels."""
    return [max(1, round(side * zoom)) for side in shape]
