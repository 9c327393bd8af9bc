"""Putting a database into the data folder. It gets its name only once it is checked."""

import logging
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from vesselbench.acquiring.archives import Unpacker, stem_of
from vesselbench.acquiring.copies import Copy, examine
from vesselbench.cases.database import open_database, placed
from vesselbench.cases.folders import files_below, find_folder
from vesselbench.contract.dataset import Dataset
from vesselbench.errors import StoreError, VesselbenchError, bulleted
from vesselbench.files import remove_drafts, written_whole

logger = logging.getLogger(__name__)

# How many times its own size a database may take up, or its archives' if that is unknown.
_ROOM, _ROOM_BY_ARCHIVE = 10, 200


@contextmanager
def locked(root: Path) -> Iterator[None]:
    """Make the data folder, and keep other commands from filling it meanwhile."""
    lock = FileLock(root / ".lock")
    try:
        root.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except OSError as error:
        raise StoreError(
            f"{root} cannot be written to: {error.strerror}. Name another folder with --data."
        ) from error
    try:
        remove_drafts(root)
        yield
    finally:
        lock.release()


def most_bytes(dataset: Dataset) -> int | None:
    """Return the size past which something cannot be this database."""
    return dataset.megabytes and _ROOM * dataset.megabytes * 10**6


def install(
    dataset: Dataset,
    sources: Sequence[Path],
    root: Path,
    progress: Callable[[str, int], None],
    whole: bool = False,
) -> Copy:
    """Copy or unpack the sources, and check them. An earlier copy is moved aside, never deleted."""
    earlier = find_folder(dataset, root)
    if earlier == root:
        raise VesselbenchError(
            f"{root} is the folder of {dataset.name}. Give its parent as --data."
        )
    target = root / (dataset.folders or [dataset.name])[0]
    files = (file for each in sources for file in (files_below(each) if each.is_dir() else [each]))
    with written_whole(target) as draft:
        limit = most_bytes(dataset) or _ROOM_BY_ARCHIVE * sum(
            f.stat().st_size for f in files if f.exists()
        )
        unpacker = Unpacker(limit, lambda done: progress("unpacking", done))
        for source in sources:
            unpacker.add(source, draft / stem_of(source) if len(sources) > 1 else draft)
        progress("checking", 0)
        try:
            copy = _checked(dataset, draft, whole)
        except VesselbenchError as error:
            raise VesselbenchError(str(error).replace(str(draft), "…")) from error
        if earlier:
            _move_aside(earlier, root)
    return replace(copy, folder=str(target))


def _checked(dataset: Dataset, draft: Path, whole: bool) -> Copy:
    database = open_database(placed(dataset, draft), draft)
    if database is None:
        raise VesselbenchError(f"Not one file of {dataset.name} is in it.")
    copy = examine(database)
    if copy.state == "broken":
        raise VesselbenchError(f"It is no whole copy of {dataset.name}:\n{bulleted(copy.problems)}")
    if whole and not database.whole:
        raise VesselbenchError(f"It has {copy.images} of the {dataset.images} images.")
    return copy


def _move_aside(earlier: Path, root: Path) -> None:
    if not earlier.is_symlink() and not any(earlier.iterdir()):
        earlier.rmdir()
        return
    aside = earlier.rename(root / f".replaced-{uuid.uuid4().hex[:6]}-{earlier.name}")
    logger.warning("What was in %s is now in %s. Delete it if you do not need it.", earlier, aside)
