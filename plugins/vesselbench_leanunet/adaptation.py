"""Choosing the scale and the threshold for a photo from another camera, without its label."""

from dataclasses import dataclass

import numpy as np

from vesselbench import Array, Fundus, Mask

# Observers mark 9% to 13% of a retina: more in a small photo, where no line is under a pixel wide.
_USUAL_SHARES = {540: 0.122, 650: 0.108, 900: 0.102, 3000: 0.092}
_MOST_SHARE_CHANGE = 1.4
# About where the harness puts the threshold, and how far a map is moved to mark that share there.
_THRESHOLD = 0.4
_PULL = 0.85
_MOST_ODDS = 10
_HAZY_TO_CLEAR = (0.35, 0.65)
_EVERY_NTH_PIXEL = 7
_USUAL_CALIBRE = 0.01
_DIAMETERS = (256, 2000)
_MOST_ENLARGEMENT = 1.5
# Resampling costs the detail of a pixel, so training images are enlarged only if they must be.
_LEAST_WIDTH = 5.6


@dataclass(frozen=True)
class Experience:
    """What the training images were like.

    Attributes:
        diameters: The working diameter for each of their cameras.
        width: Their thick vessels' width at those diameters, in pixels.
        share: The share of their fields of view that is vessel.
        blueness: The most that blue varied in one of them.
    """

    diameters: dict[str, int]
    width: float
    share: float
    blueness: float

    def evened(self, probabilities: Array, fov: Mask, native: int) -> Array:
        """Return the map with all its odds multiplied, so that it marks nearer the usual share."""
        usual = np.interp(native, list(_USUAL_SHARES), list(_USUAL_SHARES.values()))
        share = np.clip(usual, self.share / _MOST_SHARE_CHANGE, self.share * _MOST_SHARE_CHANGE)
        sample = probabilities[fov][::_EVERY_NTH_PIXEL]
        cut = np.quantile(sample, max(0, 1 - share)).clip(1e-6, 1 - 1e-6)
        wanted = _THRESHOLD / (1 - _THRESHOLD) * (1 - cut) / cut
        # A photo that shows far fewer vessels is hazy, and more could only be made of noise.
        trust = np.interp((sample >= _THRESHOLD).mean(), np.multiply(share, _HAZY_TO_CLEAR), (0, 1))
        factor = float(np.clip(wanted ** (_PULL * trust), 1 / _MOST_ODDS, _MOST_ODDS))
        return factor * probabilities / (1 + (factor - 1) * probabilities)


def camera(fundus: Fundus) -> str:
    """Return the photo's size in pixels, which stands for its camera."""
    return "x".join(map(str, sorted(fundus.fov.shape)))


def diameter_for(width: float, calibre: float, native: int) -> int:
    """Return the diameter at which vessels of this calibre are so many pixels wide."""
    wanted = np.clip(width / (calibre or _USUAL_CALIBRE), *_DIAMETERS)
    return round(min(float(wanted), _MOST_ENLARGEMENT * native))


def training_diameter(width: float, calibre: float, native: int) -> int:
    """Return the same, or the photos' own diameter if that is less and is enough."""
    least, most = (diameter_for(each, calibre, native) for each in (_LEAST_WIDTH, width))
    return min(max(int(native), least), most)
