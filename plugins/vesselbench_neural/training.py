"""The training loop."""

import copy
import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from vesselbench import Context, Settings, VesselbenchError
from vesselbench_neural.devices import Engine
from vesselbench_neural.sampling import PatchBank, training_places

_WARM_UP_SHARE = 0.1
_STEPS_A_CHECK = 100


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


def adam(parameters: Iterable[Tensor], settings: Settings) -> torch.optim.Optimizer:
    """Return Adam with the settings' rate and penalty."""
    rate, penalty = settings["learning_rate"], settings["weight_decay"]
    return torch.optim.Adam(parameters, lr=rate, weight_decay=penalty, fused=True)


def descend(
    loss: Tensor, optimisers: Sequence[torch.optim.Optimizer], scaler: torch.GradScaler
) -> None:
    """Take one step of each optimiser down a loss."""
    torch.autograd.backward(scaler.scale(loss))
    for optimiser in optimisers:
        scaler.step(optimiser)
        optimiser.zero_grad()
    scaler.update()


def require_finite(loss: Tensor) -> None:
    """Stop a fit that has diverged. Reading the loss makes a GPU wait, so call this seldom."""
    if not loss.isfinite():
        raise VesselbenchError("Training diverged. Lower the rate: --set learning_rate=...")


def train(
    network: nn.Module,
    bank: PatchBank,
    engine: Engine,
    context: Context,
    augmented: Callable[[Tensor], tuple[Tensor, Tensor]] | None = None,
    optimisers: Sequence[torch.optim.Optimizer] = (),
) -> None:
    """Train a network in place, as the context's settings say.

    `augmented` stands in for `bank.cut` on training patches, and `optimisers` for Adam.
    """
    settings, steps = context.settings, context.settings["steps"]
    random = np.random.default_rng(context.seed)
    batches = training_places(bank, settings, random)
    optimisers = optimisers or [adam(network.parameters(), settings)]
    peaks = [(group, group["lr"]) for each in optimisers for group in each.param_groups]
    scaler = engine.scaler()

    def loss_at(places: Tensor) -> Tensor:
        inputs, labels = (augmented if augmented and network.training else bank.cut)(places)
        return vessel_loss(engine.logits(network, inputs), labels)

    best = None
    epoch = max(1, settings["patches"] // settings["batch"])
    if settings["patches"]:
        validation = bank.draw(settings["patches"], flips=False, random=random)
        best = BestEpoch(network, loss_at, torch.split(validation, settings["batch"]))

    torch.backends.cudnn.benchmark = True  # every batch has the same shape
    network.train()
    for step, places in enumerate(batches):
        if settings["schedule"] == "one-cycle":
            for group, peak in peaks:
                group["lr"] = peak * one_cycle(step, steps)
        loss = loss_at(places)
        descend(loss, optimisers, scaler)
        done = step + 1
        if done % _STEPS_A_CHECK == 0 or done == steps:
            require_finite(loss)
        if best and (done % epoch == 0 or done == steps):
            best.consider()
        context.progress(done, steps)
    if best:
        network.load_state_dict(best.weights)


class BestEpoch:
    """Remembers the weights with the lowest loss on validation patches of the training images."""

    def __init__(
        self, network: nn.Module, loss_at: Callable[[Tensor], Tensor], batches: Iterable[Tensor]
    ) -> None:
        self._network, self._loss_at, self._batches = network, loss_at, list(batches)
        self._lowest = math.inf
        self.weights = network.state_dict()

    @torch.no_grad()
    def consider(self) -> None:
        """Keep the network's present weights if they are the best so far."""
        self._network.eval()
        loss = float(sum(self._loss_at(places) * len(places) for places in self._batches))
        self._network.train()
        if loss < self._lowest:
            self._lowest, self.weights = loss, copy.deepcopy(self._network.state_dict())
