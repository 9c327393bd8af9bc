"""Telling from a picture's path whether it is a photo, a label or a field of view."""

import logging
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from vesselbench.cases.files import PICTURE_ENDINGS, ending
from vesselbench.cases.folders import files_below
from vesselbench.cases.names import Words, words_of
from vesselbench.errors import VesselbenchError

logger = logging.getLogger(__name__)

# Where a name has words of several roles, as "vessel masks" has, the earlier role wins.
_WORDS = {
    "fov": "fov|roi|field.of.view",
    "label": "label|annotation|ann|gt|ground.?truth|truth|manual|vessel|seg|segmentation|target",
    "mask": "mask",
    "photo": "image|img|photo|picture|original|fundus|input",
}
_ROLES = {
    # nnU-Net's folders end in Tr and Ts.
    role: re.compile(rf"(?<![^\W\d_])(?:{words})s?(?:t[rs])?(?![^\W\d_])", re.IGNORECASE)
    for role, words in _WORDS.items()
}
_PARTS = {
    **dict.fromkeys(["train", "training", "tr", "imagestr", "labelstr"], "train"),
    **dict.fromkeys(["val", "valid", "validation", "dev"], "val"),
    **dict.fromkeys(["test", "testing", "ts", "imagests", "labelsts"], "test"),
}
_OBSERVER_NUMBER = re.compile(rf"(?<=\d)([\W_]*(?:{_WORDS['label']})s?)\d$", re.IGNORECASE)
_CHANNEL = re.compile(r"_(\d{4})$")
_MOST_SAMPLED = 5


@dataclass(frozen=True)
class Picture:
    """A file, and what its path says.

    Attributes:
        path: Where it is.
        role: "photo", "label", "fov", or "mask", which may be either of the last two.
        part: "train", "val", "test" or "".
        name: Its name, after any folders that tell neither role nor part.
        key: The words of that name that tell its image from the others.
        kind: The words that tell one observer's labels from another's.
    """

    path: Path
    role: str
    part: str
    name: str
    key: Words
    kind: Words


def role_in(name: str) -> str:
    """Return the role that the name of a folder, a file or a column speaks of, or ""."""
    return next((role for role, pattern in _ROLES.items() if pattern.search(name)), "")


def part_in(name: str) -> str:
    """Return the part that a name speaks of, or ""."""
    return next((_PARTS[word] for word in words_of(name) if word in _PARTS), "")


def find_pictures(folder: Path) -> list[Picture]:
    """Return the pictures in and below a folder."""
    paths = {path for path in files_below(folder) if ending(path) in PICTURE_ENDINGS}
    paths -= {path.with_name(f"{path.name}.gz") for path in paths}
    top = Path(os.path.commonpath([path.parent for path in paths] or [folder]))
    return [_picture(path, path.parent.relative_to(top).parts) for path in sorted(paths)]


def meaning_of_masks(paths: Sequence[Path], labelled: bool) -> str:
    """Say whether "masks" are labels or fields of view, by a look at some. Both are common."""
    from vesselbench.cases.images import read_mask
    from vesselbench.cases.reading import is_filled

    sample = paths[:: -(-len(paths) // _MOST_SAMPLED)]
    filled = {is_filled(read_mask(path)) for path in sample}
    if filled != {labelled}:
        look = "vessels, but there are labels too" if labelled else "fields of view, not vessels"
        raise VesselbenchError(
            f"Masks such as {paths[0]} look like {look}. Call the vessels' files or folder "
            "`labels`, and the fields of view `fov`."
        )
    meaning = "fields of view" if labelled else "vessel labels"
    logger.warning("Masks such as %s look like %s, and are read so.", paths[0], meaning)
    return "fov" if labelled else "label"


def _picture(path: Path, folders: Sequence[str]) -> Picture:
    stem = path.name[: path.name.lower().rindex(ending(path))]
    told = [folder for folder in folders if role_in(folder)]
    if told and told[-1].casefold() in ("imagestr", "imagests"):
        if (channel := _CHANNEL.search(stem)) and int(channel[1]):
            raise VesselbenchError(f"{path} is one colour of a photo. Save each photo as one file.")
        stem = _CHANNEL.sub("", stem)
    role = role_in(told[-1] if told else stem) or "photo"
    part = _first(part_in(folder) for folder in reversed(folders))
    name = "_".join([*(f for f in folders if f not in told and not part_in(f)), stem])
    bare = _OBSERVER_NUMBER.sub(r"\1", name)
    number = name[len(bare) :]
    for pattern in _ROLES.values():
        bare = pattern.sub(" ", bare)
    key = tuple(word for word in words_of(bare) if word not in _PARTS)
    observer = [role_in(word) or word for word in words_of(" ".join([*told, number]))]
    return Picture(path, role, part, name, key, tuple(w for w in observer if w not in _PARTS))


def _first(texts: Iterable[str]) -> str:
    return next(filter(None, texts), "")
