"""What a metric is computed from: confusion counts, a ranking, or the masks themselves."""

from dataclasses import dataclass

from vesselbench.contract.arrays import Array, Mask


@dataclass(frozen=True)
class Confusion:
    """Pixel counts for the vessel class. They are Python integers, which cannot overflow."""

    tp: int
    fp: int
    fn: int
    tn: int

    def __post_init__(self) -> None:
        """Turn NumPy's integers into Python's."""
        for name in ("tp", "fp", "fn", "tn"):
            object.__setattr__(self, name, int(getattr(self, name)))


@dataclass(frozen=True, eq=False)
class Ranking:
    """How many pixels of each class have each score: every threshold's counts at once.

    Attributes:
        levels: The distinct scores, rising.
        vessel: How many vessel pixels have each.
        background: How many other pixels have each.
    """

    levels: Array
    vessel: Array
    background: Array

    def at_or_above(self) -> tuple[Array, Array]:
        """Return the true and false positives with each level as the threshold, as floats."""
        tp, fp = (c[::-1].cumsum(dtype=float)[::-1] for c in (self.vessel, self.background))
        return tp, fp

    def condensed(self) -> "Ranking":
        """Return the ranking with each run of levels that hold no vessel made one, its lowest.

        The ROC and precision-recall curves keep all their corners. Float scores have millions of
        levels, of which a tenth or so hold vessels.
        """
        import numpy as np  # `--help` and `list` import this module

        holds_vessel = self.vessel > 0
        begins = holds_vessel.copy()
        begins[:1] = True
        begins[1:] |= holds_vessel[:-1]
        starts = np.flatnonzero(begins)
        background = np.add.reduceat(self.background, starts)
        return Ranking(self.levels[starts], self.vessel[starts], background)


@dataclass(frozen=True, eq=False)
class Masks:
    """One image's masks, for metrics of shape. Both are cleared outside the region.

    Attributes:
        truth: H×W, the observer's vessels.
        predicted: H×W, the method's.
        region: H×W, the pixels that count.
        fov_diameter: In pixels, for tolerances that should scale with the camera.
    """

    truth: Mask
    predicted: Mask
    region: Mask
    fov_diameter: int
