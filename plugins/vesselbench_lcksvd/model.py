"""A dictionary as a model: fitting, predicting, saving and loading."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from vesselbench import Array, Context, Example, Fundus, Prediction, in_threads, resize
from vesselbench_lcksvd.blocks import map_blocks
from vesselbench_lcksvd.coder import Coder, learn_coder
from vesselbench_lcksvd.decision import SMALLEST_PIECE, best_threshold, clean_up
from vesselbench_lcksvd.features import feature_maps
from vesselbench_lcksvd.omp import Pursuit
from vesselbench_lcksvd.samples import TrainingImage
from vesselbench_lcksvd.settings import FEATURES

# DRIVE and STARE stay as they are, and HRF becomes the paper's 876×584.
_LARGEST_DIAMETER = 850
# A quarter of a shrunk pixel. At a half, the thinnest vessels would drop out of the labels.
_LEAST_COVER = 64
_FILE = "dictionary.safetensors"
_FORMAT = 1


@dataclass(frozen=True, eq=False)
class DictionaryModel:
    """A coder, and the score from which its maps are vessel."""

    coder: Coder
    threshold: float
    context: Context

    @property
    def parameter_count(self) -> int:
        """The numbers in the atoms and in their label rows."""
        return self.coder.pursuit.dictionary.size + self.coder.label_rows.size

    def predict(self, fundus: Fundus) -> Prediction:
        """Return the vessel map and the cleaned mask at the photo's own size."""
        working, features = _working_features(fundus, self.context)
        scores = resize(self.vessel_map(features, working.fov), fundus.fov.shape)
        smallest = round(SMALLEST_PIECE * fundus.fov.size / working.fov.size)
        return Prediction(scores, clean_up((scores >= self.threshold) & fundus.fov, smallest))

    def vessel_map(self, features: Array, fov: Array) -> Array:
        """Return the scores of H×W×C features."""
        return map_blocks(self.coder, features, fov, self.context.settings["stride"])

    def save(self, folder: Path) -> None:
        """Write the atoms, the label rows and the threshold."""
        arrays = {
            "atoms": self.coder.pursuit.dictionary,
            "label_rows": np.ascontiguousarray(self.coder.label_rows),
            "threshold": np.array([self.threshold]),
        }
        (folder / _FILE).write_bytes(save(arrays, {"version": str(_FORMAT)}))


def load_model(folder: Path, context: Context) -> DictionaryModel:
    """Read what `DictionaryModel.save` wrote."""
    arrays = load_file(folder / _FILE)
    coder = Coder(Pursuit(arrays["atoms"], context.settings["sparsity"]), arrays["label_rows"])
    return DictionaryModel(coder, arrays["threshold"].item(), context)


def fit_model(examples: Sequence[Example], context: Context) -> DictionaryModel:
    """Learn the dictionary and the threshold from examples spread evenly through the list."""
    settings = context.settings
    count = min(settings["images"], len(examples))
    steps = count + settings["iterations"] + 1
    indices = [(2 * n + 1) * len(examples) // (2 * count) for n in range(count)]
    images = []
    for image in in_threads(lambda index: _training_image(examples[index], context), indices):
        images.append(image)
        context.progress(len(images), steps)

    random = np.random.default_rng(context.seed)
    coder = learn_coder(images, settings, random, lambda n: context.progress(count + n, steps))
    model = DictionaryModel(coder, 0, context)
    maps = [(model.vessel_map(i.features, i.fov), i.label, i.fov) for i in images]
    threshold = best_threshold(maps, settings["threshold"])
    context.progress(steps, steps)
    return replace(model, threshold=threshold)


def _working_features(fundus: Fundus, context: Context) -> tuple[Fundus, Array]:
    """Return the fundus, shrunk by a whole factor if it is large, and its chosen features."""
    working = fundus.zoomed(1 / -(-fundus.fov_diameter // _LARGEST_DIAMETER))
    chosen = [FEATURES.index(name) for name in context.settings["features"].split(",")]
    return working, context.cache("features", working, feature_maps).take(chosen, axis=2)


def _training_image(example: Example, context: Context) -> TrainingImage:
    working, features = _working_features(example.fundus, context)
    label = resize(example.label * np.uint8(255), working.fov.shape) >= _LEAST_COVER
    ignored = np.zeros_like(label)
    if example.ignored is not None:
        ignored = resize(example.ignored * np.uint8(255), label.shape) > 0
    return TrainingImage(features, label, working.fov & ~ignored, ignored)
