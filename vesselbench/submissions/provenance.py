"""The note that `segment` leaves beside its maps, so that `score` knows what the model has seen."""

from collections.abc import Iterable
from pathlib import Path

from vesselbench.files import read_json, reading, write_json

PROVENANCE_FORMAT = 1

_NOTE = "vesselbench-model.json"


def note_training(folder: Path, images: Iterable[str]) -> None:
    """Add a model's training images, as "dataset/ID", to those of the folder's earlier models."""
    train = sorted({*images, *noted_training(folder)})
    write_json(folder / _NOTE, PROVENANCE_FORMAT, {"train": train})


def noted_training(folder: Path) -> set[str]:
    """Return the training images that are noted in a folder of maps."""
    if not (path := folder / _NOTE).exists():
        return set()
    with reading(path):
        return set(map(str, read_json(path, PROVENANCE_FORMAT)["train"]))
