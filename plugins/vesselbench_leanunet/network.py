"""A residual U-Net that works at half size and below, with no normalisation layers.

On a CPU, wide maps and batch normalisation cost more time than the arithmetic does.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from torch import Tensor, nn

from vesselbench_leanunet.contrast import CHANNELS

MULTIPLE = 16


class Residual(nn.Module):
    """Two 3×3 convolutions added to their input. It begins as the identity."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = (nn.Conv2d(width, width, 3, padding=1) for _ in range(2))
        nn.init.kaiming_normal_(self.first.weight)
        nn.init.zeros_(self.second.weight)

    def forward(self, x: Tensor) -> Tensor:
        change: Tensor = self.second(nn.functional.silu(self.first(x)))
        return change.add_(x)


class LeanUNet(nn.Module):
    """Maps N×4×H×W to vessel logits, for sides that are multiples of `MULTIPLE`."""

    def __init__(self, widths: Sequence[int], blocks: Sequence[int], head: int = 1) -> None:
        super().__init__()
        stages = list(zip(widths, blocks, strict=True))

        def stage(width: int, count: int) -> nn.Module:
            return nn.Sequential(*(Residual(width) for _ in range(count)))

        self.stem = nn.Conv2d(CHANNELS, widths[0], 6, stride=2, padding=2)
        self.encode = nn.ModuleList(stage(*each) for each in stages)
        self.down = nn.ModuleList(nn.Conv2d(a, b, 2, stride=2) for a, b in pairwise(widths))
        self.up = nn.ModuleList(nn.ConvTranspose2d(b, a, 2, stride=2) for a, b in pairwise(widths))
        self.decode = nn.ModuleList(stage(*each) for each in stages[:-1])
        self.head = nn.Conv2d(widths[0], 4, head, padding=head // 2)
        assert self.head.bias is not None
        nn.init.constant_(self.head.bias, -2)  # about an eighth of a retina is vessel

    @classmethod
    def of(cls, width: int, blocks: int) -> "LeanUNet":
        """Return four levels. The finest costs the most, so is narrow, and the next is deep."""
        return cls([width // 2, width, width, width], [blocks, 2 * blocks, blocks, blocks])

    @classmethod
    def fitting(cls, weights: Mapping[str, Tensor]) -> "LeanUNet":
        """Return a network of these weights' shapes."""
        firsts = [n for n in weights if n.startswith("encode.") and n.endswith(".first.bias")]
        levels = sorted({name.split(".")[1] for name in firsts})
        widths = [len(weights[f"encode.{level}.0.first.bias"]) for level in levels]
        blocks = [sum(name.startswith(f"encode.{level}.") for name in firsts) for level in levels]
        return cls(widths, blocks, weights["head.weight"].shape[-1])

    def forward(self, x: Tensor) -> Tensor:
        skips = [self.encode[0](self.stem(x))]
        for down, encode in zip(self.down, self.encode[1:], strict=True):
            skips.append(encode(down(skips[-1])))
        x = skips.pop()
        for up, decode in zip(self.up[::-1], self.decode[::-1], strict=True):
            x = decode(up(x).add_(skips.pop()))
        return nn.functional.pixel_shuffle(self.head(x), 2)
