"""Growing a branching tree of vessels from the optic disc."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

# In shares of a wide camera's aperture.
_STEP = 0.014
_TRUNK_WIDTH = 0.017
THINNEST = 0.0042
_TAPER = 0.99
_FORK_CHANCE = 0.13
_TRUNK_DEGREES = (55, -55, 80, -80, 125, -125, 170)


class Segment(NamedTuple):
    """A straight piece of vessel. Points are complex: the disc is 0, and the fovea to its right."""

    start: complex
    end: complex
    width: float


def grow_tree(fovea: complex, random: np.random.Generator) -> Iterator[Segment]:
    """Yield the segments of arcades that bend round the fovea, and of all their branches."""
    tips = [
        (0j, math.radians(degrees + random.normal(0, 7)), _TRUNK_WIDTH * random.uniform(0.75, 1.1))
        for degrees in _TRUNK_DEGREES
    ]
    while tips:
        point, heading, width = tips.pop()
        bend = 0.0
        while width > THINNEST and abs(point) < 0.85 and abs(point - fovea) > 0.05:
            bend = 0.6 * bend + random.normal(0, 0.09)
            arching = -0.05 * math.sin(heading) if math.cos(heading) > 0 else 0
            heading += bend + arching
            end = point + _STEP * complex(math.cos(heading), math.sin(heading))
            yield Segment(point, end, width)
            point, width = end, width * _TAPER
            if abs(point) > 0.05 and random.random() < _FORK_CHANCE:
                # Murray's law: the cubes of the branches' widths add up to their parent's.
                share, side = random.uniform(0.1, 0.4), random.choice((-1, 1))
                tips.append(
                    (point, heading + side * random.uniform(0.6, 1.2), width * share ** (1 / 3))
                )
                heading, width = heading - side * 0.15, width * (1 - share) ** (1 / 3)
