"""HRF (Budai et al. 2013): 15 eyes each with diabetic retinopathy, with glaucoma, and healthy."""

from pathlib import Path

from vesselbench import Case, Contents, Dataset, FileIndex, Split, hookimpl

_GROUPS = ("dr", "g", "h")
_TRAINING_IMAGES = 5 * len(_GROUPS)
_ARCHIVE = "https://www5.cs.fau.de/fileadmin/research/datasets/fundus-images/all.zip"


def _read(folder: Path) -> Contents:
    files = FileIndex(folder)
    # The groups take turns, so that the hybrid pool's first ten hold all three.
    cases = [
        Case(
            id := f"{number:02}_{group}",
            photo=files.find(f"images/{id}.jpg"),
            labels=(files.find(f"manual1/{id}.tif"),),
            fov=files.find(f"mask/{id}_mask.tif"),
            group=group,
        )
        for number in range(1, 16)
        for group in _GROUPS
    ]
    ids = [case.id for case in cases]
    return Contents(cases, {"default": Split(ids[:_TRAINING_IMAGES], ids[_TRAINING_IMAGES:])})


HRF = Dataset(
    "hrf",
    "HRF: 45 images of 3504×2336",
    _read,
    folders=("HRF",),
    checksums=Path(__file__).with_name("checksums.csv"),
    source=_ARCHIVE,
    terms="CC BY 4.0",
    citation="Budai et al. 2013, doi:10.1155/2013/154860",
    downloads=[_ARCHIVE],
    megabytes=110,
)


@hookimpl
def vesselbench_datasets() -> list[Dataset]:
    """Register HRF."""
    return [HRF]
