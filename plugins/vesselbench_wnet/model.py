"""A W-Net as a model: predicting, saving and loading."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from vesselbench import Array, Context, Fundus, Mask, resize
from vesselbench_neural.devices import Engine, seeded_network
from vesselbench_neural.scaling import box
from vesselbench_neural.weights import count_weights, load_weights, save_weights
from vesselbench_wnet.network import WNet

_FLIPS = ((), (2,), (3,), (2, 3))


def squared(picture: Array, fov: Mask, size: int) -> Tensor:
    """Return an H×W×C picture of bytes, cropped to its field of view, as C×size×size."""
    return torch.from_numpy(resize(picture[box(fov)], (size, size))).permute(2, 0, 1)


@dataclass(frozen=True)
class WNetModel:
    """The network, and the side of the squares that it was trained on."""

    network: WNet
    engine: Engine
    size: int

    @classmethod
    def untrained(cls, size: int, context: Context) -> "WNetModel":
        """Build the network from the context's seed, on its device."""
        return cls(*seeded_network(WNet, context), size)

    @property
    def parameter_count(self) -> int:
        """How many weights it learnt."""
        return count_weights(self.network)

    def predict(self, fundus: Fundus) -> Array:
        """Return vessel probabilities at the photo's own size: the mean over four flips."""
        photo = squared(fundus.rgb, fundus.fov, self.size)[None].to(self.engine.device)
        views = [self.probabilities(photo.flip(axes)).flip(axes) for axes in _FLIPS]
        native = np.zeros(fundus.fov.shape, np.float32)
        inside = native[box(fundus.fov)]
        inside[:] = resize(torch.cat(views).mean(dim=0)[0].cpu().numpy(), inside.shape).clip(0, 1)
        return native

    @torch.no_grad()
    def probabilities(self, photos: Tensor) -> Tensor:
        """Return N×1×H×W for N×3×H×W bytes."""
        return self.engine.logits(self.network.eval(), photos / 255)[:, :1].sigmoid()

    def save(self, folder: Path) -> None:
        """Write the weights and the size."""
        save_weights(self.network, folder, size=self.size)


def load_model(folder: Path, context: Context) -> WNetModel:
    """Read what `WNetModel.save` wrote."""
    weights, facts = load_weights(folder)
    model = WNetModel.untrained(int(facts["size"]), context)
    model.network.load_state_dict(weights)
    return model
