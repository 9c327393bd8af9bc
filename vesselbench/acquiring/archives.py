"""Copying folders and unpacking archives, never past a size and never outside a folder."""

import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from lzma import LZMAError
from pathlib import Path, PureWindowsPath
from typing import IO

from vesselbench.cases.folders import MOST_FILES, files_below, is_litter
from vesselbench.errors import VesselbenchError

_ENDINGS = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".rar", ".7z")
_RARE_STARTS = (b"Rar!", b"7z\xbc\xaf")
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, LZMAError, EOFError, RuntimeError)
_MOST_NESTING = 3
_CHUNK = 1 << 20

# Each file's name, and its bytes in pieces; None for a link or a device.
_Members = Iterator[tuple[str, Iterable[bytes] | None]]


@dataclass
class Unpacker:
    """Fills a new folder from any number of sources.

    Attributes:
        most_bytes: How much they may hold together.
        progress: Called with the bytes written so far.
    """

    most_bytes: int
    progress: Callable[[int], None]
    _bytes: int = 0
    _files: int = 0

    def add(self, source: Path, folder: Path, nesting: int = 0) -> None:
        """Put a folder's or an archive's files into `folder`, and unpack any archives there."""
        inner = []
        try:
            for name, chunks in _copies(source) if source.is_dir() else _members(source):
                path = PureWindowsPath(name)  # takes both kinds of slash
                if path.anchor or ".." in path.parts or any(":" in part for part in path.parts):
                    raise VesselbenchError(f"{source.name} holds {name}, which leads outside it.")
                if chunks is None:
                    raise VesselbenchError(f"{source.name} holds {name}, which is no plain file.")
                if any(map(is_litter, path.parts)):
                    self._count(source, chunks, lambda _: None)
                    continue
                target = folder.joinpath(*path.parts)
                target.parent.mkdir(parents=True, exist_ok=True)
                with target.open("wb") as file:
                    self._count(source, chunks, file.write)
                inner += [target] * target.name.lower().endswith(_ENDINGS)
        except _DAMAGE as error:
            raise VesselbenchError(f"{source.name} cannot be unpacked: {error}.") from error
        except OSError as error:
            # Decompressors raise it with no number.
            if error.errno and not Path(error.filename or folder).is_relative_to(source):
                raise
            raise VesselbenchError(f"{source.name} cannot be read: {error}.") from error
        for archive in dict.fromkeys(inner if nesting < _MOST_NESTING else []):
            self.add(archive, archive.with_name(stem_of(archive)), nesting + 1)
            archive.unlink()

    def _count(
        self, source: Path, chunks: Iterable[bytes], write: Callable[[bytes], object]
    ) -> None:
        self._files += 1
        if self._files > MOST_FILES:
            raise VesselbenchError(f"{source.name} holds over the limit of {MOST_FILES:,} files.")
        for chunk in chunks:
            self._bytes += len(chunk)
            if self._bytes > self.most_bytes:
                raise VesselbenchError(
                    f"{source.name} holds over {self.most_bytes / 1e6:,.0f} MB, which is far more "
                    "than the database."
                )
            write(chunk)
            self.progress(self._bytes)


def stem_of(source: Path) -> str:
    """Return a name less an archive's ending."""
    ending = next((each for each in _ENDINGS if source.name.lower().endswith(each)), "")
    return source.name[: len(source.name) - len(ending)].lstrip(".") or "files"


def _copies(folder: Path) -> _Members:
    for path in files_below(folder):
        with path.open("rb") as file:
            yield path.relative_to(folder).as_posix(), _chunks(file)


def _members(path: Path) -> _Members:
    with path.open("rb") as file:
        start = file.read(512)
    if start.startswith(_RARE_STARTS):
        yield from _rare_members(path)
    elif start.startswith(b"PK"):
        with zipfile.ZipFile(path) as zipped:
            for entry in (entry for entry in zipped.infolist() if not entry.is_dir()):
                with zipped.open(entry) as content:
                    yield entry.filename, _chunks(content)
    elif tarfile.is_tarfile(path):
        with tarfile.open(path) as tar:
            for member in (member for member in tar if not member.isdir()):
                stream = tar.extractfile(member) if member.isfile() else None
                yield member.name, stream and _chunks(stream)
    else:
        page = b"<html" in start.lower() or b"<!doctype" in start.lower()
        kind = "a web page, not an archive" if page else "no zip, tar, RAR or 7z archive"
        raise VesselbenchError(f"{path.name} is {kind}.")


def _rare_members(path: Path) -> _Members:
    try:
        import libarchive
    except (OSError, AttributeError, TypeError):  # how ctypes fails to find the library
        raise VesselbenchError(
            f"{path.name} needs the system's libarchive. Install that, or unpack it yourself."
        ) from None
    try:
        with libarchive.file_reader(str(path)) as archive:
            for entry in (entry for entry in archive if not entry.isdir):
                yield str(entry.pathname), _blocks(entry.get_blocks()) if entry.isreg else None
    except libarchive.ArchiveError as error:
        raise RuntimeError(error.msg) from error


def _blocks(blocks: Iterable[bytes]) -> Iterator[bytes]:
    from libarchive import ArchiveError

    try:
        yield from blocks
    except ArchiveError as error:
        raise RuntimeError(error.msg) from error


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, _CHUNK), b"")
