"""Opening a dataset: from its record and the data folder to its cases and splits."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from platformdirs import user_cache_path

from vesselbench.cases.folders import find_folder
from vesselbench.contract.dataset import Case, Dataset, Split
from vesselbench.errors import VesselbenchError, bulleted
from vesselbench.registry import Catalogue, describe

DEFAULT_DATASETS = ("drive", "stare", "chase", "hrf")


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
    if dataset.synthetic:
        return cache_root() / "synthetic" / dataset.name
    return find_folder(dataset, root)


def open_databases(
    catalogue: Catalogue[Dataset], names: Sequence[str], root: Path
) -> list[Database]:
    """Open the named datasets or, with no names, those of the default four that are present."""
    wanted = catalogue.pick(names or [n for n in DEFAULT_DATASETS if n in catalogue.records])
    found = [open_database(dataset, root) for dataset in wanted]
    absent = [dataset for dataset, database in zip(wanted, found, strict=True) if not database]
    if (names and absent) or len(absent) == len(wanted):
        raise VesselbenchError(_how_to_get(absent, root, catalogue))
    return [database for database in found if database]


def open_database(dataset: Dataset, root: Path) -> Database | None:
    """Return the database, or None if not one of its files is there."""
    folder = locate(dataset, root)
    if folder is None:
        return None
    try:
        contents = dataset.read(folder)
        cases = [replace(case, subject=case.subject or case.id) for case in contents.cases]
    except Exception as error:
        raise VesselbenchError(f"{dataset.name} cannot be opened. {describe(error)}") from error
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


def _how_to_get(absent: Sequence[Dataset], root: Path, catalogue: Catalogue[Dataset]) -> str:
    sources = [f"{d.name}, into {root / (d.folders or [d.name])[0]}: {d.source}" for d in absent]
    synthetic = [f"--dataset {d.name}" for d in catalogue.records.values() if d.synthetic]
    return (
        f"No copy of {' or '.join(d.name for d in absent)} is in {root}"
        f"{'' if root.is_dir() else ', which does not exist'}. "
        "Name another folder with --data or VESSELBENCH_DATA, or download it and unpack it "
        "with its makers' file names:\n"
        f"{bulleted(sources)}\n"
        "To try the synthetic databases, which need no download, run `vesselbench demo` or add "
        f"{' '.join(synthetic)}."
    )


def cache_root() -> Path:
    """Return our folder in the user's cache."""
    return user_cache_path("vesselbench", appauthor=False)
