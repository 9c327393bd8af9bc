"""Turning a saved model of version 1 into the same function in today's network."""

from collections.abc import Mapping

from torch import Tensor
from torch.nn.functional import pad

from vesselbench_leanunet.contrast import CHANNELS

# silu(k x) / k is within 0.28 / k of relu(x), and a power of two rounds nothing.
_SHARPNESS = 4096


def from_version_1(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """It had ReLU, and a 4×4 stem over red and green."""
    new = dict(weights)
    for name, weight in weights.items():
        if ".first." in name:
            new[name] = weight * _SHARPNESS
        elif name.endswith(".second.weight"):
            new[name] = weight / _SHARPNESS
    new["stem.weight"] = pad(weights["stem.weight"], (1, 1, 1, 1, 0, CHANNELS - 2))
    return new
