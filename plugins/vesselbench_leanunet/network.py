"""A residual U-Net that works at half size and below, with no normalisation layers.

On a CPU, wide maps and batch normalisation cost more time than the arithmetic does.
"""

from itertools import pairwise

from torch import Tensor, nn

from vesselbench_leanunet.contrast import CHANNELS

_WIDTHS = (1, 1.5, 2)
MULTIPLE = 2 ** len(_WIDTHS)


class Residual(nn.Module):
    """Two 3×3 convolutions added to their input. It begins as the identity."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = (nn.Conv2d(width, width, 3, padding=1) for _ in range(2))
        nn.init.kaiming_normal_(self.first.weight)
        nn.init.zeros_(self.second.weight)

    def forward(self, x: Tensor) -> Tensor:
        change: Tensor = self.second(self.first(x).relu_())
        return change.add_(x)


class LeanUNet(nn.Module):
    """Maps N×2×H×W to vessel logits, for sides that are multiples of `MULTIPLE`."""

    def __init__(self, width: int, blocks: int) -> None:
        super().__init__()
        widths = [round(width * factor) for factor in _WIDTHS]

        def stage(width: int) -> nn.Module:
            return nn.Sequential(*(Residual(width) for _ in range(blocks)))

        self.stem = nn.Conv2d(CHANNELS, widths[0], 4, stride=2, padding=1)
        self.encode = nn.ModuleList(map(stage, widths))
        self.down = nn.ModuleList(nn.Conv2d(a, b, 2, stride=2) for a, b in pairwise(widths))
        self.up = nn.ModuleList(nn.ConvTranspose2d(b, a, 2, stride=2) for a, b in pairwise(widths))
        self.decode = nn.ModuleList(map(stage, widths[:-1]))
        self.head = nn.Conv2d(widths[0], 4, 3, padding=1)
        assert self.head.bias is not None
        nn.init.constant_(self.head.bias, -2)  # about an eighth of a retina is vessel

    def forward(self, x: Tensor) -> Tensor:
        skips = [self.encode[0](self.stem(x))]
        for down, encode in zip(self.down, self.encode[1:], strict=True):
            skips.append(encode(down(skips[-1])))
        x = skips.pop()
        for up, decode in zip(self.up[::-1], self.decode[::-1], strict=True):
            x = decode(up(x).add_(skips.pop()))
        return nn.functional.pixel_shuffle(self.head(x), 2)
