"""A prediction as it is checked, stored and read back."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vesselbench.contract.arrays import Array, Mask
from vesselbench.contract.method import Prediction
from vesselbench.errors import VesselbenchError
from vesselbench.files import reading, require_version, written_whole

MAP_FORMAT = 1

_FULL_SCALE = np.iinfo(np.uint16).max
_ROUNDING_SLACK = 1e-3


@dataclass(frozen=True, eq=False)
class Maps:
    """One image's scores and mask, either of which may be None.

    Scores of an unsigned integer type are probabilities over its full scale; floats are as given.
    """

    scores: Array | None
    mask: Mask | None

    @property
    def planes(self) -> list[Array]:
        """Those of the two that it has."""
        return [plane for plane in (self.scores, self.mask) if plane is not None]

    @property
    def shape(self) -> tuple[int, ...]:
        """The height and width."""
        return self.planes[0].shape

    def changed(self, change: Callable[[Array], Array]) -> "Maps":
        """Return the maps with the same change made to both."""
        return Maps(*(None if plane is None else change(plane) for plane in vars(self).values()))

    def digest(self) -> str:
        """Return a hash of the pixels."""
        return hashlib.sha256(b"".join(plane.tobytes() for plane in self.planes)).hexdigest()

    def decide(self, threshold: float | None) -> Mask:
        """Return the model's own mask, or else the pixels with `score >= threshold`."""
        if self.mask is not None:
            return self.mask
        if self.scores is None or threshold is None:
            raise VesselbenchError("The model gave its own mask for only some of the images.")
        if self.scores.dtype.kind == "u":
            full_scale = np.iinfo(self.scores.dtype).max
            levels = np.arange(full_scale + 1) / full_scale
            return self.scores >= int(levels.searchsorted(threshold))
        return self.scores >= np.float64(threshold)


def to_maps(output: object, fov: Mask) -> Maps:
    """Check what `predict` returned, and make everything outside the field of view background."""
    if not isinstance(output, Prediction):
        plane = _plane(output, fov, "map")
        return (
            Maps(None, plane & fov) if plane.dtype == bool else Maps(_quantised(plane, fov), None)
        )
    if output.scores is None and output.mask is None:
        raise VesselbenchError("predict returned a Prediction with neither scores nor a mask.")
    scores = mask = None
    if output.scores is not None:
        scores = _plane(output.scores, fov, "map of scores").astype(np.float32)
        _require_finite(scores)
        scores[~fov] = scores.min()
    if output.mask is not None:
        plane = _plane(output.mask, fov, "mask")
        if plane.dtype != bool and not np.isin(plane, (0, 1, 255)).all():
            raise VesselbenchError("predict returned a mask with other values than false and true.")
        mask = plane.astype(bool) & fov
    return Maps(scores, mask)


def write_maps(path: Path, maps: Maps, seconds: float) -> None:
    """Store maps with the time that predicting took. Deflating them would take far longer."""
    planes = {name: plane for name, plane in vars(maps).items() if plane is not None}
    with written_whole(path) as draft:
        np.savez(draft, allow_pickle=False, format=MAP_FORMAT, seconds=seconds, **planes)


def read_maps(path: Path) -> tuple[Maps, float]:
    """Return stored maps, and the seconds that predicting them took."""
    with reading(path), path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
        require_version(path, int(stored["format"]), MAP_FORMAT)
        return Maps(stored.get("scores"), stored.get("mask")), float(stored["seconds"])


def _plane(output: object, fov: Mask, what: str) -> Array:
    plane = np.asarray(output)
    if plane.dtype.kind not in "biuf":
        raise VesselbenchError(f"predict returned a {type(output).__name__}, not a {what}.")
    if plane.shape != fov.shape:
        raise VesselbenchError(
            f"predict returned a {what} of shape {plane.shape} for a photo of shape {fov.shape}."
        )
    return plane


def _require_finite(values: Array) -> None:
    if not np.isfinite(values).all():
        raise VesselbenchError("predict returned NaN or infinity.")


def _quantised(probabilities: Array, fov: Mask) -> Array:
    low, high = probabilities.min(), probabilities.max()
    _require_finite(np.array([low, high]))
    if low < -_ROUNDING_SLACK or high > 1 + _ROUNDING_SLACK:
        raise VesselbenchError(
            f"predict returned values from {low:.3g} to {high:.3g}, which are not probabilities. "
            "Return scores on any other scale as Prediction(scores)."
        )
    scaled = np.multiply(probabilities, _FULL_SCALE, dtype=np.float32)
    scaled *= fov
    return np.rint(scaled, out=scaled).clip(0, _FULL_SCALE, out=scaled).astype(np.uint16)
