"""Cutting pictures into square blocks, and putting blocks together again."""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vesselbench import Array, Mask

BLOCK = 10


def cut(planes: Array, ys: Array, xs: Array) -> Array:
    """Return the blocks of an H×W or H×W×C picture with these top left corners, one in each row."""
    planes = np.atleast_3d(planes)
    channels = planes.shape[2]
    # With the channels folded into the width, each of a block's rows is one run of memory.
    windows = sliding_window_view(planes.reshape(len(planes), -1), (BLOCK, BLOCK * channels))
    blocks: Array = windows[ys, xs * channels]
    return blocks.reshape(len(ys), BLOCK * BLOCK * channels)


def touching(mask: Mask) -> Mask:
    """Return, for each top left corner of a whole block, whether the block holds a true pixel."""
    for axis in (0, 1):
        shifts = np.moveaxis(sliding_window_view(mask, BLOCK, axis), -1, 0)
        mask = shifts[0].copy()
        for shift in shifts[1:]:
            mask |= shift
    return mask


def map_blocks(translate: Callable[[Array], Array], planes: Array, fov: Mask, stride: int) -> Array:
    """Return the H×W map made by translating the blocks that touch the field of view.

    `translate` turns rows of H×W×C blocks into rows of H×W blocks. Where blocks overlap, their
    centres count for more.
    """
    before = (BLOCK - stride) // 2
    counts = [-(-side // stride) for side in fov.shape]
    margins = [
        (before, (count - 1) * stride + BLOCK - side - before)
        for count, side in zip(counts, fov.shape, strict=True)
    ]
    padded = np.pad(planes, [*margins, (0, 0)], "symmetric")
    wanted = touching(np.pad(fov, margins))[::stride, ::stride]
    ys, xs = np.nonzero(wanted)
    blocks = np.zeros((BLOCK * BLOCK, *counts), dtype=np.float32)
    blocks[:, ys, xs] = translate(cut(padded, ys * stride, xs * stride)).T

    taper = np.hanning(BLOCK + 2)[1:-1].astype(np.float32)
    total, weight = np.zeros((2, *padded.shape[:2]), dtype=np.float32)
    for (y, x), pixels in zip(np.ndindex(BLOCK, BLOCK), blocks, strict=True):
        place = np.s_[y : y + counts[0] * stride : stride, x : x + counts[1] * stride : stride]
        total[place] += taper[y] * taper[x] * pixels
        weight[place] += taper[y] * taper[x]
    mean: Array = total / weight
    return mean[before : before + fov.shape[0], before : before + fov.shape[1]]
