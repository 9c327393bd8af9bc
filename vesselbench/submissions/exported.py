"""The folder that `export` writes: maps, masks, and a manifest with each image's threshold."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from urllib.parse import quote

import cv2
import numpy as np

from vesselbench.cases.images import read_mask
from vesselbench.contract.arrays import Array
from vesselbench.errors import VesselbenchError
from vesselbench.files import read_json, write_json
from vesselbench.predictions.maps import Maps
from vesselbench.submissions.encoding import Summary
from vesselbench.submissions.planes import read_planes

MANIFEST = "vesselbench-export.json"
EXPORT_FORMAT = 1

_MASK, _PROBABILITIES, _SCORES = ".mask.png", ".prob.png", ".scores.npy"


@dataclass(frozen=True)
class ExportedImage:
    """How an image's mask came about.

    Attributes:
        scores: The ending of its file of scores, or None if the method gave only a mask.
        threshold: The score from which a pixel is vessel, or None if the mask is the method's own.
    """

    scores: str | None
    threshold: float | None


@dataclass(frozen=True)
class Manifest:
    """What an exported folder holds."""

    method: str
    trained_on: list[str]
    dataset: str
    split: str
    images: Mapping[str, ExportedImage]

    def write(self, folder: Path) -> None:
        """Write the manifest into its folder."""
        write_json(folder / MANIFEST, EXPORT_FORMAT, asdict(self))

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        """Read a folder's manifest."""
        try:
            fields = read_json(folder / MANIFEST, EXPORT_FORMAT)
            images = {id: ExportedImage(**image) for id, image in fields.pop("images").items()}
            return cls(**fields, images=images)
        except (AttributeError, KeyError, TypeError) as error:
            raise VesselbenchError(f"{folder / MANIFEST} is damaged. Export again.") from error


def write_image(folder: Path, id: str, maps: Maps, threshold: float | None) -> ExportedImage:
    """Write one image's mask, and its scores as 16-bit PNG or, if they are unbounded, as floats."""
    _write_png(_path(folder, id, _MASK), maps.decide(threshold) * np.uint8(255))
    if maps.scores is None:
        return ExportedImage(None, None)
    threshold = threshold if maps.mask is None else None
    if maps.scores.dtype == np.uint16:
        _write_png(_path(folder, id, _PROBABILITIES), maps.scores)
        return ExportedImage(_PROBABILITIES, threshold)
    np.save(_path(folder, id, _SCORES), maps.scores, allow_pickle=False)
    return ExportedImage(_SCORES, threshold)


def read_image(folder: Path, id: str, image: ExportedImage) -> Maps:
    """Return the maps that `write_image` was given."""
    scores = None
    if image.scores:
        path = _path(folder, id, _PROBABILITIES if image.scores == _PROBABILITIES else _SCORES)
        scores = read_planes(path).vessel
        Summary.of(scores, str(path))
    return Maps(scores, read_mask(_path(folder, id, _MASK)) if image.threshold is None else None)


def _path(folder: Path, id: str, ending: str) -> Path:
    return folder / f"{quote(id, safe=' ')}{ending}"


def _write_png(path: Path, plane: Array) -> None:
    path.write_bytes(cv2.imencode(".png", plane)[1].tobytes())
