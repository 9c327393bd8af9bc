"""CHASE_DB1 (Fraz et al. 2012): both eyes of 14 children."""

from pathlib import Path

from vesselbench import Case, Contents, Dataset, FileIndex, Split, hookimpl

_ARCHIVE = "https://researchdata.kingston.ac.uk/96/1/CHASEDB1.zip"


def _read(folder: Path) -> Contents:
    files = FileIndex(folder)
    cases = [
        Case(
            id := f"Image_{child:02}{eye}",
            photo=files.find(f"{id}.jpg"),
            labels=(files.find(f"{id}_1stHO.png"), files.find(f"{id}_2ndHO.png")),
            subject=f"{child:02}",
        )
        for child in range(1, 15)
        for eye in "LR"
    ]
    ids = [case.id for case in cases]
    splits = {f"first-{count}": Split(ids[:count], ids[count:]) for count in (8, 14, 20)}
    return Contents(cases, {"default": Split(ids[20:], ids[:20]), **splits})


CHASE = Dataset(
    "chase",
    "CHASE_DB1: 28 images of 999×960",
    _read,
    folders=("CHASE_DB1", "CHASE_DB"),
    checksums=Path(__file__).with_name("checksums.csv"),
    source=_ARCHIVE,
    terms="CC BY 4.0",
    citation="Fraz et al. 2012, doi:10.1109/TBME.2012.2205687",
    downloads=[_ARCHIVE],
    megabytes=5,
)


@hookimpl
def vesselbench_datasets() -> list[Dataset]:
    """Register CHASE_DB1."""
    return [CHASE]
