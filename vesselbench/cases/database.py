"""Opening a dataset: from its record and the data folder to its cases and splits."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from platformdirs import user_cache_path

from vesselbench.cases.folders import Own, find_folder, folder_names, squeezed
from vesselbench.cases.layouts import converted, pair_pictures
from vesselbench.cases.own import read_own
from vesselbench.cases.roles import find_pictures
from vesselbench.contract.dataset import Case, Dataset, Split
from vesselbench.errors import VesselbenchError, bulleted, describe, unknown_name
from vesselbench.registry import Catalogue

DEFAULT_DATASETS = ("drive", "stare", "chase", "hrf")
MOST_IMAGES = 20_000


@dataclass(frozen=True)
class _Placed(Dataset):
    """A dataset that was named by its path."""

    place: Path = Path()


@dataclass(frozen=True, eq=False)
class Database:
    """A dataset as it lies on this machine.

    Attributes:
        dataset: The plugin's record.
        folder: Where it was found.
        cases: Every case, by ID.
        splits: The plugin's named splits.
    """

    dataset: Dataset
    folder: Path
    cases: Mapping[str, Case]
    splits: Mapping[str, Split]

    @property
    def name(self) -> str:
        """What `--dataset` calls it."""
        return self.dataset.name

    @property
    def whole(self) -> bool:
        """Whether it has as many images as it should."""
        return self.dataset.images in (None, len(self.cases))


def data_root(data: str | os.PathLike[str] | None) -> Path:
    """Return the folder of databases: the given one, `VESSELBENCH_DATA`, or the user's cache."""
    chosen = data or os.environ.get("VESSELBENCH_DATA")
    return Path(chosen).expanduser().resolve() if chosen else cache_root() / "data"


def locate(dataset: Dataset, root: Path) -> Path | None:
    """Return the folder that a dataset would be read from, or None if it is absent."""
    if isinstance(dataset, _Placed):
        return dataset.place
    if dataset.synthetic:
        return cache_root() / "synthetic" / dataset.name
    return find_folder(dataset, root)


def placed(dataset: Dataset, place: Path) -> Dataset:
    """Return the dataset, to be read from here and not from the data folder."""
    return replace(_Placed(**vars(dataset)), place=place)


def own_dataset(catalogue: Catalogue[Dataset], name: str) -> Dataset:
    """Return the known dataset whose folder could have this name, or else one's own."""
    known = (each for each in catalogue.records.values() if squeezed(name) in folder_names(each))
    plain = re.sub(r"[^\w+]+", "-", name.casefold()).strip("-") or "own"
    return next(known, Own(plain, "Your own database", read_own))


def pick_datasets(
    catalogue: Catalogue[Dataset], names: Sequence[str | os.PathLike[str]], root: Path
) -> list[Dataset]:
    """Return what `--dataset` names: a plugin's dataset, a folder under `root`, or a path."""
    picked: dict[str, Dataset] = {}
    for name in (os.fspath(each) for each in names):
        path, dataset = Path(name).expanduser().resolve(), own_dataset(catalogue, name)
        bare = Path(name).name == name and name != ".."
        if not (bare and (dataset.name in catalogue.records or find_folder(dataset, root))):
            if not os.path.exists(path):
                raise (
                    _unknown(name, catalogue, root)
                    if bare
                    else VesselbenchError(f"{path} does not exist.")
                )
            general = path.is_file() and squeezed(path.stem) in ("manifest", "dataset", "data")
            folder = path.parent if general else path
            dataset = own_dataset(catalogue, folder.stem if folder.is_file() else folder.name)
            if path.is_file() and dataset.name in catalogue.records:
                dataset = own_dataset(catalogue, f"own-{dataset.name}")
            dataset = placed(dataset, path)
        if locate(picked.setdefault(dataset.name, dataset), root) != locate(dataset, root):
            raise VesselbenchError(f"Two databases would be called {dataset.name}. Rename one.")
    return list(picked.values())


