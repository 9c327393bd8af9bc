"""Cosine cycles over whole images or crops of them, keeping the cycle with the best AUC."""

import math
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import affine_grid, grid_sample

from vesselbench import Context, Example, in_threads
from vesselbench_neural.descent import Course, descend
from vesselbench_neural.scaling import working_diameter
from vesselbench_neural.training import adam, vessel_loss
from vesselbench_wnet.model import WNetModel, squared
from vesselbench_wnet.network import MULTIPLE

# The paper takes 512 for DRIVE and CHASE_DB1, and 1024 for HRF.
_SIZES, _LARGE_DIAMETER = (512, 1024), 1500
_ONE_HELD_OUT_IN = 5
_MOST_TURN, _ZOOMS, _MOST_SHIFT, _MOST_JITTER = math.pi / 4, (0.95, 1.2), 0.1, 0.25


def fit_model(examples: Sequence[Example], context: Context) -> WNetModel:
    """Train on four fifths of the examples. The rest choose among the cycles' ends."""
    settings, cycle = context.settings, context.settings["cycle_steps"]
    size = settings["size"] or _SIZES[working_diameter(examples, 10**6) > _LARGE_DIAMETER]
    model = WNetModel.untrained(_rounded_up(size), context)
    network, engine = model.network, model.engine
    squares = in_threads(lambda index: _square(examples[index], model.size), range(len(examples)))
    images = torch.stack(list(squares)).to(engine.device)
    held_out = torch.arange(1, len(images) + 1) % _ONE_HELD_OUT_IN == 0
    validation, taught = images[held_out], images[~held_out]
    side = min(_rounded_up(settings["crop"]) or model.size, model.size)
    crops = taught.unfold(2, side, 1).unfold(3, side, 1).movedim(1, 3)

    def loss(places: Tensor) -> Tensor:
        photos, labels = _augmented(crops[places.unbind(1)] / 255)
        return vessel_loss(engine.logits(network, photos), labels)

    course = Course(
        images,
        settings["cycles"] * cycle,
        _batches(len(taught), model.size - side, settings["batch"], context),
        loss,
        share=lambda step: (1 + math.cos(math.pi * (step % cycle) / cycle)) / 2,
        epoch=cycle,
        validation=lambda: -_auc(model, validation),
        replayable=True,
    )
    optimiser = adam(network.parameters(), settings["learning_rate"])
    descend(network, [optimiser], course, engine, context)
    return model


def _rounded_up(side: int) -> int:
    return -(-side // MULTIPLE) * MULTIPLE


def _square(example: Example, size: int) -> Tensor:
    """Return five planes of bytes: the colours, the label, and the pixels that nobody labelled."""
    ignored = np.zeros_like(example.label) if example.ignored is None else example.ignored
    planes = np.dstack([example.fundus.rgb, np.dstack([example.label, ignored]) * np.uint8(255)])
    parts = (planes[..., :3], planes[..., 3:])  # OpenCV shrinks at most four planes at once
    return torch.cat([squared(part, example.fundus.fov, size) for part in parts])


def _batches(images: int, play: int, batch: int, context: Context) -> Iterator[Tensor]:
    """Yield each step's crops as image, top and left, from one shuffled pass after another."""
    random = np.random.default_rng(context.seed)
    for _ in count():
        passes = np.concatenate([random.permutation(images) for _ in range(batch)])
        places = np.column_stack([passes, random.integers(play + 1, size=(len(passes), 2))])
        yield from torch.from_numpy(places).to(context.device).view(-1, batch, 3)


def _augmented(images: Tensor) -> tuple[Tensor, Tensor]:
    """Turn, zoom or shift each image, flip it, and change its brightness, contrast and colour."""
    number = len(images)

    def between(low: float, high: float) -> Tensor:
        return images.new_empty(number).uniform_(low, high)

    kind = between(0, 3).floor()
    turn = (kind == 0) * between(-_MOST_TURN, _MOST_TURN)
    step = torch.where(kind == 1, 1 / between(*_ZOOMS), 1)
    shift = (kind == 2) * between(-_MOST_SHIFT, _MOST_SHIFT)
    cos, sin = step * turn.cos(), step * turn.sin()
    matrices = torch.stack([cos, -sin, shift, sin, cos, 0 * shift], dim=1).view(number, 2, 3)
    matrices *= 2 * images.new_empty(number, 2, 1).bernoulli_(0.5) - 1
    grid = affine_grid(matrices, list(images.shape), align_corners=False)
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
        scores = model.probabilities(image[None, :3])[0, 0]
        label, counted = image[3] >= 128, image[4] == 0
        vessel += scores[label & counted].histc(len(vessel), 0, 1).cpu()
        background += scores[~label & counted].histc(len(vessel), 0, 1).cpu()
    wins = (vessel * (background.cumsum(0) - background / 2)).sum()
    return float((wins / (vessel.sum() * background.sum())).nan_to_num())
