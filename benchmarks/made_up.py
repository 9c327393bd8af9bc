"""Inputs of any size for the benchmarks: databases and maps, and a method that idles."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from vesselbench import Array, Fundus, Method, in_threads, resize
from vesselbench_synthetic.cameras import WIDE
from vesselbench_synthetic.painting import paint_eye

_EYES = 8
_PAINTED_SIDE = 600


class Idle:
    """A model that does nothing."""

    def predict(self, fundus: Fundus) -> Array:
        """Return zeros."""
        return np.zeros(fundus.fov.shape, np.float32)


IDLE = Method("idle", "Does nothing", lambda examples, context: Idle())
# What `--method` takes, from any folder.
IDLE_ADDRESS = f"{Path(__file__).absolute()}:{IDLE.name}"


def write_database(folder: Path, images: int, side: int) -> Path:
    """Write PNG photos and labels, three quarters for training as in FIVES, and the rest's maps."""
    camera = replace(WIDE, shape=(_PAINTED_SIDE,) * 2, aperture=_PAINTED_SIDE - 8)
    eyes = [paint_eye(camera, number) for number in range(_EYES)]

    def write(number: int) -> None:
        eye, part = eyes[number % _EYES], "train" if number < 0.75 * images else "test"
        # No two may be alike, or they would count as leaks and be cached as one.
        turn = cv2.getRotationMatrix2D((_PAINTED_SIDE / 2,) * 2, 360 * number / images, 1)
        photo, soft = (
            resize(cv2.warpAffine(each, turn, (_PAINTED_SIDE,) * 2), (side, side))
            for each in (eye.photo[..., ::-1], eye.labels[0] * np.uint8(255))
        )
        pictures = {folder / part / "images": photo, folder / part / "labels": soft // 128 * 255}
        if part == "test":
            pictures[folder.with_name(f"{folder.name}-maps")] = cv2.blur(soft, (5, 5))
        for place, picture in pictures.items():
            place.mkdir(parents=True, exist_ok=True)
            cv2.imwrite(str(place / f"eye{number:04}.png"), picture)

    list(in_threads(write, range(images)))
    return folder
