"""The network as a model: choosing a photo's scale, predicting, saving and loading."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from vesselbench import Array, Context, Fundus, resize
from vesselbench_leanunet.adaptation import Experience, camera, diameter_for
from vesselbench_leanunet.calibre import calibre
from vesselbench_leanunet.contrast import local_contrast
from vesselbench_leanunet.network import MULTIPLE, LeanUNet
from vesselbench_neural.devices import Engine, seeded_network
from vesselbench_neural.scaling import box, to_diameter
from vesselbench_neural.weights import count_weights, load_weights, save_weights

# The network knows the rim by the dark surround beside it.
_MARGIN = 0.015
# The first look at a strange photo is at a third of its size, within these diameters.
_PROBE_DIAMETERS = (512, 900)
# Vessels come out this much too wide in it.
_PROBE_BIAS = 1.2
# Every other view is enlarged by this much.
_SECOND_SCALE = 1.25
_FLIPS = ((), (2, 3), (2,), (3,))


@dataclass(frozen=True)
class LeanModel:
    """A network, and what it was trained on."""

    network: LeanUNet
    engine: Engine
    views: int
    experience: Experience

    @classmethod
    def untrained(cls, experience: Experience, context: Context) -> "LeanModel":
        """Build the network from the context's seed, on its device."""
        settings = context.settings
        network, engine = seeded_network(
            lambda: LeanUNet(settings["width"], settings["blocks"]), context
        )
        return cls(network, engine, settings["views"], experience)

    @property
    def parameter_count(self) -> int:
        """How many weights it learnt."""
        return count_weights(self.network)

    def predict(self, fundus: Fundus) -> Array:
        """Return vessel probabilities at the photo's own size."""
        inside = box(fundus.fov, _MARGIN)
        retina = Fundus(fundus.rgb[inside], fundus.fov[inside])
        known = self.experience.diameters.get(camera(fundus))
        working = to_diameter(retina, known or self.diameter_for(retina))
        views = range(self.views)
        found = self.probabilities(working, views[::2])
        if views[1::2]:
            larger = retina.zoomed(_SECOND_SCALE * len(working.fov) / len(retina.fov))
            second = resize(self.probabilities(larger, views[1::2]), found.shape)
            found += (second - found) * (len(views[1::2]) / len(views))
        if not known and working.fov.any():
            found = self.experience.evened(found, working.fov, retina.fov_diameter)
        native = np.zeros(fundus.fov.shape, np.float32)
        np.multiply(resize(found, retina.fov.shape).clip(0, 1), retina.fov, out=native[inside])
        return native

    def diameter_for(self, retina: Fundus) -> int:
        """Return the diameter at which a first look finds the vessels as wide as in training."""
        native = retina.fov_diameter
        small = retina.zoomed(min(1, float(np.clip(native / 3, *_PROBE_DIAMETERS)) / native))
        found = calibre(self.probabilities(small, [0]) * small.fov, small.fov)
        return diameter_for(self.experience.width, found / _PROBE_BIAS, native)

    @torch.inference_mode()
    def probabilities(self, fundus: Fundus, views: Sequence[int]) -> Array:
        """Return the mean over some of the eight flips and turns, at the fundus's size."""
        height, width = fundus.fov.shape
        planes = np.pad(
            local_contrast(fundus), [(0, -height % MULTIPLE), (0, -width % MULTIPLE), (0, 0)]
        )
        image = torch.from_numpy(planes).to(self.engine.device)[None].permute(0, 3, 1, 2)
        mean = torch.stack([self._view(image, index) for index in views]).mean(dim=0)
        return np.asarray(mean[0, 0, :height, :width].cpu())

    def _view(self, image: Tensor, index: int) -> Tensor:
        if index >= len(_FLIPS):
            return self._view(image.mT, index - len(_FLIPS)).mT
        axes = _FLIPS[index]
        return self.engine.logits(self.network, image.flip(axes)).flip(axes).sigmoid()

    def save(self, folder: Path) -> None:
        """Write the weights and the experience."""
        known = self.experience
        save_weights(self.network, folder, width=known.width, share=known.share, **known.diameters)


def load_model(folder: Path, context: Context) -> LeanModel:
    """Read what `LeanModel.save` wrote."""
    weights, facts = load_weights(folder)
    diameters = {name: int(value) for name, value in facts.items() if name[0].isdigit()}
    model = LeanModel.untrained(Experience(diameters, facts["width"], facts["share"]), context)
    model.network.load_state_dict(weights)
    return model
