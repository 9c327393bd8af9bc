"""Making training patches look as other cameras and sicker eyes would show them."""

import math
from dataclasses import dataclass
from functools import cache

import torch
from torch import Tensor
from torch.nn.functional import interpolate

from vesselbench_neural.sampling import PatchBank

_MOST_LOG_GAIN = 0.25
MILD_ZOOM = 1.2
_MILD_TINT, _MILD_NOISE = 0.15, 0.3


@dataclass(frozen=True)
class Augmenter:
    """Cuts a batch of patches, and makes a `share` of them strange, zoomed by up to `zoom`.

    Another share is only `varied`, as the same camera might show it, so that a long fit does not
    learn its few images by heart.
    """

    bank: PatchBank
    share: float
    zoom: float
    varied: float = 0

    def __call__(self, places: Tensor) -> tuple[Tensor, Tensor]:
        """Return the inputs and labels. The other patches stay as sharp as test photos are."""
        count = round(self.share * len(places))
        inputs, labels = self.bank.cut(places)
        if mild := min(round(self.varied * len(places)), len(places) - count):
            turns = _turns(mild, MILD_ZOOM, places.device)
            warped, labels[-mild:] = self.bank.warp(places[-mild:], turns)
            inputs[-mild:, :3] = _tinted(warped[:, :3])
        inputs *= _between(inputs, -_MOST_LOG_GAIN, _MOST_LOG_GAIN).exp()
        if count:
            turns = _turns(count, self.zoom, places.device)
            warped, labels[:count] = self.bank.warp(places[:count], turns)
            colours = warped[:, :2].contiguous()
            inputs[:count, :2] = _through_a_camera(colours + _blemishes(colours, labels[:count]))
            inputs[:count, 2] = 0
            inputs[:count, 3] = (colours[:, 1] != 0).float()
        return inputs, labels


def _turns(count: int, zoom: float, device: torch.device) -> Tensor:
    angle, size = torch.rand(2, count, device=device)
    step = zoom ** (2 * size - 1)
    cos, sin = step * (math.tau * angle).cos(), step * (math.tau * angle).sin()
    return torch.stack([cos, -sin, sin, cos], dim=1).view(count, 2, 2)


def _tinted(colours: Tensor) -> Tensor:
    gains = (_MILD_TINT * torch.randn_like(colours[..., :1, :1])).exp()
    noise = torch.randn(colours.shape, device=colours.device)
    return colours * gains + noise * _sometimes(colours, 0.5, _MILD_NOISE)


def _blemishes(inputs: Tensor, labels: Tensor) -> Tensor:
    """Return lesions, mottled ground, a reflex in thick vessels and a dark rim."""
    count, _, side, _ = inputs.shape
    fine, coarse = (
        interpolate(inputs.new_empty(count, 1, n, n).normal_(), (side, side), mode="bicubic")
        for n in (side // 4, side // 10)
    )
    field = coarse + 0.6 * fine
    exudates = (field - _between(inputs, 0.8, 2.5)).clamp(0, 0.6) * _sometimes(inputs, 0.25, 7)
    bleeding = (-field - _between(inputs, 1.2, 2.5)).clamp(0, 0.8) * _sometimes(inputs, 0.25, 4)
    reflex = (_blurred(_blurred(_blurred(labels))) - 0.8).relu() * _sometimes(inputs, 0.4, 18)
    mottling = field * _sometimes(inputs, 0.4, 0.5)
    colour = torch.cat([_between(inputs, 0.1, 0.7), _between(inputs, 1, 1)], dim=1)
    # A mask may take in the picture's dark edge, and failing light darkens a wider band.
    edge, band = (_blurred((labels < 0).float(), reach) for reach in (4, 16))
    rim = (edge * _sometimes(inputs, 0.4, 20) + band * _sometimes(inputs, 0.7, 8)) * (inputs != 0)
    return (exudates - bleeding + reflex + mottling) * colour - rim


def _through_a_camera(inputs: Tensor) -> Tensor:
    """Change the colours, towards grey too, the contrast, the focus and the noise."""
    greyer = inputs.lerp(inputs[:, 1:2], _sometimes(inputs, 0.3, 1.5).clamp(max=1))
    gains = (_between(inputs, -0.9, 0.3) + 0.25 * torch.randn_like(inputs[..., :1, :1])).exp()
    soft = greyer.lerp(_blurred(greyer), _sometimes(inputs, 0.4, 1))
    grain = torch.rand_like(inputs) - 0.5
    return soft * gains + grain * _sometimes(inputs, 0.6, 2)


def _blurred(planes: Tensor, reach: int = 1) -> Tensor:
    """Return the mean over a square. Two products take a tenth of pooling's time on a CPU."""
    band = _band(planes.shape[-1], reach, planes.device)
    return band @ planes @ band.T


@cache
def _band(side: int, reach: int, device: torch.device) -> Tensor:
    band = torch.ones(side, side, device=device).triu(-reach).tril(reach)
    return band / band.sum(dim=1, keepdim=True)


def _between(patches: Tensor, low: float, high: float) -> Tensor:
    """Return a random number for each patch."""
    return patches.new_empty(len(patches), 1, 1, 1).uniform_(low, high)


def _sometimes(patches: Tensor, chance: float, most: float) -> Tensor:
    """Return for each patch 0 or, by this chance, a number up to `most`."""
    return _between(patches, most - most / chance, most).relu()
