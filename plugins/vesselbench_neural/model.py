"""A trained network as a model: fitting, predicting, saving and loading."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from torch import nn

from vesselbench import Array, Context, Example, Fundus, Mask, in_threads, resize
from vesselbench_neural import Architecture
from vesselbench_neural.devices import Engine, seeded_network
from vesselbench_neural.sampling import PatchBank
from vesselbench_neural.scaling import to_diameter, working_diameter
from vesselbench_neural.tiling import predict_tiled
from vesselbench_neural.training import train
from vesselbench_neural.weights import count_weights, load_weights, save_weights


@dataclass(frozen=True)
class NeuralModel:
    """A network, and the field-of-view diameter that it was trained at."""

    architecture: Architecture
    network: nn.Module
    engine: Engine
    diameter: int
    stride: int

    @property
    def parameter_count(self) -> int:
        """How many weights it learnt."""
        return count_weights(self.network)

    def predict(self, fundus: Fundus) -> Array:
        """Return vessel probabilities at the photo's own size."""
        working = to_diameter(fundus, self.diameter)
        self.network.eval()
        probabilities = predict_tiled(
            lambda tiles: self.engine.logits(self.network, tiles)[:, 0].sigmoid(),
            self.architecture.prepare(working),
            working.fov,
            self.architecture.patch,
            self.stride,
            self.engine,
        )
        native = resize(probabilities, fundus.fov.shape)
        return np.clip(native, 0, 1, out=native)

    def save(self, folder: Path) -> None:
        """Write the weights and the diameter."""
        save_weights(self.network, folder, diameter=self.diameter)


def fit_model(
    architecture: Architecture, examples: Sequence[Example], context: Context
) -> NeuralModel:
    """Train a new network on the examples, rescaled to their working diameter."""
    diameter = working_diameter(examples, context.settings["max_diameter"])
    model = untrained_model(architecture, diameter, context)
    bank = patch_bank(model, examples)
    train(model.network, bank, model.engine, context, architecture.replayable)
    return model


def load_model(architecture: Architecture, folder: Path, context: Context) -> NeuralModel:
    """Read what `NeuralModel.save` wrote."""
    weights, facts = load_weights(folder)
    model = untrained_model(architecture, int(facts["diameter"]), context)
    model.network.load_state_dict(weights)
    return model


def untrained_model(architecture: Architecture, diameter: int, context: Context) -> NeuralModel:
    """Build the network from the context's seed, on its device."""
    network, engine = seeded_network(lambda: architecture.build(context.settings), context)
    return NeuralModel(architecture, network, engine, diameter, context.settings["stride"])


def patch_bank(model: NeuralModel, examples: Sequence[Example]) -> PatchBank:
    """Return the examples as this model takes them."""
    images = prepared_images(examples, lambda _: model.diameter, model.architecture.prepare)
    return PatchBank(images, len(examples), model.architecture.patch, model.engine.device)


def prepared_images(
    examples: Sequence[Example],
    diameter: Callable[[Fundus], int],
    prepare: Callable[[Fundus], Array],
) -> Iterator[tuple[Array, Array, Mask]]:
    """Yield what a `PatchBank` takes. Shrunk labels become shares of a pixel."""

    def prepared(example: Example) -> tuple[Array, Array, Mask]:
        working = to_diameter(example.fundus, diameter(example.fundus))
        label = resize(example.label * np.uint8(255), working.fov.shape) / np.float32(255)
        if example.ignored is not None:
            label[resize(example.ignored * np.uint8(255), label.shape) > 0] = -1
        return prepare(working), label, working.fov

    return in_threads(lambda index: prepared(examples[index]), range(len(examples)))
