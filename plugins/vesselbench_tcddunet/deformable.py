"""Deformable convolution (Dai et al. 2017) from `grid_sample`, without torchvision."""

from functools import cache

import torch
from torch import Tensor, nn

TAPS = 9


class DeformableConv(nn.Module):
    """A 3×3 convolution whose taps each move by a learned offset (x, then y) at every pixel.

    Bilinear sampling is linear, so each tap's weights are applied first and the sampling runs
    on the output's channels, which are fewer. Beyond the border the input is zero.
    """

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.taps = nn.Conv2d(inputs, TAPS * outputs, 1, bias=False)
        self.offsets = nn.Conv2d(inputs, TAPS * 2, 3, padding=1)
        for parameter in self.offsets.parameters():
            nn.init.zeros_(parameter)  # starts as a plain convolution

    def forward(self, x: Tensor) -> Tensor:
        count, _, height, width = x.shape
        regular, pixel = _regular_grid(height, width, x.device)
        offsets = _planar(self.offsets(x)).view(count, TAPS, 2, height, width)
        grid = torch.addcmul(regular, offsets, pixel).flatten(0, 1).permute(0, 2, 3, 1)
        weighted = _planar(self.taps(x)).view(count * TAPS, -1, height, width)
        sampled = nn.functional.grid_sample(weighted, grid, align_corners=False)
        return sampled.view(count, TAPS, -1, height, width).sum(dim=1)


def _planar(x: Tensor) -> Tensor:
    """One copy to the layout that sampling is fast in. bf16 would round positions too far."""
    return x.contiguous().float()


@cache
def _regular_grid(height: int, width: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """Where a plain 3×3 convolution samples (9×2×H×W), and a pixel's size, in -1 to 1 units."""
    steps = torch.arange(-1, 2)
    dy, dx, y, x = torch.meshgrid(
        steps, steps, torch.arange(height), torch.arange(width), indexing="ij"
    )
    places = torch.stack([x + dx, y + dy], dim=2).flatten(0, 1)
    pixel = 2 / torch.tensor([width, height]).view(2, 1, 1)
    return ((places + 0.5) * pixel - 1).to(device), pixel.to(device)
