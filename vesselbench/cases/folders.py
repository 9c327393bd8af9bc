"""Finding a database's folder and files, under the names and nesting that copies really have."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice, takewhile
from operator import eq
from pathlib import Path, PurePosixPath

from vesselbench.cases.files import read_bytes
from vesselbench.contract.dataset import Dataset
from vesselbench.errors import VesselbenchError

MOST_FILES = 100_000

_DEEPEST = 6


class Own(Dataset):
    """One's own database, whose folder has just its name: clinic is not clinic-2."""


class FileIndex:
    """The files under a folder, looked up by the paths that their makers gave them.

    Extra folder levels, letter case, a .gz ending and the litter of macOS make no difference.
    """

    def __init__(self, folder: Path) -> None:
        """List the folder."""
        self.folder = folder
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        for path in files_below(folder):
            self._by_name[_parts(path)[-1]].append(path)

    def find(self, *names: str) -> Path:
        """Return the file best matching any of these relative paths, or where the first belongs.

        The file's name must match. Among namesakes, the one whose folders match too is taken.
        """
        ranked = sorted(
            (-_shared_ending(_parts(PurePosixPath(name)), _parts(path)), rank, path)
            for rank, name in enumerate(names)
            for path in self._by_name.get(_parts(PurePosixPath(name))[-1], [])
        )
        if not ranked:
            return self.folder / names[0]
        best, *copies = (path for *fit, path in ranked if fit == list(ranked[0][:2]))
        for copy in copies:
            if read_bytes(copy) != read_bytes(best):
                raise VesselbenchError(
                    f"{best} and {copy} differ, and either could be {names[0]}. Remove one."
                )
        return best

    def matching(self, pattern: str) -> list[Path]:
        """Return the files whose paths end as this glob does, in any letter case."""
        paths = (path for namesakes in self._by_name.values() for path in namesakes)
        return sorted(p for p in paths if PurePosixPath(*_parts(p)).match(pattern.casefold()))


def find_folder(dataset: Dataset, root: Path) -> Path | None:
    """Return the database's folder in the data folder, or the data folder if that is it."""
    names = folder_names(dataset)
    children = sorted(path for path in _entries(root) if path.is_dir())
    places = (children, [root])
    exact = ([p for p in paths if squeezed(p.name) in names] for paths in places)
    # Such as "FIVES A Fundus Image Dataset" or "DRIVE (1)".
    loose = ([p for p in paths if names & set(_words(p.name)[:1])] for paths in places)
    found: list[Path] = next(
        filter(None, chain(exact, [] if isinstance(dataset, Own) else loose)), []
    )
    if len({path.resolve() for path in found}) > 1:
        raise VesselbenchError(
            f"More than one folder could be {dataset.name}: {', '.join(map(str, found))}. "
            f"Move the others out of {root}."
        )
    return found[0] if found else None


def folder_names(dataset: Dataset) -> set[str]:
    """Return the `squeezed` names that a database's folder may have."""
    return {squeezed(name) for name in (dataset.name, *dataset.folders)}


def squeezed(name: str) -> str:
    """Return a name without its letter case and punctuation."""
    return "".join(_words(name))


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.casefold())


def _parts(path: Path | PurePosixPath) -> tuple[str, ...]:
    *folders, name = (part.casefold() for part in path.parts)
    return (*folders, name.removesuffix(".gz"))


def _shared_ending(a: tuple[str, ...], b: tuple[str, ...]) -> int:
    return sum(takewhile(bool, map(eq, reversed(a), reversed(b))))


def _entries(folder: Path) -> list[Path]:
    try:
        paths = list(folder.iterdir())
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise VesselbenchError(f"{folder} cannot be read: {error.strerror}.") from None
    return [path for path in paths if not is_litter(path.name)]


def is_litter(name: str) -> bool:
    """Say whether a file or folder is hidden, or was left by macOS."""
    return name.startswith((".", "__MACOSX"))


def files_below(folder: Path, levels: int = _DEEPEST) -> list[Path]:
    """Return the files in and below a folder, sorted. Links are followed, so depth is bounded."""
    paths = list(islice(_walk(folder, levels), MOST_FILES + 1))
    if len(paths) > MOST_FILES:
        raise VesselbenchError(f"{folder} holds more than the limit of {MOST_FILES:,} files.")
    return sorted(paths)


def _walk(folder: Path, levels: int) -> Iterator[Path]:
    for path in _entries(folder):
        if not path.is_dir():
            yield path
        elif levels:
            yield from _walk(path, levels - 1)
