"""Telling a poor map from one that is inverted, flipped, shifted or of another image."""

from collections.abc import Callable, Iterable

import numpy as np

from vesselbench.contract.arrays import Array, Mask
from vesselbench.contract.evidence import Confusion
from vesselbench.contract.resizing import resize, zoomed_shape
from vesselbench.errors import VesselbenchError
from vesselbench.predictions.maps import Maps
from vesselbench.submissions.geometry import GEOMETRIES, fitted

# Sensitivity + specificity - 1. Even a plain filter earns .5, and a misplaced map next to nothing.
SUSPECT_BELOW = 0.35

_INVERTED_BELOW = -0.1
_CLEAR_FIT = 0.35
_CLEAR_GAIN = 1.7
_LONGEST_SIDE = 700
_TURNS: dict[str, Callable[[Array], Array]] = {
    "upside down": np.flipud,
    "mirrored": np.fliplr,
    "turned by half a turn": lambda plane: np.rot90(plane, 2),
    "turned to the right": np.rot90,
    "turned to the left": lambda plane: np.rot90(plane, -1),
}


def informedness(counts: Confusion) -> float:
    """Return Youden's J, or 1 where the truth leaves it undefined."""
    vessel, background = counts.tp + counts.fn, counts.tn + counts.fp
    return counts.tp / vessel - counts.fp / background if vessel and background else 1


def diagnose(
    maps: Maps,
    truths: Iterable[tuple[str, Mask, Mask]],
    geometry: str | None,
    invert: bool,
    name: str,
) -> str | None:
    """Return what is plainly wrong with a map that scores poorly, if anything is.

    `truths` gives each image's ID, label and field of view, the map's own image first.
    """
    others = iter(truths)
    _, label, fov = next(others)
    placed = fitted(maps, label.shape, geometry, name)
    fit = _correlation(placed, label, fov)
    if fit < _INVERTED_BELOW:
        cure = "Leave out --invert." if invert else "If they are dark on white, add --invert."
        return f"{name} scores vessels lower than background, so its AUC is below 0.5. {cure}"

    enough = max(_CLEAR_FIT, _CLEAR_GAIN * fit)
    for other in GEOMETRIES:
        if _correlation(_fitted_if_possible(maps, label.shape, other), label, fov) > enough:
            return f"{name} does not line up with its label, but would with --geometry {other}."
    for look, turn in _TURNS.items():
        turned = _fitted_if_possible(maps.changed(turn), label.shape, geometry)
        if _correlation(turned, label, fov) > enough:
            return f"{name} is {look}, compared with its photo. Save it as the photo lies."
    for id, other_label, other_fov in others:
        if _correlation(placed, other_label, other_fov) > enough:
            return f"{name} shows the vessels of image {id}. Rename the files, or give --pairs."
    return None


def _fitted_if_possible(maps: Maps, shape: tuple[int, ...], geometry: str | None) -> Maps | None:
    try:
        return fitted(maps, shape, geometry, "")
    except VesselbenchError:
        return None


def _correlation(maps: Maps | None, label: Mask, fov: Mask) -> float:
    if maps is None or maps.shape != label.shape:
        return 0
    shape = zoomed_shape(label.shape, min(1, _LONGEST_SIDE / max(label.shape)))
    scores, truth, inside = (
        resize(np.ascontiguousarray(plane, dtype=np.float32), shape)
        for plane in (maps.planes[0], label, fov)
    )
    with np.errstate(all="ignore"):
        return float(np.nan_to_num(np.corrcoef(scores[inside > 0.5], truth[inside > 0.5])[0, 1]))
