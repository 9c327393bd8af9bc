"""A database whose names tell the subject: P07_2019.png, with P07_2019_vessels.png."""

from pathlib import Path

from vesselbench import Case, Contents, Dataset, FileIndex, Split, hookimpl

_SUBJECTS = [f"P{number:02}" for number in range(1, 5)]
_YEARS = (2019, 2024)


def _read(folder: Path) -> Contents:
    """List every image, present or not. A lost file is then named, and boards can be checked."""
    files = FileIndex(folder)
    cases = [
        Case(
            id := f"{subject}_{year}",
            photo=files.find(f"{id}.png"),
            labels=(files.find(f"{id}_vessels.png"),),
            subject=subject,
        )
        for subject in _SUBJECTS
        for year in _YEARS
    ]
    ids = [case.id for case in cases]
    return Contents(cases, {"default": Split(train=ids[:4], test=ids[4:])})


@hookimpl
def vesselbench_datasets() -> list[Dataset]:
    """Register it."""
    return [Dataset("two-visits", "Four people, each photographed twice", _read)]
