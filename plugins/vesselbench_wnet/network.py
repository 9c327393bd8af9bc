"""Two residual U-Nets of three levels. The second sees the image and the first one's answer."""

from itertools import pairwise

import torch
from torch import Tensor, nn

WIDTHS = (8, 16, 32)
MULTIPLE: int = 2 ** (len(WIDTHS) - 1)


def _layer(inputs: int, outputs: int) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, 3, padding=1)
    return nn.Sequential(convolution, nn.ReLU(inplace=True), nn.BatchNorm2d(outputs))


class _Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.long = nn.Sequential(_layer(inputs, outputs), _layer(outputs, outputs))
        self.short = nn.Sequential(
            nn.Conv2d(inputs, outputs, 1, bias=False), nn.BatchNorm2d(outputs)
        )

    def forward(self, x: Tensor) -> Tensor:
        return torch.add(self.long(x), self.short(x))


class _Rise(nn.Module):
    def __init__(self, deep: int, width: int) -> None:
        super().__init__()
        self.up = nn.ConvTranspose2d(deep, width, 2, stride=2)
        self.bridge, self.merge = _layer(width, width), _Block(2 * width, width)

    def forward(self, x: Tensor, skip: Tensor) -> Tensor:
        merged: Tensor = self.merge(torch.cat([self.up(x), self.bridge(skip)], dim=1))
        return merged


class _LittleUNet(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.falls = nn.ModuleList(_Block(a, b) for a, b in pairwise([channels, *WIDTHS]))
        self.rises = nn.ModuleList(_Rise(a, b) for a, b in pairwise(reversed(WIDTHS)))
        self.head = nn.Conv2d(WIDTHS[0], 1, 1)

    def forward(self, x: Tensor) -> Tensor:
        skips: list[Tensor] = []
        for fall in self.falls:
            skips.append(fall(nn.functional.max_pool2d(skips[-1], 2) if skips else x))
        x = skips.pop()
        for rise in self.rises:
            x = rise(x, skips.pop())
        logits: Tensor = self.head(x)
        return logits


class WNet(nn.Module):
    """Maps N×3×H×W to two planes of logits: the second U-Net's, and then the first one's."""

    def __init__(self) -> None:
        super().__init__()
        self.first, self.second = _LittleUNet(3), _LittleUNet(4)

    def forward(self, x: Tensor) -> Tensor:
        draft = self.first(x)
        return torch.cat([self.second(torch.cat([x.to(draft.dtype), draft], dim=1)), draft], dim=1)
