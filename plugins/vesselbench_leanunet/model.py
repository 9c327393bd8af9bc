"""The network as a model: choosing a photo's scale, predicting, saving and loading."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from vesselbench import Array, Context, Fundus, resize
from vesselbench_leanunet.adaptation import Experience, camera, diameter_for
from vesselbench_leanunet.contrast import blueness, local_contrast
from vesselbench_leanunet.migration import from_version_1
from vesselbench_leanunet.network import MULTIPLE, LeanUNet
from vesselbench_leanunet.ridges import apparent_calibre
from vesselbench_neural.devices import Engine, seeded_network
from vesselbench_neural.scaling import box, to_diameter
from vesselbench_neural.weights import count_weights, load_weights, save_weights

# The network knows the rim by the dark surround beside it.
_MARGIN = 0.015
_MOST_BLUER = 1.3
# Haze makes vessels look wide, and a large photo must not lose its thin ones to that.
_MOST_SHRINKING, _AMPLE_DIAMETER = 2.8, 1100
# The views take these zooms in turn. A strange camera's scale is less certain.
_ZOOMS, _STRANGE_ZOOMS = (1, 1.2), (1, 0.75, 1.3)
_VERSION = 2
_FLIPS = ((), (2, 3), (2,), (3,))


@dataclass(frozen=True)
class LeanModel:
    """A network, and what it was trained on."""

    network: LeanUNet
    engine: Engine
    views: int
    experience: Experience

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
        strange = (
            not known or blueness(local_contrast(working)) > _MOST_BLUER * self.experience.blueness
        )
        found = np.zeros(working.fov.shape, np.float32)
        zooms = _ZOOMS if known else _STRANGE_ZOOMS
        for turn, zoom in enumerate(zooms[: self.views]):
            views = range(turn, self.views, len(zooms))
            zoomed = retina.zoomed(zoom * len(working.fov) / len(retina.fov)) if turn else working
            own = self.probabilities(zoomed, views, strange)
            found += resize(own, found.shape) * (len(views) / self.views)
        if not known and working.fov.any():
            found = self.experience.evened(found, working.fov, retina.fov_diameter)
        native = np.zeros(fundus.fov.shape, np.float32)
        np.multiply(resize(found, retina.fov.shape).clip(0, 1), retina.fov, out=native[inside])
        return native

    def diameter_for(self, retina: Fundus) -> int:
        """Return the diameter at which the vessels look as wide as they were in training."""
        native = retina.fov_diameter
        found = diameter_for(self.experience.width, apparent_calibre(retina), native)
        return max(found, round(min(native / _MOST_SHRINKING, _AMPLE_DIAMETER)))

    @torch.inference_mode()
    def probabilities(self, fundus: Fundus, views: Sequence[int], strange: bool) -> Array:
        """Return the mean over some of the eight flips and turns, at the fundus's size."""
        height, width = fundus.fov.shape
        contrast = local_contrast(fundus, strange)
        planes = np.pad(contrast, [(0, -height % MULTIPLE), (0, -width % MULTIPLE), (0, 0)])
        image = torch.from_numpy(planes).to(self.engine.device)[None].permute(0, 3, 1, 2)
        mean = torch.stack([self._view(image, index) for index in views]).mean(dim=0)
        found = np.asarray(mean[0, 0, :height, :width].cpu())
        # No loss reaches the surround, so the network says anything in a rim that was cut off.
        return found * contrast[..., -1] if strange else found

    def _view(self, image: Tensor, index: int) -> Tensor:
        if index >= len(_FLIPS):
            return self._view(image.mT, index - len(_FLIPS)).mT
        axes = _FLIPS[index]
        return self.engine.logits(self.network, image.flip(axes)).flip(axes).sigmoid()

    def save(self, folder: Path) -> None:
        """Write the weights and the experience."""
        known = self.experience
        facts = {"width": known.width, "share": known.share, "blueness": known.blueness}
        save_weights(self.network, folder, version=_VERSION, **facts, **known.diameters)


def load_model(folder: Path, context: Context) -> LeanModel:
    """Read what `LeanModel.save` wrote."""
    weights, facts = load_weights(folder)
    if facts["version"] == 1:  # it knew no blue, so every photo is strange to it
        weights, facts = from_version_1(weights), facts | {"blueness": -1}
    diameters = {name: int(value) for name, value in facts.items() if name[0].isdigit()}
    network, engine = seeded_network(lambda: LeanUNet.fitting(weights), context)
    network.load_state_dict(weights)
    known = Experience(diameters, facts["width"], facts["share"], facts["blueness"])
    return LeanModel(network, engine, context.settings["views"], known)
