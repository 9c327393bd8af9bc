"""Drawing training blocks, and classing them as thick or thin (section 2.2)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vesselbench import Array, Mask
from vesselbench_lcksvd.blocks import cut, touching

# A vessel is thick where this disc fits inside it.
_THICK = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (4, 4))


@dataclass(frozen=True, eq=False)
class TrainingImage:
    """An example at the working size. `fov` leaves out the pixels that nobody labelled."""

    features: Array
    label: Mask
    fov: Mask
    ignored: Mask

    @property
    def thick(self) -> Mask:
        """The pixels of thick vessels."""
        cores = cv2.erode(self.label.view(np.uint8), _THICK, anchor=(1, 1))
        return cv2.dilate(cores, _THICK[::-1, ::-1].copy(), anchor=(2, 2)).view(bool)


def vessel_blocks(
    images: Sequence[TrainingImage], count: int, random: np.random.Generator
) -> tuple[Array, Array, Array]:
    """Return the features, labels and classes of random blocks that hold a vessel (Eqs. 1 to 3).

    The class is [1, 0] if most of the block's vessel pixels are thick, and else [0, 1].
    """
    features, labels, thick = _draw(
        images, count, random, lambda i: i.label & i.fov, lambda i: (i.features, i.label, i.thick)
    )
    is_thick = 2 * thick.sum(axis=1) > labels.sum(axis=1)
    return features, labels, np.column_stack([is_thick, ~is_thick])


def any_blocks(
    images: Sequence[TrainingImage], count: int, random: np.random.Generator
) -> tuple[Array, Array]:
    """Return the features and labels of random blocks from all over the field of view."""
    features, labels = _draw(
        images, count, random, lambda i: i.fov, lambda i: (i.features, i.label)
    )
    return features, labels


def _draw(
    images: Sequence[TrainingImage],
    count: int,
    random: np.random.Generator,
    where: Callable[[TrainingImage], Mask],
    what: Callable[[TrainingImage], Sequence[Array]],
) -> list[Array]:
    """Cut an equal share of the blocks from each image, or as many as it has."""
    parts = []
    for image in images:
        allowed = touching(where(image)) & ~touching(image.ignored)
        corners = np.flatnonzero(allowed)
        share = min(len(corners), -(-count // len(images)))
        ys, xs = np.unravel_index(random.choice(corners, share, replace=False), allowed.shape)
        parts.append([cut(planes, ys, xs) for planes in what(image)])
    return [np.concatenate(blocks) for blocks in zip(*parts, strict=True)]
