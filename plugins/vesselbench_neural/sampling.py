"""Cutting random patches out of training images that stay on the device."""

from collections.abc import Iterable, Iterator
from itertools import count, islice

import numpy as np
import torch
from torch import Tensor

from vesselbench import Array, Mask, Settings

# Places are drawn for many steps at once, so that a GPU seldom waits for the host.
_STEPS_A_DRAW = 64


class PatchBank:
    """Images with their labels, flattened into one table so that a batch is one gather.

    A patch's place is three whole numbers: the row of its first pixel in the table, and the
    steps that lead down and across. Flips and quarter turns only change those numbers.
    """

    def __init__(
        self, images: Iterable[tuple[Array, Array, Mask]], patch: int, device: str
    ) -> None:
        """Take each image as its H×W×C input, H×W label from 0 to 1, and H×W field of view."""
        self.patch = patch
        tables, runs, shares = [], [], []
        first_row = 0
        for planes, label, fov in images:
            margins = [(patch // 2, patch // 2)] * 2 + [(0, 0)]
            padded = np.pad(np.dstack([planes, label]).astype(np.float16), margins, "reflect")
            width = padded.shape[1]
            # The field of view as runs along its rows, which is far smaller than its pixels.
            ys, xs = np.nonzero(np.diff(fov, axis=1, prepend=False, append=False))
            starts, lengths = first_row + ys[::2] * width + xs[::2], xs[1::2] - xs[::2]
            runs.append(np.stack([starts, lengths, np.full_like(starts, width)], axis=1))
            shares.append(lengths / lengths.sum())
            tables.append(torch.from_numpy(padded).flatten(0, 1))
            first_row += len(tables[-1])
        self._table = torch.cat(tables).to(device)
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
        return torch.from_numpy(np.column_stack([corner, steps])).to(self._table.device)

    def cut(self, places: Tensor) -> tuple[Tensor, Tensor]:
        """Return the N×C×P×P inputs and N×1×P×P labels at these places."""
        corner, down, across = places.T[:, :, None, None]
        rows = (corner + down * self._steps[:, None]) + across * self._steps
        columns = self._table.shape[1]
        pixels = self._table.index_select(0, rows.flatten()).view(*rows.shape, columns)
        patches = pixels.permute(0, 3, 1, 2).float()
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
