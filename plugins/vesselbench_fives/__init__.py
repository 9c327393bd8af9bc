"""FIVES (Jin et al. 2022). Names recur in its two parts, so an ID begins with its part."""

import re
from pathlib import Path

from vesselbench import Case, Contents, Dataset, FileIndex, Split, hookimpl

_NAME = re.compile(r"(\d+)_([ADGN])", re.IGNORECASE)
_PHOTOS, _LABELS = "Original", "Ground truth"


def _read(folder: Path) -> Contents:
    files = FileIndex(folder)
    train, test = _part(files, "train"), _part(files, "test")
    split = Split([case.id for case in train], [case.id for case in test])
    return Contents(train + test, {"default": split})


def _part(files: FileIndex, part: str) -> list[Case]:
    """List every image that has a photo or a label, so that the lack of the other is noticed."""
    paths = {kind: files.matching(f"{part}/{kind}/*.png") for kind in (_PHOTOS, _LABELS)}
    stems = {kind: {path.stem.upper() for path in found} for kind, found in paths.items()}
    names = filter(None, map(_NAME.fullmatch, stems[_PHOTOS] | stems[_LABELS]))

    def find(kind: str, stem: str) -> Path:
        relative = f"{part}/{kind}/{stem}.png"
        # A namesake in another folder must not stand in for a missing file.
        return files.find(relative) if stem in stems[kind] else files.folder / relative

    return [
        Case(f"{part}_{name[0]}", find(_PHOTOS, name[0]), (find(_LABELS, name[0]),), group=name[2])
        for name in sorted(names, key=lambda name: (int(name[1]), name[0]))
    ]


FIVES = Dataset(
    "fives",
    "FIVES: 800 images of 2048×2048",
    _read,
    folders=("FIVES",),
    images=800,
    official_split=True,
    checksums=Path(__file__).with_name("checksums.csv"),
    source="https://doi.org/10.6084/m9.figshare.19688169",
    terms="CC BY 4.0",
    citation="Jin et al. 2022, doi:10.1038/s41597-022-01564-3",
    downloads=["https://ndownloader.figshare.com/files/34969398"],
    megabytes=1800,
)


@hookimpl
def vesselbench_datasets() -> list[Dataset]:
    """Register FIVES."""
    return [FIVES]
