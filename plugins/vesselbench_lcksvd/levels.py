"""Turning a filter's response into grey levels that mean the same in every photo."""

from dataclasses import dataclass

import cv2
import numpy as np

from vesselbench import Array, Mask

_EVERY_NTH_PIXEL = 11
_NEIGHBOURHOOD = (61, 61)
_VESSEL_WIDTH = np.ones((7, 7), np.uint8)


@dataclass(frozen=True)
class Levels:
    """A sigmoid, under which thin and thick vessels look alike.

    Attributes:
        percentile: The response that counts as 1. The median counts as 0.
        centre: The response that becomes mid grey.
        slope: The sigmoid's steepness.
        evening: How far a strong vessel dims its own flanks, which would make it too wide.
        local: Whether to weaken the response in busy parts, and strengthen it in calm ones.
    """

    percentile: float = 90
    centre: float = 1
    slope: float = 3
    evening: float = 0.2
    local: bool = False

    def __call__(self, response: Array, fov: Mask) -> Array:
        """Return the levels from 0 to 255."""
        sample = response[fov][::_EVERY_NTH_PIXEL]
        ground, vessel = np.percentile(sample, (50, self.percentile)).tolist()
        level = (response - ground) / max(vessel - ground, 1e-4)
        if self.local:
            busy = cv2.stackBlur(np.abs(level).clip(max=1), _NEIGHBOURHOOD) + np.float32(0.02)
            level /= np.sqrt(busy / busy[fov].mean())
        peak = cv2.blur(cv2.dilate(level, _VESSEL_WIDTH), (3, 3))
        level /= 1 + self.evening * peak.clip(min=0)
        return np.asarray(128 + 127.5 * np.tanh(self.slope / 2 * (level - self.centre)), np.uint8)
