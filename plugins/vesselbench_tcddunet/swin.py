"""The selective dense connection Swin transformer block. Equation numbers are the paper's.

Feature maps are N×H×W×C here.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn


class WindowAttention(nn.Module):
    """Multi-head self-attention within windows, with relative position bias (equation 5).

    The bottleneck has so few tokens that one masked attention over all of them costs less than
    rolling the map and cutting it into windows, and it gives the same result.
    """

    offsets: Tensor
    barrier: Tensor

    def __init__(self, width: int, heads: int, side: int, window: int, shift: int) -> None:
        super().__init__()
        self.heads = heads
        self.qkv = nn.Linear(width, 3 * width)
        self.project = nn.Linear(width, width)
        span = 2 * window - 1
        self.position_bias = nn.Parameter(torch.empty(heads, span * span))
        nn.init.trunc_normal_(self.position_bias, std=0.02)

        places = torch.cartesian_prod(torch.arange(side), torch.arange(side))
        windows = (places - shift).div(window, rounding_mode="floor")
        apart = (windows[:, None] != windows[None]).any(dim=-1)
        rows, columns = (places[:, None] - places[None] + window - 1).unbind(dim=-1)
        offsets = (rows * span + columns).masked_fill(apart, 0)
        barrier = torch.zeros(apart.shape).masked_fill(apart, -torch.inf)
        self.register_buffer("offsets", offsets, persistent=False)
        self.register_buffer("barrier", barrier, persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        qkv = self.qkv(x).view(len(x), -1, 3, self.heads, x.shape[-1] // self.heads)
        query, key, value = qkv.permute(2, 0, 3, 1, 4).contiguous()
        # The gradient of plain indexing sorts, which is slow on a GPU.
        learnt = self.position_bias.index_select(1, self.offsets.flatten())
        bias = (learnt.view(-1, *self.barrier.shape) + self.barrier).to(query.dtype)
        # Written out, as the fused CPU attention falls back to fp32 when its bias is learned.
        affinity = torch.add(bias, query @ key.mT, alpha=query.shape[-1] ** -0.5)
        mixed = affinity.softmax(dim=-1) @ value
        projected: Tensor = self.project(mixed.transpose(1, 2).reshape(x.shape))
        return projected


class SwinLayer(nn.Module):
    """Attention, then an MLP, each after a layer norm and with a residual (equations 1 and 2)."""

    def __init__(self, width: int, heads: int, side: int, window: int, shift: int) -> None:
        super().__init__()
        self.attend = nn.Sequential(
            nn.LayerNorm(width), WindowAttention(width, heads, side, window, shift)
        )
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )

    def forward(self, x: Tensor) -> Tensor:
        x = torch.add(x, self.attend(x))
        return torch.add(x, self.mlp(x))


class SwinBlock(nn.Sequential):
    """Window attention, then shifted-window attention (equations 1 to 4)."""

    def __init__(self, width: int, heads: int, side: int, window: int) -> None:
        super().__init__(
            SwinLayer(width, heads, side, window, shift=0),
            SwinLayer(width, heads, side, window, shift=window // 2),
        )


class SelectBlock(nn.Module):
    """Weigh several feature maps against each other, channel by channel (equations 8 to 12)."""

    def __init__(self, width: int, branches: int) -> None:
        super().__init__()
        self.score = nn.Linear(width, branches * width)

    def forward(self, branches: Sequence[Tensor]) -> Tensor:
        stacked = torch.stack(list(branches), dim=1)
        pooled = stacked.mean(dim=(2, 3)).sum(dim=1)
        weights = self.score(pooled).view(len(stacked), len(branches), 1, 1, -1).softmax(dim=1)
        selected: Tensor = (stacked * weights.to(stacked.dtype)).sum(dim=1)
        return selected


class SelectiveDenseSwin(nn.Module):
    """Swin blocks, each fed a selection of the input and all earlier outputs (equations 6, 7)."""

    def __init__(self, blocks: int, width: int, heads: int, side: int, window: int) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(SwinBlock(width, heads, side, window) for _ in range(blocks))
        self.selects = nn.ModuleList(SelectBlock(width, index + 2) for index in range(blocks))

    def forward(self, x: Tensor) -> Tensor:
        branches = [x]
        for block, select in zip(self.blocks, self.selects, strict=True):
            branches.append(block(x))
            x = select(branches)
        return x
