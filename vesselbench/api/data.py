"""`data`: listing, fetching, importing and checking databases."""

import logging
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from shutil import rmtree
from typing import Any

from vesselbench.acquiring.copies import Copy, examine
from vesselbench.acquiring.installing import install, locked, most_bytes
from vesselbench.api.arguments import Place, load_plugins, several, several_places
from vesselbench.api.outcome import Progress
from vesselbench.cases.database import (
    data_root,
    how_to_get,
    locate,
    open_database,
    own_dataset,
    pick_datasets,
)
from vesselbench.cases.folders import find_folder
from vesselbench.contract.dataset import Dataset
from vesselbench.errors import VesselbenchError

logger = logging.getLogger(__name__)

_MOST_BYTES = 10**11


def list_data(data: Place | None = None) -> list[dict[str, Any]]:
    """Return each real database's `folder` or None, `terms`, `citation` and `how_to_get`.

    Args:
        data: The folder of databases: by default `VESSELBENCH_DATA`, else the user's cache.
    """
    root = data_root(data)
    return [
        {name: getattr(dataset, name) for name in ("name", "summary", "terms", "citation")}
        | {"how_to_get": how_to_get(dataset)}
        | {"folder": str(locate(dataset, root)) if _is_present(dataset, root) else None}
        for dataset in load_plugins().datasets.records.values()
        if not dataset.synthetic
    ]


def check_data(dataset: str | Iterable[str] = (), *, data: Place | None = None) -> list[Copy]:
    """Check every file of these databases. Look at each `Copy`'s `state`.

    Args:
        dataset: Names, or the paths of one's own. By default, all known ones that are present.
        data: The folder of databases.
    """
    catalogue, root, names = load_plugins().datasets, data_root(data), several(dataset)
    real = (each for each in catalogue.records.values() if not each.synthetic)
    wanted = pick_datasets(catalogue, names, root) or [d for d in real if _is_present(d, root)]
    if not wanted:
        raise VesselbenchError(f"{root} holds no database. `vesselbench data list` tells more.")
    return [_examined(each, root) for each in wanted]


def fetch_data(
    dataset: str,
    *,
    mirror: str | None = None,
    overwrite: bool = False,
    data: Place | None = None,
    progress: Callable[[Progress], None] = lambda _: None,
) -> Copy:
    """Download a database from its makers, unless it is present, and check it.

    Args:
        dataset: Its name.
        mirror: The address of a folder that has the makers' archives, under their names.
        overwrite: Whether to download one that is present. That copy is moved aside.
        data: The folder of databases.
        progress: Called as the work goes on.

    Raises:
        VesselbenchError: If no whole copy came. The data folder's databases are then as they were.
    """
    from vesselbench.acquiring.downloads import download, file_name

    record, root = load_plugins().datasets[dataset], data_root(data)
    name, folder = record.name, root / ".downloads" / record.name
    if not record.downloads:
        raise VesselbenchError(f"{name} is never downloaded. {how_to_get(record)}")
    logger.warning("%s. Terms: %s. Cite %s.", record.summary, record.terms, record.citation)
    with locked(root):
        if _is_present(record, root) and not overwrite:
            logger.warning("%s is present. --overwrite downloads it again.", name)
            return _examined(record, root)

        def report(stage: str, done: int, total: int = 0) -> None:
            progress(Progress(stage, name, done, total))

        archives: list[Path] = []
        try:
            for url in record.downloads:
                address = f"{mirror.rstrip('/')}/{file_name(url)}" if mirror else url
                limit = most_bytes(record) or _MOST_BYTES
                archives.append(
                    download(address, folder, limit, lambda *n: report("downloading", *n))
                )
            copy = install(record, archives, root, report, whole=True)
        except VesselbenchError as error:
            kept = f" What came is in {folder}." * bool(archives)
            raise VesselbenchError(
                f"{name} was not fetched. {error}\nTry again, or get it from {record.source} and "
                f"run: vesselbench data import {name} ARCHIVE_OR_FOLDER.{kept}"
            ) from error
        rmtree(folder)
        with suppress(OSError):
            folder.parent.rmdir()
    return copy


def import_data(
    dataset: str,
    sources: Place | Iterable[Place],
    *,
    overwrite: bool = False,
    data: Place | None = None,
    progress: Callable[[Progress], None] = lambda _: None,
) -> Copy:
    """Copy a database into the data folder, and check it. The sources are left as they are.

    Args:
        dataset: A known database's name, or a new name for one's own.
        sources: Archives and folders, which may hold archives.
        overwrite: Whether to replace a copy that is present, which is moved aside.
        data: The folder of databases.
        progress: Called as the work goes on.

    Raises:
        VesselbenchError: If they hold no whole copy. The data folder is then as it was.
    """
    catalogue, root, places = load_plugins().datasets, data_root(data), several_places(sources)
    if not places or os.sep in dataset:
        raise VesselbenchError("Give the name first, as in: data import drive DRIVE.zip")
    if absent := [place for place in places if not place.exists()]:
        raise VesselbenchError(f"{absent[0]} does not exist.")
    record = own_dataset(catalogue, dataset)
    if record.synthetic:
        raise VesselbenchError(f"{record.name} is built in. Choose another name.")
    if record.name not in catalogue.records:
        logger.warning("%s is not a known database, so it is read as your own.", record.name)
    places = [(each.is_dir() and find_folder(record, each)) or each for each in places]
    with locked(root):
        if _is_present(record, root) and not overwrite:
            raise VesselbenchError(
                f"{record.name} is already in {locate(record, root)}. --overwrite replaces it."
            )
        try:
            return install(
                record, places, root, lambda stage, n: progress(Progress(stage, record.name, n, 0))
            )
        except VesselbenchError as error:
            raise VesselbenchError(f"Nothing was imported. {error}") from error


def _is_present(dataset: Dataset, root: Path) -> bool:
    try:
        return open_database(dataset, root) is not None
    except VesselbenchError:
        return True


def _examined(dataset: Dataset, root: Path) -> Copy:
    try:
        if database := open_database(dataset, root):
            return examine(database)
        problem = f"It is absent. {how_to_get(dataset)}"
    except VesselbenchError as error:
        problem = str(error)
    return Copy(dataset.name, str(root), "broken", 0, {}, [problem], [])
