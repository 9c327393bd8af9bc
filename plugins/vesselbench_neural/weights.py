"""A network's weights on disk, in a form that any device can read and that runs no code."""

from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save
from torch import Tensor, nn

_FILE = "weights.safetensors"
_FORMAT = 1


def count_weights(network: nn.Module) -> int:
    """Return how many numbers training changes."""
    return sum(weight.numel() for weight in network.parameters())


def save_weights(network: nn.Module, folder: Path, **facts: float) -> None:
    """Write the weights, with the numbers that the model learnt beside them."""
    weights = {
        name: tensor.to("cpu", memory_format=torch.contiguous_format, copy=True)
        for name, tensor in network.state_dict().items()
    }
    metadata = {name: str(value) for name, value in {"version": _FORMAT, **facts}.items()}
    (folder / _FILE).write_bytes(save(weights, metadata))  # save_file lets only its owner read


def load_weights(folder: Path) -> tuple[dict[str, Tensor], dict[str, float]]:
    """Return the weights and the numbers that `save_weights` was given."""
    with safe_open(folder / _FILE, framework="pt") as file:
        names, facts = file.keys(), file.metadata()
        return {n: file.get_tensor(n) for n in names}, {k: float(v) for k, v in facts.items()}
