"""DRIVE (Staal et al. 2004)."""

from pathlib import Path

from vesselbench import Case, Contents, Dataset, FileIndex, Split, hookimpl

_TEST = [f"{number:02}" for number in range(1, 21)]
_TRAIN = [f"{number:02}" for number in range(21, 41)]


def _read(folder: Path) -> Contents:
    files = FileIndex(folder)

    def case(id: str, part: str, observers: list[str]) -> Case:
        return Case(
            id,
            photo=files.find(f"{part}/images/{id}_{part}.tif"),
            labels=tuple(files.find(f"{part}/{o}_manual/{id}_manual{o[0]}.gif") for o in observers),
            fov=files.find(f"{part}/mask/{id}_{part}_mask.gif"),
        )

    cases = [case(id, "test", ["1st", "2nd"]) for id in _TEST]
    cases += [case(id, "training", ["1st"]) for id in _TRAIN]
    return Contents(cases, {"default": Split(_TRAIN, _TEST)})


DRIVE = Dataset(
    "drive",
    "DRIVE: 40 images of 565×584",
    _read,
    folders=("DRIVE",),
    official_split=True,
    checksums=Path(__file__).with_name("checksums.csv"),
    withheld_labels=(
        "DRIVE's current download withholds test/1st_manual and test/2nd_manual; "
        "the older DRIVE.zip has them."
    ),
    source="https://drive.grand-challenge.org/ (after registration)",
    terms="Research use; no redistribution",
    citation="Staal et al. 2004, doi:10.1109/TMI.2004.825627",
    megabytes=40,
)


@hookimpl
def vesselbench_datasets() -> list[Dataset]:
    """Register DRIVE."""
    return [DRIVE]
