"""Writing a synthetic database into the cache folder, the first time that it is wanted."""

import hashlib
import tempfile
from pathlib import Path

from PIL import Image

from vesselbench import Case, Contents, Split
from vesselbench_synthetic.cameras import Camera
from vesselbench_synthetic.painting import paint_eye

IMAGES = 16
TRAINING_IMAGES = 8


def read_synthetic(camera: Camera, cache: Path) -> Contents:
    """Return the camera's database, painting whichever of its images the cache lacks."""
    source = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    folder = cache / hashlib.sha256(source).hexdigest()[:12]
    folder.mkdir(parents=True, exist_ok=True)
    cases = [_case(camera, number, folder) for number in range(IMAGES)]
    for number, case in enumerate(cases):
        if not all(path.exists() for path in case.files):
            _write(camera, number, case)
    ids = [case.id for case in cases]
    return Contents(cases, {"default": Split(ids[:TRAINING_IMAGES], ids[TRAINING_IMAGES:])})


def _case(camera: Camera, number: int, folder: Path) -> Case:
    subject = f"{(number // 2 if camera.both_eyes else number) + 1:02}"
    id = subject + "LR"[number % 2] if camera.both_eyes else subject
    labels = (folder / f"{id}_label1.png", folder / f"{id}_label2.png")
    fov = folder / f"{id}_fov.png" if camera.own_masks else None
    return Case(id, folder / f"{id}.png", labels, fov, subject)


def _write(camera: Camera, number: int, case: Case) -> None:
    eye = paint_eye(camera, number)
    with tempfile.TemporaryDirectory(dir=case.photo.parent) as drafts:
        for path, plane in zip(case.files, (eye.photo, *eye.labels, eye.fov), strict=False):
            # Renamed into place, so that another process never reads half a file.
            Image.fromarray(plane).save(Path(drafts, path.name), compress_level=1)
            Path(drafts, path.name).replace(path)
