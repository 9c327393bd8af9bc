"""Writing files whole or not at all, and reading back the versioned ones."""

import json
import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from vesselbench.errors import DamagedFileError, StoreError, VesselbenchError

_DRAFT_DIGITS = 12


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yield a draft path to make a file or folder at, which then takes the real name at once."""
    draft = path.with_name(f".{uuid.uuid4().hex[:_DRAFT_DIGITS]}.{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        os.replace(draft, path)
    except OSError as error:
        # NumPy reports a short write with no reason.
        cause = error.strerror or f"the disk may be full ({error})"
        raise StoreError(f"{path} cannot be written: {cause}.") from error
    finally:
        remove(draft)


def remove_drafts(folder: Path) -> None:
    """Remove what killed processes left unfinished. No other may be writing there."""
    for draft in folder.glob(f".{'[0-9a-f]' * _DRAFT_DIGITS}.*"):
        remove(draft)


def remove(path: Path) -> None:
    """Remove a file or a folder, if it is there."""
    if path.is_dir():
        shutil.rmtree(path)
    elif path.exists():
        path.unlink()


def write_json(path: Path, version: int, content: Mapping[str, Any]) -> None:
    """Write an object with its format's version."""
    with written_whole(path) as draft:
        text = json.dumps({"format": version, **content}, indent=1, allow_nan=False)
        draft.write_text(text + "\n", encoding="utf-8")


def read_json(path: Path, version: int) -> dict[str, Any]:
    """Read what `write_json` wrote, without the version."""
    with reading(path):
        content: dict[str, Any] = json.loads(path.read_bytes())
        require_version(path, content.pop("format"), version)
    return content


def require_version(path: Path, found: int, known: int) -> None:
    """Refuse a file that a later release wrote."""
    if found > known:
        raise VesselbenchError(
            f"{path} has format {found}, and this release reads up to {known}. Upgrade vesselbench."
        )


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong with a stored file into one message that names it."""
    try:
        yield
    except VesselbenchError:
        raise
    except Exception as error:
        kind = VesselbenchError if isinstance(error, OSError | MemoryError) else DamagedFileError
        raise kind(
            f"The stored {path} cannot be read ({error}). Delete it, and run again to remake it."
        ) from error
