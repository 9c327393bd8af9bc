"""Scoring one image."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from vesselbench.contract.arrays import Array, Mask, diameter
from vesselbench.contract.evidence import Confusion, Masks, Ranking
from vesselbench.contract.metric import Metric
from vesselbench.contract.resizing import resize, zoomed_shape
from vesselbench.errors import MetricError, VesselbenchError, describe
from vesselbench.predictions.counting import count_confusion, count_ranking
from vesselbench.predictions.maps import Maps
from vesselbench.scores.convention import Convention


@dataclass(frozen=True, eq=False)
class Measurement:
    """One image's scores, and the counts that pooling needs. A metric not given has no key."""

    values: dict[str, float | None]
    confusion: Confusion
    ranking: Ranking | None


class Truth:
    """One image's label and region under a convention, ready for any number of predictions."""

    def __init__(
        self, label: Mask, fov: Mask, convention: Convention, ignored: Mask | None = None
    ) -> None:
        self.native_shape = fov.shape
        self._scale, self._pooled = convention.scale, convention.aggregate == "pooled"
        self.label, self.fov = shrink(label, self._scale), shrink(fov, self._scale)
        self.region = self.fov if convention.region == "fov" else None
        if ignored is not None:
            labelled = ~shrink(ignored, self._scale)
            self.region = labelled if self.region is None else self.region & labelled

    def measure(
        self,
        maps: Maps,
        threshold: float | None,
        metrics: Sequence[Metric[Any]],
        confined: bool = False,
    ) -> Measurement:
        """Score one prediction of the image, given at its native size.

        If it is `confined`, nothing outside the field of view is vessel, whatever the threshold.
        """
        wanted = {metric.takes for metric in metrics}
        maps = maps.changed(lambda plane: shrink(plane, self._scale))
        predicted = maps.decide(threshold)
        if confined:
            predicted = predicted & self.fov

        confusion, ranking = count_confusion(self.label, predicted, self.region), None
        evidence: dict[type, object] = {Confusion: confusion}
        if Ranking in wanted and maps.scores is not None:
            evidence[Ranking] = ranking = count_ranking(self.label, maps.scores, self.region)
        if Masks in wanted:
            region = np.ones_like(self.fov) if self.region is None else self.region
            evidence[Masks] = Masks(
                self.label & region, predicted & region, region, diameter(self.fov)
            )
        values = {m.name: evaluate(m, evidence[m.takes]) for m in metrics if m.takes in evidence}
        return Measurement(values, confusion, ranking if self._pooled else None)


def shrink(plane: Array, scale: float) -> Array:
    """Return a map or mask at this scale, by area. A mask keeps half-covered pixels."""
    if scale == 1:
        return plane
    if plane.dtype == bool:
        return shrink(plane * np.uint16(65534), scale) >= 32767
    return resize(plane, zoomed_shape(plane.shape, scale))


def evaluate(metric: Metric[Any], evidence: object) -> float | None:
    """Call a metric, and name it if it fails or gives something other than a number or None."""
    try:
        value = metric.compute(evidence)
        if value is not None and not math.isfinite(value):
            raise VesselbenchError(f"It gave {value}; an undefined score must be None.")
    except Exception as error:
        raise MetricError(metric.name, describe(error)) from error
    return None if value is None else float(value)
