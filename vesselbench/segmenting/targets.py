"""Finding the photos, and naming their outputs so that none replaces a photo or another output."""

import os
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from vesselbench.cases.files import PICTURE_ENDINGS, ending
from vesselbench.cases.folders import files_below
from vesselbench.errors import VesselbenchError, bulleted

# Kinds of photo that cannot be decoded. Each is named as a failure, where other files are litter.
_UNREADABLE = (".dcm", ".heic", ".heif", ".avif", ".jp2", ".j2k", ".jxl", ".dng", ".cr2", ".nef")


@dataclass(frozen=True)
class Target:
    """A photo, and the files to make of it."""

    photo: Path
    mask: Path
    probabilities: Path
    overlay: Path | None

    @property
    def outputs(self) -> list[Path]:
        """The files."""
        return [path for path in (self.mask, self.probabilities, self.overlay) if path]


def find_photos(places: Sequence[Path], out: Path) -> tuple[dict[Path, Path], list[str]]:
    """Return each photo with its path below the folder that was named, and what is not there."""
    photos, problems = dict[Path, Path](), []
    for place in places:
        if not place.is_dir():
            photos.setdefault(place, Path(place.name))
            continue
        files = [p for p in files_below(place) if ending(p) in (*PICTURE_ENDINGS, *_UNREADABLE)]
        if out.resolve() in _folders_below(place, files):
            files = [path for path in files if not path.resolve().is_relative_to(out.resolve())]
        if not files:
            problems.append(f"{place} holds no photos ({' '.join(PICTURE_ENDINGS)}).")
        photos = {path: path.relative_to(place) for path in files} | photos
    return dict(sorted(photos.items())), problems


def name_targets(photos: dict[Path, Path], out: Path, overlay: bool) -> list[Target]:
    """Name each photo's outputs after it. Namesakes keep their folders, and then their endings."""
    names = {photo: _without_ending(short) for photo, short in photos.items()}
    if clashing := _clashing(names):
        root = os.path.commonpath([photo.parent for photo in clashing])
        longer = {p: p.relative_to(root) for p in clashing}
        names |= {p: _without_ending(max(photos[p], longer[p], key=_depth)) for p in clashing}
        names |= {photo: names[photo].with_name(photo.name) for photo in _clashing(names)}
    targets = [
        Target(
            photo,
            out / f"{name}.png",
            out / f"{name}.prob.png",
            out / f"{name}.overlay.png" if overlay else None,
        )
        for photo, name in names.items()
    ]
    _require_separate(targets)
    return targets


def _require_separate(targets: Sequence[Target]) -> None:
    outputs = [path for target in targets for path in target.outputs]
    inputs = {_identity(target.photo) for target in targets if target.photo.exists()}
    if taken := [str(path) for path in outputs if path.exists() and _identity(path) in inputs]:
        raise VesselbenchError(
            f"These photos would be overwritten. Name another folder with --out:\n{bulleted(taken)}"
        )
    counts = Counter(map(_plain, outputs))
    if shared := [str(t.photo) for t in targets if any(counts[_plain(p)] > 1 for p in t.outputs)]:
        raise VesselbenchError(
            f"These photos' outputs would have the same name. Rename them:\n{bulleted(shared)}"
        )


def _folders_below(place: Path, files: Sequence[Path]) -> set[Path]:
    below = {folder for path in files for folder in path.relative_to(place).parents[:-1]}
    return {(place / folder).resolve() for folder in below}


def _clashing(names: dict[Path, Path]) -> list[Path]:
    counts = Counter(map(_plain, names.values()))
    return [photo for photo, name in names.items() if counts[_plain(name)] > 1]


def _without_ending(path: Path) -> Path:
    unpacked = path.with_suffix("") if path.suffix.lower() == ".gz" else path
    return unpacked.with_suffix("") if ending(path) in PICTURE_ENDINGS else unpacked


def _depth(path: Path) -> int:
    return len(path.parts)


def _plain(path: Path) -> str:
    """Return a path as the file systems that ignore letter case and composition see it."""
    return unicodedata.normalize("NFC", str(path)).casefold()


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
