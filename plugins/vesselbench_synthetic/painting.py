"""Painting one synthetic eye: its photo, two labels and field of view."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from vesselbench import Array, Mask, Photo
from vesselbench_synthetic.cameras import Camera
from vesselbench_synthetic.tree import THINNEST, Segment, grow_tree

_SUPERSAMPLING = 4
_FOVEA = 0.31 + 0.02j
_DISC_RADIUS = 0.06
# Blood takes green light most.
_ABSORPTION = np.array([0.45, 1.0, 0.8])
_DISC_COLOUR = np.array([255, 225, 150])
_EXUDATE_COLOUR = np.array([245, 215, 95])


@dataclass(frozen=True, eq=False)
class Eye:
    """One image's arrays. The second label imitates an observer who draws wider and less far."""

    photo: Photo
    labels: tuple[Mask, Mask]
    fov: Mask


def paint_eye(camera: Camera, number: int) -> Eye:
    """Return the camera's image of this number, which is the same every time."""
    random = np.random.default_rng([camera.seed, number])
    height, width = camera.shape
    ys, xs = np.indices(camera.shape)
    pixels, centre = xs + 1j * ys, complex(width - 1, height - 1) / 2
    rim = np.abs(pixels - centre) / (camera.aperture / 2)
    fov = rim <= 1

    zoom = camera.aperture * camera.magnification
    disc = centre + camera.aperture * complex(-camera.disc_offset, random.normal(0, 0.02))
    retina = (pixels - disc) / zoom
    tree = list(grow_tree(_FOVEA, random))

    def cover(widen: Callable[[float], float]) -> Array:
        segments = (
            Segment(disc + s.start * zoom, disc + s.end * zoom, widen(s.width) * zoom) for s in tree
        )
        return _coverage(segments, camera.shape)

    vessels = cover(lambda w: w)
    second = cover(lambda w: 1.2 * w * (w > 1.15 * THINNEST))
    reflex = cover(lambda w: 0.25 * w * (w > 2 * THINNEST))
    blood = cv2.GaussianBlur(vessels - 2 * camera.reflex * reflex, (0, 0), 0.003 * zoom)

    light = _background(camera, retina, random) * (
        1 - camera.contrast * blood[..., None] * _ABSORPTION
    )
    light *= (1 - camera.vignette * rim.clip(max=1) ** 2)[..., None] * random.uniform(0.85, 1.1)
    light = np.where(fov[..., None], light, camera.border) + random.normal(
        0, camera.noise, light.shape
    )
    planes: list[Array] = [
        light.clip(0, 255).astype(np.uint8),
        (vessels >= 0.5) & fov,
        (second >= 0.5) & fov,
        fov,
    ]
    photo, label, second_label, fov = (plane[:, ::-1] if number % 2 else plane for plane in planes)
    return Eye(photo, (label, second_label), fov)


def _coverage(segments: Iterable[Segment], shape: tuple[int, int]) -> Array:
    """Return how much of each pixel the segments cover."""
    canvas = np.zeros([side * _SUPERSAMPLING for side in shape], dtype=np.uint8)
    for start, end, width in segments:
        if width:
            a, b = (
                (round(p.real * _SUPERSAMPLING), round(p.imag * _SUPERSAMPLING))
                for p in (start, end)
            )
            cv2.line(canvas, a, b, 255, max(1, round(width * _SUPERSAMPLING)))
    return cv2.resize(canvas, shape[::-1], interpolation=cv2.INTER_AREA) / 255


def _background(camera: Camera, retina: Array, random: np.random.Generator) -> Array:
    """Return the colours under the vessels: mottling, the fovea, the disc and lesions."""

    def spot(centre: complex, radius: float, sharpness: int = 2) -> Array:
        return np.asarray(np.exp(-((np.abs(retina - centre) / radius) ** sharpness))[..., None])

    shade = 1 - 0.3 * spot(_FOVEA, 0.06)
    for cells, strength in ((5, 0.06), (40, 0.02)):
        coarse = random.normal(0, strength, (cells, cells))
        shade += cv2.resize(coarse, camera.shape[::-1], interpolation=cv2.INTER_CUBIC)[..., None]
    colours = shade * camera.retina
    colours += 0.8 * spot(0, _DISC_RADIUS, 4) * (_DISC_COLOUR - colours)
    for _ in range(random.integers(camera.lesions + 1)):
        lesion = spot(
            _FOVEA / 2 + complex(*random.normal(0, 0.17, 2)), random.uniform(0.006, 0.025), 4
        )
        target = _EXUDATE_COLOUR if random.random() < 0.5 else colours * (1 - 0.6 * _ABSORPTION)
        colours += 0.7 * lesion * (target - colours)
    return colours
