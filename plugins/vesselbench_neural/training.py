"""Training on patches."""

import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from vesselbench import Context
from vesselbench_neural.descent import Course, descend
from vesselbench_neural.devices import Engine
from vesselbench_neural.sampling import PatchBank, training_places

_WARM_UP_SHARE = 0.1


def vessel_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Return the binary cross-entropy, averaged over every plane of logits.

    A negative label marks a pixel that nobody labelled, and adds nothing.
    """
    labels = labels.expand_as(logits)
    return nn.functional.binary_cross_entropy_with_logits(logits, labels, labels.ge(0).float())


def one_cycle(step: int, steps: int) -> float:
    """Return the share of the learning rate: a straight rise, then half a cosine down to zero."""
    rise = max(1, round(_WARM_UP_SHARE * steps))
    if step < rise:
        return (step + 1) / rise
    return (1 + math.cos(math.pi * (step + 1 - rise) / (steps + 1 - rise))) / 2


def adam(weights: Iterable[Tensor], rate: float, penalty: float = 0) -> torch.optim.Optimizer:
    """Return Adam in its fastest form."""
    weights = list(weights)
    return torch.optim.Adam(
        weights, lr=rate, weight_decay=penalty, fused=True, capturable=weights[0].is_cuda
    )


def train(
    network: nn.Module,
    bank: PatchBank,
    engine: Engine,
    context: Context,
    replayable: bool,
    augmented: Callable[[Tensor], tuple[Tensor, Tensor]] | None = None,
    optimisers: Sequence[torch.optim.Optimizer] = (),
    criterion: Callable[[Tensor, Tensor], Tensor] = vessel_loss,
) -> None:
    """Train a network in place, as the context's settings say.

    `augmented` stands in for `bank.cut` on training patches, and `optimisers` for Adam.
    `criterion` takes the logits and the labels.
    """
    settings, steps = context.settings, context.settings["steps"]
    random = np.random.default_rng(context.seed)
    batches = training_places(bank, settings, random)
    held_out = bank.draw(settings["patches"], False, random) if settings["patches"] else None

    def loss(places: Tensor) -> Tensor:
        inputs, labels = (augmented if augmented and network.training else bank.cut)(places)
        return criterion(engine.logits(network, inputs), labels)

    def validation() -> float:
        assert held_out is not None
        losses = engine.in_batches(lambda part: loss(part) * len(part), held_out, bank.patch**2)
        return float(sum(losses))

    course = Course(
        bank.table,
        steps,
        batches,
        loss,
        share=lambda step: one_cycle(step, steps) if settings["schedule"] == "one-cycle" else 1,
        epoch=max(1, settings["patches"] // settings["batch"]),
        validation=None if held_out is None else validation,
        replayable=replayable,
    )
    plain = (network.parameters(), settings["learning_rate"], settings["weight_decay"])
    descend(network, optimisers or [adam(*plain)], course, engine, context)
