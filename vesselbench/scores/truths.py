"""A test image's truth. Decoding it takes longer than scoring does, so it is cached as bits."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from vesselbench.cases.database import cache_root
from vesselbench.cases.fov import FOV_RULE_VERSION
from vesselbench.cases.images import MASK_RULE_VERSION
from vesselbench.cases.inspection import CheckedCase
from vesselbench.cases.reading import read_fov, read_label
from vesselbench.contract.arrays import Mask
from vesselbench.contract.metric import Metric
from vesselbench.errors import VesselbenchError
from vesselbench.models.files import reading, written_whole
from vesselbench.predictions.maps import Maps
from vesselbench.scores.convention import Convention
from vesselbench.scores.measure import Measurement, Truth


def read_truth(checked: CheckedCase, convention: Convention, fov: Mask | None = None) -> Truth:
    """Return an image's truth, inside its own field of view unless another is given."""
    key = checked.fov_hash or f"{checked.photo_hash}-{FOV_RULE_VERSION}"
    (own,) = _cached(f"fov-{key}", lambda: [read_fov(checked.case)])
    if fov is not None and (fov.shape != own.shape or not fov.any()):
        raise VesselbenchError(
            f"The field of view given for {checked.case.id} is empty, or not of shape {own.shape}."
        )
    label, *ignored = _label(checked, convention.observer - 1, own.shape)
    return Truth(label, own if fov is None else fov, convention, *ignored)


def measure_other_observer(
    checked: CheckedCase, truth: Truth, convention: Convention, metrics: Sequence[Metric[Any]]
) -> Measurement | None:
    """Score the first observer who is not the truth, if there is one."""
    other = 1 if convention.observer == 1 else 0
    if other >= len(checked.case.labels):
        return None
    return truth.measure(Maps(None, _label(checked, other, truth.native_shape)[0]), None, metrics)


def _label(checked: CheckedCase, index: int, shape: tuple[int, ...]) -> list[Mask]:
    def read() -> list[Mask]:
        planes = read_label(checked.case, checked.case.labels[index], shape)
        return [plane for plane in planes if plane is not None]

    return _cached(f"label-{checked.label_hashes[index]}", read)


def _cached(key: str, read: Callable[[], list[Mask]]) -> list[Mask]:
    """Return masks by the hash of their file. A damaged or read-only cache only costs time."""
    path = cache_root() / "masks" / f"{key}-{MASK_RULE_VERSION}.npz"
    with suppress(VesselbenchError), reading(path), path.open("rb") as file:
        stored = np.load(file, allow_pickle=False)
        return list(np.unpackbits(stored["bits"], axis=2, count=int(stored["width"])).view(bool))
    masks = read()
    with suppress(VesselbenchError), written_whole(path) as draft:
        np.savez(draft, bits=[np.packbits(mask, axis=1) for mask in masks], width=masks[0].shape[1])
    return masks
