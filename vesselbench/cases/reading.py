"""Reading a case's arrays, as late as possible."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, overload

import cv2

from vesselbench.cases.fov import derive_fov
from vesselbench.cases.images import read_label_with_ignored, read_mask, read_photo
from vesselbench.contract.arrays import Mask, Photo
from vesselbench.contract.dataset import Case
from vesselbench.contract.method import Example, Fundus
from vesselbench.errors import VesselbenchError


def read_fov(case: Case, rgb: Photo | None = None) -> Mask:
    """Return a case's field of view: its makers' mask, or else the one derived from its photo."""
    if case.fov:
        fov = read_mask(case.fov)
        if not is_filled(fov):
            raise VesselbenchError(
                f"{case.fov} should be a field of view, white in its middle, but looks empty, "
                "inverted or like vessels."
            )
        return fov
    derived = derive_fov(read_photo(case.photo) if rgb is None else rgb)
    if derived is None:
        raise VesselbenchError(f"{case.photo} has no field of view: hardly any of it is lit.")
    return derived


def is_filled(mask: Mask) -> bool:
    """Say whether a mask is mostly white in its middle, like a field of view, not vessels."""
    left, top, width, height = cv2.boundingRect(mask.view("uint8"))
    rows = slice(top + height // 3, top + height - height // 3)
    middle = mask[rows, left + width // 3 : left + width - width // 3]
    return bool(2 * middle.sum() > middle.size)


def read_fundus(case: Case) -> Fundus:
    """Return a case's photo and field of view. No label is opened."""
    rgb = read_photo(case.photo)
    fov = read_fov(case, rgb)
    if case.fov:
        _require_size(case.fov, fov, rgb.shape[:2])
    return Fundus(rgb, fov)


def read_label(case: Case, path: Path, shape: tuple[int, ...]) -> tuple[Mask, Mask | None]:
    """Return one of a case's labels, which must be of its photo's size, and its ignored pixels."""
    label, ignored = read_label_with_ignored(path, case.ignore)
    _require_size(path, label, shape)
    return label, ignored


def read_example(case: Case) -> Example:
    """Return a case with its first observer's label."""
    fundus = read_fundus(case)
    return Example(fundus, *read_label(case, case.labels[0], fundus.fov.shape))


class Examples(Sequence[Example]):
    """Cases as training examples. Each is read when it is indexed, and not kept."""

    def __init__(self, cases: Sequence[Any], read: Callable[[Any], Example] = read_example) -> None:
        self._cases, self._read = cases, read

    def __len__(self) -> int:
        return len(self._cases)

    @overload
    def __getitem__(self, index: int) -> Example: ...
    @overload
    def __getitem__(self, index: slice) -> "Examples": ...
    def __getitem__(self, index: int | slice) -> "Example | Examples":
        if isinstance(index, slice):
            return Examples(self._cases[index], self._read)
        return self._read(self._cases[index])


def _require_size(path: Path, mask: Mask, shape: tuple[int, ...]) -> None:
    if mask.shape != shape:
        raise VesselbenchError(
            f"{path} is {mask.shape[1]}×{mask.shape[0]}, but its photo is {shape[1]}×{shape[0]}."
        )
