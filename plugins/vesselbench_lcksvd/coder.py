"""The label-consistent dictionary: learning it, and turning feature blocks into vessel blocks."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from vesselbench import Array, Settings, VesselbenchError
from vesselbench_lcksvd.ksvd import learn_dictionary, lengths
from vesselbench_lcksvd.omp import Pursuit
from vesselbench_lcksvd.samples import TrainingImage, any_blocks, vessel_blocks

_WHITE = 255
_RIDGE_PENALTY = 1.0


@dataclass(frozen=True, eq=False)
class Coder:
    """The paper's D, inside a pursuit, and its M as K×100 `label_rows`."""

    pursuit: Pursuit
    label_rows: Array

    def __call__(self, features: Array) -> Array:
        """Return the vessel blocks of feature blocks from 0 to 255 (Eqs. 8 and 9)."""
        return np.asarray(self.pursuit.codes(features) @ (self.label_rows / _WHITE))


def learn_coder(
    images: Sequence[TrainingImage],
    settings: Settings,
    random: np.random.Generator,
    progress: Callable[[int], None],
) -> Coder:
    """Learn one dictionary over features, labels and classes together, and split it (Eqs. 4–7)."""
    features, labels, classes = vessel_blocks(images, settings["samples"], random)
    if not len(features):
        raise VesselbenchError("The training labels hold no vessel inside the field of view.")
    label_weight, class_weight = math.sqrt(settings["alpha"]), math.sqrt(settings["beta"])
    parts = ((features, 1 / _WHITE), (labels, label_weight), (classes, class_weight))
    stack = np.hstack([part * np.float32(weight) for part, weight in parts])
    initial = random.choice(stack, min(settings["atoms"], len(stack)), replace=False)
    stacked = learn_dictionary(
        stack, initial, settings["training_sparsity"], settings["iterations"], progress
    )

    atoms, label_rows, _ = np.split(
        stacked, np.cumsum([features.shape[1], labels.shape[1]]), axis=1
    )
    pursuit = Pursuit(atoms / lengths(atoms), settings["sparsity"])
    if settings["refit"]:
        return Coder(
            pursuit, _ridge(pursuit, *any_blocks(images, settings["refit_samples"], random))
        )
    return Coder(pursuit, label_rows / (label_weight * lengths(atoms)))


def _ridge(pursuit: Pursuit, features: Array, labels: Array) -> Array:
    """Return the label rows that best suit the codes which features alone give."""
    codes = pursuit.codes(features) / np.float32(_WHITE)
    gram = (codes.T @ codes).toarray() + _RIDGE_PENALTY * np.eye(codes.shape[1])
    return np.linalg.solve(gram, codes.T @ labels.astype(np.float32)).astype(np.float32)
