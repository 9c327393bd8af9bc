"""Reading checked cases, and keeping what is slow to decode under its file's hash.

A damaged, full or read-only cache only costs time.
"""

import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vesselbench.cases.checked import CheckedCase, file_hash
from vesselbench.cases.database import cache_root
from vesselbench.cases.fov import FOV_RULE_VERSION
from vesselbench.cases.images import MASK_RULE_VERSION, read_photo
from vesselbench.cases.reading import read_fov, read_label
from vesselbench.contract.arrays import Mask, Photo
from vesselbench.contract.method import Example, Fundus
from vesselbench.errors import VesselbenchError
from vesselbench.files import reading, written_whole

_MOST_PHOTO_BYTES = 2 << 30
# The photos must never be what fills a disk.
_LEAST_FREE_BYTES = 4 << 30


def cached_fov(checked: CheckedCase, rgb: Photo | None = None) -> Mask:
    """Return a case's field of view. Give its photo if that is decoded already."""
    case, sha256 = checked.case, checked.fov_hash or checked.photo_hash
    key = checked.fov_hash or f"{checked.photo_hash}-{FOV_RULE_VERSION}"
    return _masks(f"fov-{key}", case.fov or case.photo, sha256, lambda: [read_fov(case, rgb)])[0]


def cached_label(checked: CheckedCase, observer: int, shape: tuple[int, ...]) -> list[Mask]:
    """Return an observer's label, counting from 0, and then any ignored pixels."""
    path, key = checked.case.labels[observer], checked.label_hashes[observer]

    def read() -> list[Mask]:
        return [plane for plane in read_label(checked.case, path, shape) if plane is not None]

    masks = _masks(f"label-{key}", path, key.partition("-")[0], read)
    return masks if masks[0].shape == shape else read()


@dataclass(frozen=True)
class Reader:
    """Reads cases for a fit.

    Attributes:
        photos: A folder for decoded photos, if other fits of the run will want them too.
    """

    photos: Path | None = None

    def fundus(self, checked: CheckedCase) -> Fundus:
        """Return a case's photo and field of view. No label is opened."""
        rgb = self._photo(checked)
        return Fundus(rgb, cached_fov(checked, rgb))

    def example(self, checked: CheckedCase) -> Example:
        """Return a case with its first observer's label."""
        fundus = self.fundus(checked)
        return Example(fundus, *cached_label(checked, 0, fundus.fov.shape))

    def _photo(self, checked: CheckedCase) -> Photo:
        path = self.photos and self.photos / f"{checked.photo_hash}.npy"
        if path:
            with suppress(VesselbenchError), reading(path):
                return np.asarray(np.load(path, allow_pickle=False))
        rgb = read_photo(checked.case.photo)
        _require_unchanged(checked.case.photo, checked.photo_hash)
        with suppress(VesselbenchError, OSError):
            if path and _has_room(path.parent):
                with written_whole(path) as draft:
                    np.save(draft, rgb)
        return rgb


def _has_room(folder: Path) -> bool:
    folder.mkdir(parents=True, exist_ok=True)
    used = sum(path.stat().st_size for path in folder.glob("[!.]*"))
    return used < _MOST_PHOTO_BYTES and shutil.disk_usage(folder).free > _LEAST_FREE_BYTES


def _masks(key: str, source: Path, sha256: str, read: Callable[[], list[Mask]]) -> list[Mask]:
    path = cache_root() / "masks" / f"{key}-{MASK_RULE_VERSION}.npz"
    with suppress(VesselbenchError), reading(path), path.open("rb") as file:
        stored = np.load(file, allow_pickle=False)
        return list(np.unpackbits(stored["bits"], axis=2, count=int(stored["width"])).view(bool))
    masks = read()
    _require_unchanged(source, sha256)
    with suppress(VesselbenchError), written_whole(path) as draft:
        np.savez(draft, bits=[np.packbits(mask, axis=1) for mask in masks], width=masks[0].shape[1])
    return masks


def _require_unchanged(path: Path, sha256: str) -> None:
    if file_hash(path) != sha256:
        raise VesselbenchError(f"{path} has changed since the command began. Run it again.")
