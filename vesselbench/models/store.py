"""The store under `--out`: where each fit's record, model and predictions lie."""

import hashlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from vesselbench.contract.arrays import Array
from vesselbench.contract.method import Fundus
from vesselbench.errors import VesselbenchError
from vesselbench.files import read_json, reading, write_json, written_whole

# Format 1 lacks `parameters`.
FIT_FORMAT = 2
THRESHOLD_FORMAT = 1


@dataclass(frozen=True)
class FitRecord:
    """What `fit.json` holds: what was fitted, how long it took, and on what machine.

    A model that cannot be saved has a `probe`: a hash of its map of one training image, which
    tells whether fitting it again gave the same model.
    """

    recipe: Mapping[str, Any]
    train: list[str]
    fit_seconds: float
    environment: Mapping[str, Any]
    probe: str | None
    parameters: int | None = None


@dataclass(frozen=True)
class Threshold:
    """What `threshold.json` holds. `value` is None for a model that gives its own masks."""

    value: float | None
    source: str


@dataclass(frozen=True)
class StoredFit:
    """One fit's folder."""

    folder: Path

    @classmethod
    def at(cls, out: Path, key: str) -> "StoredFit":
        """Return the fit of this key in a store, whether or not it exists yet."""
        return cls(out / "fits" / key)

    @property
    def model(self) -> Path:
        """The folder that the model saved itself in, if it can."""
        return self.folder / "model"

    @property
    def checkpoints(self) -> Path:
        """The folder that an unfinished fit may use."""
        return self.folder / "checkpoints"

    @property
    def predictions(self) -> Path:
        """The folder of test images' maps."""
        return self.folder / "predictions"

    @property
    def record_file(self) -> Path:
        """Written once the fit is done and its model saved."""
        return self.folder / "fit.json"

    @property
    def draft_file(self) -> Path:
        """The record so far, which keeps an interrupted fit's time and mends a damaged record."""
        return self.folder / "draft.json"

    @property
    def lock_file(self) -> Path:
        """Held by the process that is working on the fit."""
        return self.folder / ".lock"

    @property
    def threshold_file(self) -> Path:
        """Written once the threshold is chosen."""
        return self.folder / "threshold.json"

    def prediction(self, input_hash: str) -> Path:
        """Return the file of one image's map. It is named by content, so an edited photo is new."""
        return self.predictions / f"{input_hash}.npz"

    def write_record(self, record: FitRecord, path: Path) -> None:
        """Store the record, or its draft."""
        write_json(path, FIT_FORMAT, asdict(record))

    def read_record(self, path: Path | None = None) -> FitRecord:
        """Return the stored record, or its draft."""
        with reading(path := path or self.record_file):
            record = FitRecord(**read_json(path, FIT_FORMAT))
            return replace(record, fit_seconds=float(record.fit_seconds))

    def write_threshold(self, threshold: Threshold) -> None:
        """Store the threshold."""
        write_json(self.threshold_file, THRESHOLD_FORMAT, asdict(threshold))

    def read_threshold(self) -> Threshold:
        """Return the stored threshold."""
        with reading(self.threshold_file):
            found = Threshold(**read_json(self.threshold_file, THRESHOLD_FORMAT))
            return found if found.value is None else replace(found, value=float(found.value))


@dataclass(frozen=True)
class ImageCache:
    """Per-image work that the fits of one version of a plugin share."""

    folder: Path

    def __call__(self, name: str, fundus: Fundus, compute: Callable[[Fundus], Array]) -> Array:
        """Return `compute(fundus)`, from disk if any fit has computed it under this name."""
        key = hashlib.sha256(repr((name, fundus.rgb.shape)).encode())
        key.update(np.ascontiguousarray(fundus.rgb).data)
        key.update(np.packbits(fundus.fov).data)
        path = self.folder / f"{key.hexdigest()[:32]}.npy"
        with suppress(VesselbenchError), reading(path):  # a damaged file only costs time
            return np.asarray(np.load(path, allow_pickle=False))
        computed = np.asarray(compute(fundus))
        with written_whole(path) as draft:
            np.save(draft, computed, allow_pickle=False)
        return np.asarray(np.load(path, allow_pickle=False))  # laid out as later fits will find it
