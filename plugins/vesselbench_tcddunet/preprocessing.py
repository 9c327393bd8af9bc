"""The paper's five preprocessing steps."""

import cv2
import numpy as np

from vesselbench import Array, Photo

_CLAHE_LIMIT = 2.0
_CLAHE_GRID = (8, 8)
_GAMMA = 1.2


def preprocess(rgb: Photo) -> Array:
    """Return H×W×1 from 0 to 1: grey, z-score, CLAHE, gamma, and division by 255."""
    grey = rgb @ np.array([0.299, 0.587, 0.114], dtype=np.float32)
    # CLAHE needs 0-255 again, and a z-score stretched to that range is the grey stretched to it.
    span = max(float(np.ptp(grey)), 1)
    stretched = np.rint((grey - grey.min()) * (255 / span)).astype(np.uint8)
    equalised = cv2.createCLAHE(_CLAHE_LIMIT, _CLAHE_GRID).apply(stretched)
    levels = np.linspace(0, 1, 256, dtype=np.float32) ** (1 / _GAMMA)
    return cv2.LUT(equalised, levels)[..., None]
