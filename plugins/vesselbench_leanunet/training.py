"""Fitting the network, at the scale that the training labels call for."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from statistics import median_low

import numpy as np
import torch
from torch import Tensor

from vesselbench import Array, Context, Example, Fundus, Settings, in_threads
from vesselbench_leanunet.adaptation import Experience, camera, training_diameter
from vesselbench_leanunet.augmentation import MILD_ZOOM, Augmenter
from vesselbench_leanunet.calibre import calibre
from vesselbench_leanunet.contrast import blueness, local_contrast
from vesselbench_leanunet.model import LeanModel
from vesselbench_leanunet.muon import Muon
from vesselbench_leanunet.network import LeanUNet
from vesselbench_leanunet.settings import PATCH
from vesselbench_neural.devices import seeded_network
from vesselbench_neural.model import prepared_images
from vesselbench_neural.sampling import PatchBank
from vesselbench_neural.training import adam, train, vessel_loss


def fit_model(examples: Sequence[Example], context: Context) -> LeanModel:
    """Train on patches, with each camera's images at their own working diameter."""
    settings = context.settings
    known, bluenesses = _experience(examples, settings["calibre"]), []

    def prepare(fundus: Fundus) -> Array:
        planes = local_contrast(fundus)
        bluenesses.append(blueness(planes))
        return planes

    images = prepared_images(examples, lambda each: known.diameters[camera(each)], prepare)
    # The surround is left out of the loss, like the pixels that nobody labelled.
    images = ((planes, label * fov - ~fov, fov) for planes, label, fov in images)
    reach = max(settings["zoom"], MILD_ZOOM) * math.sqrt(2)
    bank = PatchBank(images, len(examples), PATCH, context.device, reach)
    network, engine = seeded_network(
        lambda: LeanUNet.of(settings["width"], settings["blocks"]), context
    )
    augmenter = Augmenter(bank, settings["augment"], settings["zoom"], settings["vary"])
    optimisers, loss = _optimisers(network, settings), partial(_loss, settings["dice"])
    train(network, bank, engine, context, True, augmenter, optimisers, loss)
    return LeanModel(network, engine, settings["views"], replace(known, blueness=max(bluenesses)))


def _experience(examples: Sequence[Example], width: float) -> Experience:
    def measure(index: int) -> tuple[str, float, int, float]:
        example = examples[index]
        fundus = example.fundus
        share = np.count_nonzero(example.label & fundus.fov) / np.count_nonzero(fundus.fov)
        found = calibre(example.label, fundus.fov)
        return camera(fundus), found, fundus.fov_diameter, share

    cameras, calibres, natives, shares = map(
        np.array, zip(*in_threads(measure, range(len(examples))), strict=True)
    )
    diameters = {
        name: training_diameter(
            width, *(median_low(x[cameras == name]) for x in (calibres, natives))
        )
        for name in dict.fromkeys(cameras.tolist())
    }
    widths = calibres * [diameters[name] for name in cameras]
    return Experience(diameters, float(np.median(widths)), float(shares.mean()), 0)


def _loss(dice_weight: float, logits: Tensor, labels: Tensor) -> Tensor:
    truth, found = labels.relu(), logits.sigmoid() * labels.ge(0)
    dice = 2 * (found * truth).sum() / (found.sum() + truth.sum() + 1)
    return vessel_loss(logits, labels) + dice_weight * (1 - dice)


def _optimisers(network: LeanUNet, settings: Settings) -> list[torch.optim.Optimizer]:
    """Return Muon for the hidden weights, and Adam for the biases and the first and last layers."""
    outer = {network.stem.weight, network.head.weight}
    hidden = [each for each in network.parameters() if each.ndim > 1 and each not in outer]
    rest = [each for each in network.parameters() if each.ndim == 1 or each in outer]
    return [
        Muon(hidden, settings["muon_rate"], settings["muon_decay"]),
        adam(rest, settings["learning_rate"], settings["weight_decay"]),
    ]
