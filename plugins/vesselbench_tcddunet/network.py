"""TCDDU-Net: a convolutional encoder, a Swin bottleneck, and decoders for vessel and background."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from vesselbench_neural.layers import Decoder, Encoder
from vesselbench_tcddunet import PATCH
from vesselbench_tcddunet.deformable import DeformableConv
from vesselbench_tcddunet.swin import SelectiveDenseSwin

WINDOW = 3
HEADS = 2


class BackgroundDecoder(nn.Module):
    """At each level: deformable convolution, a widening 1×1 convolution, upsampling, and a sum."""

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.levels = nn.ModuleList(
            nn.Sequential(
                DeformableConv(deep, shallow // 4),
                nn.BatchNorm2d(shallow // 4),
                nn.ReLU(inplace=True),
                nn.Conv2d(shallow // 4, shallow, 1),
                nn.Upsample(scale_factor=2, mode="bilinear"),
            )
            for deep, shallow in pairwise(reversed(widths))
        )
        self.head = nn.Conv2d(widths[0], 1, 1)

    def forward(self, features: Sequence[Tensor]) -> Tensor:
        x, *skips = reversed(features)
        for level, skip in zip(self.levels, skips, strict=True):
            x = level(x).add_(skip)
        logits: Tensor = self.head(x)
        return logits


class TCDDUNet(nn.Module):
    """Maps N×1×48×48 patches to vessel logits."""

    def __init__(self, width: int, swin_blocks: int, background_decoder: bool) -> None:
        super().__init__()
        widths = [width, 2 * width, 4 * width, 4 * width]
        self.encoder = Encoder(1, widths)
        self.bottleneck = SelectiveDenseSwin(swin_blocks, widths[-1], HEADS, PATCH // 8, WINDOW)
        self.foreground = Decoder(widths)
        self.background = BackgroundDecoder(widths) if background_decoder else None

    def forward(self, patches: Tensor) -> Tensor:
        *skips, deepest = self.encoder(patches)
        deepest = self.bottleneck(deepest.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)
        vessel: Tensor = self.foreground([*skips, deepest])
        if self.background is None:
            return vessel
        inverted = -self.background([*skips, deepest])
        return torch.cat([(vessel + inverted) / 2, vessel, inverted], dim=1)
