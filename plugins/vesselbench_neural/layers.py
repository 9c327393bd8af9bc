"""The U-shaped building blocks that most vessel networks have in common."""

from collections.abc import Sequence
from itertools import pairwise

from torch import Tensor, nn


def _normalised(channels: int) -> list[nn.Module]:
    return [nn.BatchNorm2d(channels), nn.ReLU(inplace=True)]


def _conv(inputs: int, outputs: int) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)


class Encoder(nn.Module):
    """Two 3×3 convolutions for each width, with max pooling between. Gives each level's output."""

    def __init__(self, channels: int, widths: Sequence[int]) -> None:
        super().__init__()
        self.levels = nn.ModuleList(
            nn.Sequential(_conv(a, b), *_normalised(b), _conv(b, b), *_normalised(b))
            for a, b in pairwise([channels, *widths])
        )

    def forward(self, x: Tensor) -> list[Tensor]:
        features: list[Tensor] = []
        for level in self.levels:
            features.append(level(nn.functional.max_pool2d(features[-1], 2) if features else x))
        return features


class DecoderLevel(nn.Module):
    """An up-convolution, concatenation with the encoder's output, and two 3×3 convolutions.

    A convolution of a concatenation is the sum of one convolution of each part, which spares
    copying both parts and, on the way back, their gradients.
    """

    def __init__(self, deep: int, width: int) -> None:
        super().__init__()
        self.up = nn.ConvTranspose2d(deep, width, 2, stride=2, bias=False)
        self.from_below = _conv(width, width)
        self.from_encoder = _conv(width, width)
        self.refine = nn.Sequential(*_normalised(width), _conv(width, width), *_normalised(width))

    def forward(self, x: Tensor, skip: Tensor) -> Tensor:
        refined: Tensor = self.refine(self.from_below(self.up(x)).add_(self.from_encoder(skip)))
        return refined


class Decoder(nn.Module):
    """From the encoder's outputs, shallowest first, to one plane of logits."""

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.levels = nn.ModuleList(DecoderLevel(a, b) for a, b in pairwise(reversed(widths)))
        self.head = nn.Conv2d(widths[0], 1, 1)

    def forward(self, features: Sequence[Tensor]) -> Tensor:
        x, *skips = reversed(features)
        for level, skip in zip(self.levels, skips, strict=True):
            x = level(x, skip)
        logits: Tensor = self.head(x)
        return logits
