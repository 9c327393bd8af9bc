"""Sampling, training and tiled inference for any network that maps patches to vessel logits.

A network becomes a method through `neural_method`. This module does not import torch.
"""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from vesselbench import Array, Context, Example, Fundus, Method, Model, Setting, Settings
from vesselbench_neural.settings import PRECISION, training_settings

if TYPE_CHECKING:
    from torch import nn

__all__ = ["PRECISION", "Architecture", "accelerators", "neural_method", "standardise"]


def standardise(fundus: Fundus) -> Array:
    """Return H×W×3 colours with mean 0 and SD 1 inside the field of view, and 0 outside it."""
    inside = fundus.rgb[fundus.fov].astype("float32")
    mean, spread = inside.mean(axis=0, dtype=float), inside.std(axis=0, dtype=float)
    planes: Array = (fundus.rgb - mean) / spread.clip(min=1) * fundus.fov[..., None]
    return planes


@dataclass(frozen=True)
class Architecture:
    """What is particular to one network.

    Attributes:
        build: Makes the untrained network from the settings; import torch inside it. The network
            maps N×C×P×P patches to N×K×P×P vessel logits. The first of the K planes is the
            prediction, and the loss is the mean of every plane's binary cross-entropy.
        patch: The side P.
        prepare: Turns a fundus, already at the working size, into the H×W×C input.
        replayable: Whether the network launches the same kernels for every batch: no `.item()`,
            no branch on values, and no counter or random number in Python. CUDA then replays
            each training step as one graph, which is several times as fast.
    """

    build: Callable[[Settings], "nn.Module"]
    patch: int = 64
    prepare: Callable[[Fundus], Array] = standardise
    replayable: bool = False

    def fit(self, examples: Sequence[Example], context: Context) -> Model:
        """Train a new network on patches of the examples."""
        from vesselbench_neural.model import fit_model

        return fit_model(self, examples, context)

    def load(self, folder: Path, context: Context) -> Model:
        """Read a saved network onto the context's device."""
        from vesselbench_neural.model import load_model

        return load_model(self, folder, context)


def neural_method(
    name: str,
    summary: str,
    architecture: Architecture,
    settings: Sequence[Setting] = (),
    tuned_on: Sequence[str] = (),
    citation: str = "",
) -> Method:
    """Return a method that trains the architecture on patches and predicts by overlapping tiles.

    It has the shared training settings and the given ones, which replace any of the same name.
    """
    by_name = {each.name: each for each in (*training_settings(architecture.patch), *settings)}
    return Method(
        name,
        summary,
        fit=architecture.fit,
        load=architecture.load,
        settings=tuple(by_name.values()),
        accelerators=accelerators,
        tuned_on=tuned_on,
        citation=citation,
    )


def accelerators() -> dict[str, str]:
    """Return the GPUs that torch can use, as a `Method` offers them."""
    from vesselbench_neural import devices

    return devices.accelerators()


# Older releases of torch lack some gradients on MPS, and read this when they are imported.
os.environ.setdefault("PYTORCH_ENABLE_MPS_FALLBACK", "1")
