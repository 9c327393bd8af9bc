"""An unfinished fit's state on disk, from which it goes on exactly as it would have."""

import json
import logging
import random
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from vesselbench import written_whole

logger = logging.getLogger("vesselbench")


def write_state(path: Path, state: dict[str, Any]) -> None:
    """Store nested dictionaries and lists of tensors and numbers. Keys become strings."""
    tensors: dict[str, Tensor] = {}

    def set_aside(tensor: Tensor) -> dict[str, str]:
        name = str(len(tensors))
        tensors[name] = tensor.to("cpu", memory_format=torch.contiguous_format, copy=True)
        return {"tensor": name}

    outline = json.dumps(state, default=set_aside)
    with written_whole(path) as draft:
        draft.write_bytes(save(tensors, {"outline": outline}))


def read_state(path: Path) -> dict[str, Any]:
    """Return what `write_state` stored, or nothing if there is no such file or it is damaged."""
    try:
        with safe_open(path, framework="pt") as file:
            state: dict[str, Any] = json.loads(
                file.metadata()["outline"],
                object_hook=lambda part: (
                    file.get_tensor(part["tensor"]).clone() if list(part) == ["tensor"] else part
                ),
            )
    except FileNotFoundError:
        return {}
    except (SafetensorError, ValueError):
        logger.warning("The checkpoint %s is damaged, so its fit starts again.", path)
        return {}
    return state


def restore_optimiser(optimiser: torch.optim.Optimizer, states: dict[str, Any]) -> None:
    """Give an optimiser the "state" of its `state_dict`, as `read_state` returns it."""
    numbered = {int(number): state for number, state in states.items()}
    optimiser.load_state_dict({**optimiser.state_dict(), "state": numbered})
    # Fused optimisers take each moment to be laid out in memory as its weight is.
    for weight, state in optimiser.state.items():
        for name, moment in state.items():
            if moment.shape == weight.shape:
                state[name] = torch.empty_like(weight).copy_(moment)


def random_states(device: str) -> dict[str, Any]:
    """Return the state of every global generator that a network could draw from."""
    kind, keys, *rest = np.random.get_state()  # noqa: NPY002
    return {
        "python": random.getstate(),
        "numpy": [kind, np.asarray(keys).tolist(), *rest],
        "cpu": torch.get_rng_state(),
        "device": None if device == "cpu" else torch.get_device_module(device).get_rng_state(),
    }


def restore_random(states: dict[str, Any], device: str) -> None:
    """Undo every draw since `random_states`."""
    version, words, gauss = states["python"]
    random.setstate((version, tuple(words), gauss))
    np.random.set_state(tuple(states["numpy"]))  # noqa: NPY002
    torch.set_rng_state(states["cpu"])
    if device != "cpu":
        torch.get_device_module(device).set_rng_state(states["device"])
