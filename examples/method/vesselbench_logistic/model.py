"""Features, fitting and predicting."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from vesselbench import Array, Context, Example, Fundus

# Shares of the field of view's diameter, so that they suit any camera.
_BLURS = (0.001, 0.002, 0.004, 0.008, 0.016)


def features(fundus: Fundus) -> Array:
    """Return H×W×6: a constant, and green's contrast at each blur with a wider one."""
    inside = fundus.fov.astype(np.float32)
    green = fundus.rgb[..., 1] * inside

    def blurred(share: float) -> Array:
        sums, weights = (
            cv2.GaussianBlur(each, (0, 0), share * fundus.fov_diameter) for each in (green, inside)
        )
        return np.log(sums / weights.clip(min=1e-3) + 8)

    light = blurred(2 * _BLURS[-1])
    return np.dstack([inside, *(20 * (blurred(share) - light) for share in _BLURS)])


@dataclass(frozen=True)
class Logistic:
    """A weight for each feature."""

    weights: Array

    @property
    def parameter_count(self) -> int:
        """Leaderboards show it."""
        return self.weights.size

    def predict(self, fundus: Fundus) -> Array:
        """Return each pixel's probability."""
        return np.asarray(expit(features(fundus) @ self.weights))

    def save(self, folder: Path) -> None:
        """Write the weights."""
        np.save(folder / "weights.npy", self.weights)


def fit(examples: Sequence[Example], context: Context) -> Logistic:
    """Fit to random labelled pixels of each image."""
    random, rows, labels = np.random.default_rng(context.seed), [], []
    for done, example in enumerate(examples):
        context.progress(done, len(examples))
        drawn = random.choice(np.flatnonzero(example.counted), context.settings["pixels"])
        planes = context.cache("blurs", example.fundus, features)
        rows.append(planes.reshape(-1, planes.shape[-1])[drawn])
        labels.append(example.label.ravel()[drawn])
    x, signs = np.concatenate(rows), 2 * np.concatenate(labels) - 1
    best = minimize(lambda w: np.logaddexp(0, -signs * (x @ w)).mean(), np.zeros(x.shape[1]))
    return Logistic(best.x)


def load(folder: Path) -> Logistic:
    """Read what `save` wrote."""
    return Logistic(np.load(folder / "weights.npy", allow_pickle=False))
