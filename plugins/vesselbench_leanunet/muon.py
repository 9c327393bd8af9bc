"""Muon (Jordan et al. 2024): momentum, with each layer's update made nearly orthogonal.

torch's own takes no convolutions, works on one layer at a time, and always in bf16, which a
processor without it emulates slowly.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.85
# The published quintic, which pushes every singular value towards 1 in five rounds.
_QUINTIC = (3.4445, -4.7750, 2.0315)
_ROUNDS = 5


def orthogonalised(matrices: Tensor) -> Tensor:
    """Return N×R×C matrices with the same singular vectors, and singular values near 1."""
    x = torch.nn.functional.normalize(matrices.flatten(1)).view_as(matrices)
    a, b, c = _QUINTIC
    for _ in range(_ROUNDS):
        gram = x @ x.mT
        x = x.baddbmm(gram.baddbmm(gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class Muon(torch.optim.Optimizer):
    """Updates the weights of convolutions, those of one shape together."""

    def __init__(self, weights: Iterable[Tensor], rate: float, decay: float) -> None:
        by_shape = defaultdict(list)
        for weight in weights:
            by_shape[weight.shape].append(weight)
        super().__init__([{"params": same} for same in by_shape.values()], {"lr": rate})
        self._decay = decay

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        """Take one step with Nesterov's momentum and decoupled weight decay."""
        for group in self.param_groups:
            weights, rate = group["params"], group["lr"]
            gradients = torch.stack([weight.grad.permute(0, 2, 3, 1) for weight in weights])
            momentum = self.state[weights[0]].setdefault("momentum", torch.zeros_like(gradients))
            ahead = gradients.lerp(momentum.lerp_(gradients, 1 - _MOMENTUM), _MOMENTUM)
            updates = orthogonalised(ahead.flatten(2)).view_as(ahead).permute(0, 1, 4, 2, 3)
            torch._foreach_mul_(weights, 1 - rate * self._decay)
            torch._foreach_sub_(weights, (rate * updates).unbind())
