"""The store under `--out`: where each fit's record, model and predictions lie."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from vesselbench.contract.arrays import Array
from vesselbench.contract.method import Fundus
from vesselbench.models.files import read_json, reading, write_json, written_whole

FIT_FORMAT = 1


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
    def threshold_file(self) -> Path:
        """Written once the threshold is chosen."""
        return self.folder / "threshold.json"

    def prediction(self, input_hash: str) -> Path:
        """Return the file of one image's map. It is named by content, so an edited photo is new."""
        return self.predictions / f"{input_hash}.npz"

    def write_record(self, record: FitRecord) -> None:
        """Store the record."""
        write_json(self.record_file, FIT_FORMAT, asdict(record))

    def read_record(self) -> FitRecord:
        """Return the stored record."""
        with reading(self.record_file):
            return FitRecord(**read_json(self.record_file, FIT_FORMAT))

    def write_threshold(self, threshold: Threshold) -> None:
        """Store the threshold."""
        write_json(self.threshold_file, FIT_FORMAT, asdict(threshold))

    def read_threshold(self) -> Threshold:
        """Return the stored threshold."""
        with reading(self.threshold_file):
            return Threshold(**read_json(self.threshold_file, FIT_FORMAT))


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
        if not path.exists():
            computed = compute(fundus)
            with written_whole(path) as draft:
                np.save(draft, computed, allow_pickle=False)
        with reading(path):
            stored: Array = np.load(path, allow_pickle=False)
        return stored
