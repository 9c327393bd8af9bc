"""A saved fit, opened for use outside its run."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from vesselbench.contract.method import Method
from vesselbench.contract.settings import SettingValue
from vesselbench.errors import VesselbenchError, bulleted, unknown_name
from vesselbench.files import reading
from vesselbench.models.store import StoredFit
from vesselbench.registry import Catalogue

SHIPPED = Path(__file__).with_name("shipped")


@dataclass(frozen=True)
class SavedModel:
    """All that it takes to load a fit's model and to make masks of its maps.

    Attributes:
        stored: Its folder.
        method: Its method's name.
        settings: Their values in the fit, and the defaults of any that the method has gained.
        threshold: None for a model that gives its own masks.
        train: Its training images, as "dataset/ID".
    """

    stored: StoredFit
    method: str
    settings: Mapping[str, SettingValue]
    threshold: float | None
    train: Sequence[str]


def open_saved(
    name: str | os.PathLike[str] | None, store: Path, methods: Catalogue[Method]
) -> SavedModel:
    """Open the shipped model, or a fit by its folder, its key, or a start that only its key has."""
    stored = StoredFit(SHIPPED if name is None else _find(name, store).absolute())
    if not (stored.record_file.exists() and stored.threshold_file.exists()):
        raise VesselbenchError(
            f"{stored.folder} is no finished fit, which has fit.json and threshold.json. "
            "Fits lie under fits/ in a run's --out."
        )
    record, threshold = stored.read_record(), stored.read_threshold().value
    with reading(stored.record_file):
        method, values = methods[record.recipe["method"]], record.recipe["settings"]
        settings = {s.name: s.parse(values.get(s.name, s.default)) for s in method.settings}
        train = [str(image) for image in record.train]
    if not (method.load and stored.model.is_dir()):
        raise VesselbenchError(f"{stored.folder} holds no model: {method.name} saved none there.")
    return SavedModel(stored, method.name, settings, threshold, train)


def _find(name: str | os.PathLike[str], store: Path) -> Path:
    path = Path(name).expanduser()
    if path.exists():
        return path
    fits = {record.parent.name: record.parent for record in sorted(store.glob("fits/*/fit.json"))}
    if not fits:
        raise VesselbenchError(
            f"{name} is no folder, and {store} holds no fits. Give a run's --out as --store."
        )
    found = [folder for key, folder in fits.items() if key.startswith(str(name))]
    if not found:
        raise unknown_name("fit", str(name), fits)
    if len(found) > 1:
        lines = [_in_brief(StoredFit(folder)) for folder in found]
        raise VesselbenchError(f"{str(name)!r} could be any of these fits:\n{bulleted(lines)}")
    return found[0]


def _in_brief(stored: StoredFit) -> str:
    record = stored.read_record()
    databases = "+".join(sorted({image.partition("/")[0] for image in record.train}))
    how = f"budget {record.recipe['budget']}, seed {record.recipe['seed']}"
    return f"{stored.folder.name}: {len(record.train)} images of {databases}, {how}"
