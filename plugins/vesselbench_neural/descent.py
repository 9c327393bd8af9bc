"""The training loop, which goes on from its last checkpoint."""

import copy
import hashlib
import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from vesselbench import Context, VesselbenchError
from vesselbench_neural import checkpoint
from vesselbench_neural.devices import Engine
from vesselbench_neural.replay import Replay

SECONDS_A_CHECKPOINT = 10

# Reading the loss makes a GPU wait.
_STEPS_A_CHECK = 100
_EVERY_NTH_VALUE = 1009


@dataclass(frozen=True)
class Course:
    """What a network is taught.

    Attributes:
        images: All training data.
        steps: How many steps to take.
        batches: Stands for each step's batch, on the device. It must depend on the seed alone.
        loss: The loss on one of those.
        share: The share of each optimiser's learning rate at a step.
        epoch: The steps between validations.
        validation: If there is one, the weights for which it was lowest are kept.
        replayable: Whether `loss` launches the same kernels at every step.
    """

    images: Tensor
    steps: int
    batches: Iterable[Tensor]
    loss: Callable[[Tensor], Tensor]
    share: Callable[[int], float]
    epoch: int
    validation: Callable[[], float] | None
    replayable: bool


def descend(
    network: nn.Module,
    optimisers: Sequence[torch.optim.Optimizer],
    course: Course,
    engine: Engine,
    context: Context,
) -> None:
    """Train a network in place."""
    learner = _Learner(network, optimisers, engine)
    path = _checkpoint_file(network, course, context)
    if state := checkpoint.read_state(path):
        learner.restore(state)
    step, saved = learner.stepper(course), time.monotonic()
    network.train()
    for batch in islice(course.batches, learner.done, course.steps):
        loss = step(batch, course.share(learner.done))
        learner.done += 1
        last = learner.done == course.steps
        if (last or learner.done % _STEPS_A_CHECK == 0) and not loss.isfinite():
            raise VesselbenchError("Training diverged. Lower the rate: --set learning_rate=...")
        if course.validation and (last or learner.done % course.epoch == 0):
            learner.consider(course.validation)
        if time.monotonic() - saved >= SECONDS_A_CHECKPOINT:
            checkpoint.write_state(path, learner.state())
            saved = time.monotonic()
        context.progress(learner.done, course.steps)
    if learner.best:
        network.load_state_dict(learner.best)


def _checkpoint_file(network: nn.Module, course: Course, context: Context) -> Path:
    """Name the file by what is trained, since one fit may train several networks."""
    sample = course.images.flatten()[::_EVERY_NTH_VALUE].cpu().numpy().tobytes()
    outline = repr([context.seed, sorted(context.settings.items()), network]).encode()
    return context.checkpoints / f"{hashlib.sha256(outline + sample).hexdigest()[:20]}.safetensors"


class _Learner:
    """All that changes during training."""

    def __init__(
        self, network: nn.Module, optimisers: Sequence[torch.optim.Optimizer], engine: Engine
    ) -> None:
        self.network, self.optimisers, self.device = network, optimisers, engine.device
        self.scaler = engine.scaler()
        self.done, self.lowest = 0, math.inf
        self.best: dict[str, Tensor] = {}

    def stepper(self, course: Course) -> Callable[[Tensor, float], Tensor]:
        """Return the function that takes one step, from a batch and a share of the rates."""
        peaks = [(group, group["lr"]) for each in self.optimisers for group in each.param_groups]

        def step(batch: Tensor, share: float | Tensor) -> Tensor:
            for group, peak in peaks:
                group["lr"] = peak * share
            loss = course.loss(batch)
            torch.autograd.backward(self.scaler.scale(loss))
            for optimiser in self.optimisers:
                self.scaler.step(optimiser)
                optimiser.zero_grad()
            self.scaler.update()
            return loss.detach()

        # fp16's scaler waits for the GPU, unless the optimiser is fused.
        fused = all(group.get("fused") for group, _ in peaks)
        waits = self.scaler.is_enabled() and not fused
        return Replay(step) if course.replayable and self.device == "cuda" and not waits else step

    @torch.no_grad()
    def consider(self, validation: Callable[[], float]) -> None:
        """Keep the present weights if they are the best so far."""
        self.network.eval()
        if (found := validation()) <= self.lowest:
            self.lowest, self.best = found, copy.deepcopy(self.network.state_dict())
        self.network.train()

    def state(self) -> dict[str, Any]:
        return {
            "progress": [self.done, self.lowest, self.best],
            "network": self.network.state_dict(),
            "optimisers": [each.state_dict()["state"] for each in self.optimisers],
            "scaler": self.scaler.state_dict(),
            "random": checkpoint.random_states(self.device),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.done, self.lowest, self.best = state["progress"]
        self.network.load_state_dict(state["network"])
        for optimiser, states in zip(self.optimisers, state["optimisers"], strict=True):
            checkpoint.restore_optimiser(optimiser, states)
        self.scaler.load_state_dict(state["scaler"])
        checkpoint.restore_random(state["random"], self.device)
