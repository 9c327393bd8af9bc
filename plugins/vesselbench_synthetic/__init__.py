"""Two seeded synthetic databases, so that every protocol runs with no download."""

from functools import partial
from pathlib import Path

from vesselbench import Contents, Dataset, hookimpl
from vesselbench_synthetic.cameras import NARROW, WIDE, Camera


def _read(camera: Camera, cache: Path) -> Contents:
    from vesselbench_synthetic.files import read_synthetic

    return read_synthetic(camera, cache)


@hookimpl
def vesselbench_datasets() -> list[Dataset]:
    """Register the synthetic databases."""
    described = {
        "synthetic-wide": ("Synthetic: a bright wide-angle camera, with lesions", WIDE),
        "synthetic-narrow": ("Synthetic: a dim narrow-angle camera, both eyes", NARROW),
    }
    return [
        Dataset(name, summary, partial(_read, camera), synthetic=True, terms="MIT")
        for name, (summary, camera) in described.items()
    ]
