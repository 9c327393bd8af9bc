"""Scoring one image."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from vesselbench.contract.arrays import Mask, diameter
from vesselbench.contract.evidence import Confusion, Masks, Ranking
from vesselbench.contract.metric import Metric
from vesselbench.errors import VesselbenchError
from vesselbench.predictions.maps import Maps
from vesselbench.registry import describe
from vesselbench.scores.convention import Convention


@dataclass(frozen=True, eq=False)
class Measurement:
    """One image's scores, and the counts that pooling needs. A metric not given has no key."""

    values: dict[str, float | None]
    confusion: Confusion
    ranking: Ranking | None


class Truth:
    """One image's label and region under a convention, ready for any number of predictions."""

    def __init__(self, label: Mask, fov: Mask, convention: Convention) -> None:
        self._convention = convention
        self._label, self._fov = convention.shrink(label), convention.shrink(fov)
        self._region = self._fov if convention.region == "fov" else None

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
        shrink, wanted = self._convention.shrink, {metric.takes for metric in metrics}
        maps = Maps(
            *(None if plane is None else shrink(plane) for plane in (maps.scores, maps.mask))
        )
        predicted = maps.decide(threshold)
        if confined:
            predicted = predicted & self._fov

        confusion, ranking = Confusion.of(self._label, predicted, self._region), None
        evidence: dict[type, object] = {Confusion: confusion}
        if Ranking in wanted and maps.scores is not None:
            evidence[Ranking] = ranking = Ranking.of(self._label, maps.scores, self._region)
        if Masks in wanted:
            region = np.ones_like(self._fov) if self._region is None else self._region
            evidence[Masks] = Masks(
                self._label & region, predicted & region, region, diameter(self._fov)
            )
        values = {m.name: evaluate(m, evidence[m.takes]) for m in metrics if m.takes in evidence}
        return Measurement(values, confusion, ranking)


def evaluate(metric: Metric[Any], evidence: object) -> float | None:
    """Call a metric, and name it if it fails or gives something other than a number or None."""
    try:
        value = metric.compute(evidence)
        if value is not None and not math.isfinite(value):
            raise VesselbenchError(f"It gave {value}; an undefined score must be None.")
    except Exception as error:
        raise VesselbenchError(f"The metric {metric.name} failed. {describe(error)}") from error
    return None if value is None else float(value)
