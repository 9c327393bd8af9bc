"""Names for the arrays that pass between plugins and the core."""

from typing import TYPE_CHECKING, Any

# Every plugin imports these names, and NumPy would double the time of `--help` and `list`.
if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    type Array = NDArray[Any]
    type Mask = NDArray[np.bool_]
    type Photo = NDArray[np.uint8]
else:
    Array = Mask = Photo = Any


def diameter(fov: Mask) -> int:
    """Return a field of view's longer extent, since cameras often cut the disc on two sides."""
    return int(max(fov.any(axis=0).sum(), fov.any(axis=1).sum()))