def _unknown(name: str, catalogue: Catalogue[Dataset], root: Path) -> VesselbenchError:
    return VesselbenchError(
        f"{unknown_name('dataset', name, catalogue.records)} "
        f"For your own, give its path, or the name of its folder in {root}."
    )


def open_databases(
    catalogue: Catalogue[Dataset], names: Sequence[str], root: Path
) -> list[Database]:
    """Open the named datasets or, with no names, those of the default four that are present."""
    defaults = [name for name in DEFAULT_DATASETS if name in catalogue.records]
    wanted = pick_datasets(catalogue, names or defaults, root)
    found = [open_database(dataset, root) for dataset in wanted]
    absent = [dataset for dataset, database in zip(wanted, found, strict=True) if not database]
    if (names and absent) or len(absent) == len(wanted):
        raise VesselbenchError(_absence(absent, root, catalogue))
    return [database for database in found if database]


def open_database(dataset: Dataset, root: Path) -> Database | None:
    """Return the database, or None if not one of its files is there."""
    folder = locate(dataset, root)
    if folder is None:
        return None
    try:
        contents = dataset.read(folder)
        cases = [replace(case, subject=case.subject or case.id) for case in contents.cases]
        if dataset.checksums and not any(_has_photo_and_label(case) for case in cases):
            cases = converted(cases, pair_pictures(find_pictures(folder)))
    except Exception as error:
        raise VesselbenchError(f"{dataset.name} cannot be opened. {describe(error)}") from error
    if len(cases) > MOST_IMAGES:
        raise VesselbenchError(f"{dataset.name} has more than the limit of {MOST_IMAGES:,} images.")
    by_id = {case.id: case for case in cases}
    faults = [
        f"the ID {id} is used {n} times" for id, n in Counter(c.id for c in cases).items() if n > 1
    ]
    faults += [f"the image {case.id} has no label" for case in cases if not case.labels]
    faults += [
        f"the split {name} has the unknown image {id}"
        for name, split in contents.splits.items()
        for id in (*split.train, *split.test)
        if id not in by_id
    ]
    if "default" not in contents.splits:
        faults.append('it has no split named "default"')
    if faults:
        raise VesselbenchError(f"The dataset {dataset.name} is inconsistent:\n{bulleted(faults)}")
    present = any(path.exists() for case in cases for path in case.files)
    return Database(dataset, folder, by_id, contents.splits) if present else None


def _has_photo_and_label(case: Case) -> bool:
    return all(path.exists() for path in (case.photo, *case.labels[:1]))


def how_to_get(dataset: Dataset) -> str:
    """Return the sentence that tells how to get a database."""
    if dataset.downloads:
        return f"Run: vesselbench data fetch {dataset.name}"
    start = f"Get it from {dataset.source}, and run" if dataset.source else "Run"
    return f"{start}: vesselbench data import {dataset.name} ARCHIVE_OR_FOLDER"


def _absence(absent: Sequence[Dataset], root: Path, catalogue: Catalogue[Dataset]) -> str:
    if isinstance(absent[0], _Placed):
        return f"Not one file of {absent[0].name} is in {absent[0].place}."
    sources = [f"{dataset.name}. {how_to_get(dataset)}" for dataset in absent]
    synthetic = [f"--dataset {d.name}" for d in catalogue.records.values() if d.synthetic]
    return (
        f"No copy of {' or '.join(d.name for d in absent)} is in {root}"
        f"{'' if root.is_dir() else ', which does not exist'}. "
        "Name another folder with --data or VESSELBENCH_DATA, or get it:\n"
        f"{bulleted(sources)}\n"
        "To try the synthetic databases, which need no download, run `vesselbench demo` or add "
        f"{' '.join(synthetic)}."
    )


def cache_root() -> Path:
    """Return our folder in the user's cache."""
    return user_cache_path("vesselbench", appauthor=False)
