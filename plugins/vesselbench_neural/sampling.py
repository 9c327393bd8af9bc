"""Cutting random patches out of training images that stay on the device."""

import math
from collections.abc import Iterable, Iterator
from itertools import count, islice

import numpy as np
import torch
from torch import Tensor

from vesselbench import Array, Mask, Settings, VesselbenchError

# The table's limit, which is about 40 times DRIVE's need. Past it, each image gives a band.
MOST_BYTES = 2 << 30

_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2
# Places are drawn for many steps at once, so that a GPU seldom waits for the host.
_STEPS_A_DRAW = 64


class PatchBank:
    """Images with their labels, flattened into one table so that a batch is one gather.

    A patch's place is three whole numbers: the row of its first pixel in the table, and the
    steps that lead down and across. Flips and quarter turns only change those numbers.
    """

    def __init__(
        self,
        images: Iterable[tuple[Array, Array, Mask]],
        number: int,
        patch: int,
        device: str,
        reach: float = 1,
    ) -> None:
        """Take `number` images, each as its H×W×C input, label from 0 to 1, and field of view.

        `reach` is how far a warped patch may extend, as a multiple of a plain one.
        """
        self.patch = patch
        spare = math.ceil((reach - 1) * (patch // 2 + 1))
        margin = patch // 2 + spare
        values, most = np.empty(0, np.float16), MOST_BYTES // 2
        runs, shares = [], []
        used = 0
        for index, (planes, label, fov) in enumerate(images):
            pixels = np.dstack([planes, label]).astype(np.float16)
            padded = np.pad(pixels, [(margin, margin)] * 2 + [(0, 0)], "reflect")
            _, width, channels = padded.shape
            room = (most - used) // (number - index) // (width * channels) - 2 * margin
            top, bottom = _band(fov, room, index)
            # The field of view as runs along its rows, which is far smaller than its pixels.
            ys, xs = np.nonzero(np.diff(fov[top:bottom], axis=1, prepend=False, append=False))
            starts = used // channels + (ys[::2] + spare) * width + xs[::2] + spare
            lengths = xs[1::2] - xs[::2]
            runs.append(np.stack([starts, lengths, np.full_like(starts, width)], axis=1))
            shares.append(lengths / lengths.sum())
            kept = padded[top : bottom + 2 * margin].ravel()
            if used + len(kept) > len(values):  # spare room costs no memory until it is written
                expected = used + 2 * len(kept) * (number - index)
                earlier, values = values[:used], np.empty(min(expected, most), np.float16)
                values[:used] = earlier
            values[used : used + len(kept)] = kept
            used += len(kept)
        self.table = torch.from_numpy(values[:used]).view(-1, channels).to(device)
        self._runs = np.concatenate(runs)
        self._shares = np.concatenate(shares) / len(shares)
        self._steps = torch.arange(patch, device=device)

    def draw(self, number: int, flips: bool, random: np.random.Generator) -> Tensor:
        """Return places centred inside the fields of view, each image being as likely."""
        start, length, width = random.choice(self._runs, number, p=self._shares).T
        corner = start + random.integers(length)
        steps = np.stack([width, np.ones_like(width)], axis=1)
        if flips:
            mirrored = random.random(steps.shape) < 0.5
            corner += (mirrored * steps).sum(axis=1) * (self.patch - 1)
            steps = random.permuted(np.where(mirrored, -steps, steps), axis=1)
        return torch.from_numpy(np.column_stack([corner, steps])).to(self.table.device)

    def cut(self, places: Tensor) -> tuple[Tensor, Tensor]:
        """Return the N×C×P×P inputs and N×1×P×P labels at these places."""
        corner, down, across = places.T[:, :, None, None]
        rows = (corner + down * self._steps[:, None]) + across * self._steps
        return _inputs_and_labels(self._pixels(rows))

    def warp(self, places: Tensor, matrices: Tensor) -> tuple[Tensor, Tensor]:
        """Return what `cut` does, but sampled bilinearly through N×2×2 maps about each centre.

        An identity matrix gives the plain patch exactly. Labels that touch a negative one, which
        nobody labelled, become negative too.
        """
        corner, down, across = places.T[:, :, None, None]
        middle = self.patch // 2
        offsets = matrices[..., None] * (self._steps - middle)
        spots = offsets[:, :, 0, :, None] + offsets[:, :, 1, None, :] + middle
        whole = spots.floor()
        (y, x), (low, right) = whole.long().unbind(1), (spots - whole)[..., None].unbind(1)
        rows = corner + y * down + x * across
        a, b, c, d = (self._pixels(rows + step) for step in (0, across, down, down + across))
        inputs, labels = _inputs_and_labels(a.lerp(b, right).lerp(c.lerp(d, right), low))
        lowest = a[..., -1].minimum(b[..., -1]).minimum(c[..., -1]).minimum(d[..., -1])
        return inputs, labels.masked_fill(lowest[:, None] < 0, -1)

    def _pixels(self, rows: Tensor) -> Tensor:
        return self.table.index_select(0, rows.flatten()).view(*rows.shape, -1).float()


def _band(fov: Mask, room: int, index: int) -> tuple[int, int]:
    """Return the rows of the field of view or, if fewer fit, a band that moves with the index."""
    if room < 1:
        raise VesselbenchError("There are too many training images to keep a part of each.")
    rows = np.flatnonzero(fov.any(axis=1))
    top = rows[int(index * _GOLDEN_RATIO % 1 * max(0, len(rows) - room))]
    return top, min(top + room, rows[-1] + 1)


def _inputs_and_labels(pixels: Tensor) -> tuple[Tensor, Tensor]:
    patches = pixels.permute(0, 3, 1, 2)
    return patches[:, :-1], patches[:, -1:]


def training_places(
    bank: PatchBank, settings: Settings, random: np.random.Generator
) -> Iterator[Tensor]:
    """Yield each step's places: new ones, or those of a fixed pool shuffled every epoch."""
    batch, flips = settings["batch"], settings["flips"]
    if settings["patches"]:
        pool = bank.draw(max(settings["patches"], batch), flips, random)
        whole = len(pool) // batch * batch
        draws = (pool[random.permutation(len(pool))[:whole]] for _ in count())
    else:
        draws = (bank.draw(_STEPS_A_DRAW * batch, flips, random) for _ in count())
    return islice(
        (places for draw in draws for places in torch.split(draw, batch)), settings["steps"]
    )
