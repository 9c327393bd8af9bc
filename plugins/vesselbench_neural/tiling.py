"""Predicting a whole image from overlapping tiles."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from vesselbench import Array, Mask
from vesselbench_neural.devices import Engine


@torch.no_grad()
def predict_tiled(
    probabilities: Callable[[Tensor], Tensor],
    planes: Array,
    fov: Mask,
    patch: int,
    stride: int,
    engine: Engine,
) -> Array:
    """Return the H×W mean of the tiles' probabilities, weighted towards each tile's centre.

    `probabilities` maps N×C×P×P tiles of the H×W×C `planes` to N×P×P. Tiles that miss the field
    of view are not computed.
    """
    device, before = engine.device, (patch - stride) // 2
    # At least as much again after the image, up to where a tile ends.
    margins = [
        (before, _tiled_length(side + 2 * before, patch, stride) - side - before)
        for side in fov.shape
    ]
    padded = torch.from_numpy(np.pad(planes.astype(np.float16), [*margins, (0, 0)], "reflect"))
    height, width, channels = padded.shape
    table = padded.flatten(0, 1).to(device)

    inside = torch.from_numpy(np.pad(fov, margins)).view(torch.uint8)
    wanted = inside.unfold(1, patch, stride).amax(dim=-1).unfold(0, patch, stride).amax(dim=-1)
    ys, xs = wanted.nonzero().T
    corners = ((ys * width + xs) * stride).to(device)

    steps = torch.arange(patch, device=device)
    offsets = steps[:, None] * width + steps
    hann = torch.hann_window(patch + 1, device=device)[1:]
    window = hann[:, None] * hann

    def weighted(batch: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        rows = (batch[:, None, None] + offsets).flatten()
        tiles = table.index_select(0, rows).view(-1, patch, patch, channels).permute(0, 3, 1, 2)
        windows = window.expand(len(batch), -1, -1)
        return rows, (probabilities(tiles) * windows).flatten(), windows.flatten()

    total, weight = torch.zeros(2, height * width, device=device)
    for rows, found, windows in engine.in_batches(weighted, corners, patch**2):
        total.index_add_(0, rows, found)
        weight.index_add_(0, rows, windows)

    mean = (total / weight).where(weight > 0, 0).view(height, width)
    return np.asarray(mean[before : before + fov.shape[0], before : before + fov.shape[1]].cpu())


def _tiled_length(length: int, patch: int, stride: int) -> int:
    """Return the shortest length from `length` up that whole tiles cover exactly."""
    return patch + max(0, -((patch - length) // stride)) * stride
