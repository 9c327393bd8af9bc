"""The paper's recipe: cosine cycles over whole images, keeping the cycle with the best AUC."""

import copy
import math
from collections.abc import Iterator, Sequence
from itertools import count, islice

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import affine_grid, grid_sample

from vesselbench import Context, Example, in_threads
from vesselbench_neural.scaling import working_diameter
from vesselbench_neural.training import descend, require_finite, vessel_loss
from vesselbench_wnet.model import WNetModel, squared
from vesselbench_wnet.network import MULTIPLE

# The paper takes 512 for DRIVE and CHASE_DB1, and 1024 for HRF.
_SIZES, _LARGE_DIAMETER = (512, 1024), 1500
_ONE_HELD_OUT_IN = 5
_LOWEST_RATE = 1e-8
_MOST_TURN, _ZOOMS, _MOST_SHIFT, _MOST_JITTER = math.pi / 4, (0.95, 1.2), 0.1, 0.25


def fit_model(examples: Sequence[Example], context: Context) -> WNetModel:
    """Train on four fifths of the examples. The rest choose among the cycles' ends."""
    settings, steps = context.settings, context.settings["cycle_steps"]
    size = settings["size"] or _SIZES[working_diameter(examples, 10**6) > _LARGE_DIAMETER]
    model = WNetModel.untrained(-(-size // MULTIPLE) * MULTIPLE, context)
    network, engine = model.network, model.engine
    squares = in_threads(lambda index: _square(examples[index], model.size), range(len(examples)))
    images = torch.stack(list(squares)).to(engine.device)
    held_out = torch.arange(1, len(images) + 1) % _ONE_HELD_OUT_IN == 0
    validation, batches = images[held_out], _batches(images[~held_out], settings["batch"])

    optimiser = torch.optim.Adam(network.parameters(), settings["learning_rate"], fused=True)
    scaler = engine.scaler()
    best, best_auc = network.state_dict(), 0.0
    for cycle in range(settings["cycles"]):
        network.train()
        for step, batch in enumerate(islice(batches, steps)):
            share = (1 + math.cos(math.pi * step / steps)) / 2
            optimiser.param_groups[0]["lr"] = max(_LOWEST_RATE, share * settings["learning_rate"])
            photos, labels = _augmented(batch / 255)
            loss = vessel_loss(engine.logits(network, photos), labels)
            descend(loss, [optimiser], scaler)
            context.progress(cycle * steps + step + 1, settings["cycles"] * steps)
        require_finite(loss)
        if (auc := _auc(model, validation)) >= best_auc:
            best, best_auc = copy.deepcopy(network.state_dict()), auc
    network.load_state_dict(best)
    return model


def _square(example: Example, size: int) -> Tensor:
    """Return five planes of bytes: the colours, the label, and the pixels that nobody labelled."""
    ignored = np.zeros_like(example.label) if example.ignored is None else example.ignored
    planes = np.dstack([example.fundus.rgb, np.dstack([example.label, ignored]) * np.uint8(255)])
    parts = (planes[..., :3], planes[..., 3:])  # OpenCV shrinks at most four planes at once
    return torch.cat([squared(part, example.fundus.fov, size) for part in parts])


def _batches(images: Tensor, batch: int) -> Iterator[Tensor]:
    order = (index for _ in count() for index in torch.randperm(len(images)).tolist())
    return (images[list(islice(order, batch))] for _ in count())


def _augmented(images: Tensor) -> tuple[Tensor, Tensor]:
    """Turn, zoom or shift each image, flip it, and change its brightness, contrast and colour."""
    number = len(images)
    chosen = torch.nn.functional.one_hot(torch.randint(3, (number,)), 3).T
    turn = chosen[0] * torch.empty(number).uniform_(-_MOST_TURN, _MOST_TURN)
    step = torch.empty(number).uniform_(*_ZOOMS) ** -chosen[1]
    shift = chosen[2] * torch.empty(number).uniform_(-_MOST_SHIFT, _MOST_SHIFT)
    cos, sin = step * turn.cos(), step * turn.sin()
    matrices = torch.stack([cos, -sin, shift, sin, cos, 0 * shift], dim=1).view(number, 2, 3)
    matrices *= 2 * torch.randint(2, (number, 2, 1)) - 1
    grid = affine_grid(matrices.to(images.device), list(images.shape), align_corners=False)
    photos, labels, ignored = torch.split(
        grid_sample(images, grid, align_corners=False), [3, 1, 1], 1
    )

    gains = photos.new_empty(3, number, 1, 1, 1).uniform_(1 - _MOST_JITTER, 1 + _MOST_JITTER)
    grey = photos.mean(dim=1, keepdim=True)
    photos = grey.mean(dim=(2, 3), keepdim=True).lerp(grey.lerp(photos, gains[0]), gains[1])
    return (photos * gains[2]).clamp(0, 1), labels.masked_fill(ignored > 0, -1)


def _auc(model: WNetModel, images: Tensor) -> float:
    """Return the AUC over these squares, or 0 if they leave it undefined."""
    vessel, background = torch.zeros(2, 1024, dtype=torch.float64)
    for image in images:
        scores = model.probabilities(image[None, :3])[0, 0].cpu()
        label, counted = image[3].cpu() >= 128, image[4].cpu() == 0
        vessel += scores[label & counted].histc(len(vessel), 0, 1)
        background += scores[~label & counted].histc(len(vessel), 0, 1)
    wins = (vessel * (background.cumsum(0) - background / 2)).sum()
    return float((wins / (vessel.sum() * background.sum())).nan_to_num())
