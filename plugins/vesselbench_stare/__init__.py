"""STARE (Hoover et al. 2000)."""

from pathlib import Path

from vesselbench import Case, Contents, Dataset, FileIndex, Split, hookimpl

_TRAIN = [f"im{number:04}" for number in (1, 2, 3, 4, 5, 44, 77, 81, 82, 139)]
_TEST = [f"im{number:04}" for number in (162, 163, 235, 236, 239, 240, 255, 291, 319, 324)]
_OBSERVERS = ("ah", "vk")
_SITE = "https://cecas.clemson.edu/~ahoover/stare/probing/"


def _read(folder: Path) -> Contents:
    files = FileIndex(folder)
    cases = [
        Case(
            id,
            photo=files.find(f"stare-images/{id}.ppm"),
            labels=tuple(files.find(f"labels-{o}/{id}.{o}.ppm") for o in _OBSERVERS),
        )
        for id in _TRAIN + _TEST
    ]
    return Contents(cases, {"default": Split(_TRAIN, _TEST)})


STARE = Dataset(
    "stare",
    "STARE: 20 images of 700×605",
    _read,
    folders=("STARE",),
    checksums=Path(__file__).with_name("checksums.csv"),
    source=f"{_SITE} (stare-images.tar, labels-ah.tar and labels-vk.tar)",
    terms="None stated",
    citation="Hoover et al. 2000, doi:10.1109/42.845178",
    downloads=[f"{_SITE}{name}.tar" for name in ("stare-images", "labels-ah", "labels-vk")],
    megabytes=45,
)


@hookimpl
def vesselbench_datasets() -> list[Dataset]:
    """Register STARE."""
    return [STARE]
