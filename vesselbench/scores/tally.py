"""Combining images' scores, with a bootstrap over subjects."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from functools import cached_property
from typing import Any

import numpy as np

from vesselbench.contract.arrays import Array
from vesselbench.contract.evidence import Confusion, Ranking
from vesselbench.contract.metric import Metric
from vesselbench.predictions.counting import RankingPool, coarsen, pool_rankings
from vesselbench.scores.measure import Measurement, evaluate
from vesselbench.scores.result import Scores

RESAMPLES = 2000

_BOOTSTRAP_SEED = 0
_BOOTSTRAP_LEVELS = 2048


class Tally:
    """The measurements of one set of predictions on one database, added image by image."""

    def __init__(self, pooled: bool) -> None:
        self.values: dict[str, dict[str, float | None]] = {}
        self._pooled = pooled
        self.counts: dict[str, list[int]] = {}
        self._exact = RankingPool()
        self._coarse: list[Ranking] = []

    def add(self, image: str, measurement: Measurement) -> None:
        """Add one image."""
        self.values[image] = measurement.values
        self.counts[image] = list(astuple(measurement.confusion))
        if self._pooled and measurement.ranking:
            self._exact.add(measurement.ranking)
            self._coarse.append(coarsen(measurement.ranking, _BOOTSTRAP_LEVELS))

    def column(self, name: str) -> Array:
        """Return each image's score, with NaN where it is undefined."""
        return np.array([values[name] for values in self.values.values()], dtype=float)

    def estimates(self, metric: Metric[Any], weights: Array) -> Array:
        """Return the aggregate under each row of image weights, the first being all ones."""
        if self._pooled and metric.takes is Confusion:
            counts = (weights @ np.array(list(self.counts.values()))).tolist()
            return np.array([evaluate(metric, Confusion(*row)) for row in counts], dtype=float)
        if self._pooled and metric.takes is Ranking:
            levels, vessel, background = self._counts_by_level
            rankings = (Ranking(levels, row @ vessel, row @ background) for row in weights * 1.0)
            coarse = np.array([evaluate(metric, ranking) for ranking in rankings], dtype=float)
            # Resampling needs few levels to be quick, but the score itself is exact.
            exact = np.array(evaluate(metric, self._exact.total()), dtype=float)
            return np.asarray(exact + (coarse - coarse[0]))
        column = self.column(metric.name)
        defined = ~np.isnan(column)
        with np.errstate(invalid="ignore"):
            return np.asarray(
                (weights[:, defined] * column[defined]).sum(1) / weights[:, defined].sum(1)
            )

    @cached_property
    def _counts_by_level(self) -> tuple[Array, Array, Array]:
        levels = coarsen(pool_rankings(self._coarse), _BOOTSTRAP_LEVELS).levels
        vessel, background = np.zeros((2, len(self._coarse), len(levels)))
        for row, ranking in enumerate(self._coarse):
            places = levels.searchsorted(ranking.levels, side="right") - 1
            vessel[row] = np.bincount(places, ranking.vessel, len(levels))
            background[row] = np.bincount(places, ranking.background, len(levels))
        return levels, vessel, background


def summarise(
    tallies: Sequence[Tally], subjects: Mapping[str, str], metrics: Sequence[Metric[Any]]
) -> tuple[Scores, list[dict[str, float | None]]]:
    """Return the scores averaged over the seeds' tallies, and each seed's own aggregates."""
    images = list(tallies[0].values)
    people = [subjects[image] for image in images]
    weights = bootstrap_weights(people)
    scores = Scores(len(images), {}, {}, {}, {}, {image: {} for image in images})
    each_tally: list[dict[str, float | None]] = [{} for _ in tallies]
    for metric in metrics:
        name = metric.name
        if not all(name in values for tally in tallies for values in tally.values.values()):
            continue
        estimates = np.array([tally.estimates(metric, weights) for tally in tallies])
        for own, estimate in zip(each_tally, estimates[:, 0], strict=True):
            own[name] = _number(estimate)
        overall, resampled = estimates[:, 0].mean(), _defined(estimates[:, 1:].mean(axis=0))
        column = np.mean([tally.column(name) for tally in tallies], axis=0)
        defined = _defined(column)

        scores.metrics[name] = _number(overall)
        scores.sd[name] = float(defined.std(ddof=1)) if len(defined) > 1 else None
        spread = len(set(people)) > 1 and len(resampled) > 0
        scores.interval[name] = np.percentile(resampled, [2.5, 97.5]).tolist() if spread else None
        if len(defined) < len(column):
            scores.left_out[name] = len(column) - len(defined)
        for image, value in zip(images, column, strict=True):
            scores.per_image[image][name] = _number(value)
    return scores, each_tally


def bootstrap_weights(subjects: Sequence[str]) -> Array:
    """Return a row of ones, then how often each image is drawn when subjects are resampled."""
    people, owner = np.unique(subjects, return_inverse=True)
    random = np.random.default_rng(_BOOTSTRAP_SEED)
    draws = random.multinomial(len(people), np.full(len(people), 1 / len(people)), RESAMPLES)
    return np.vstack([np.ones(len(owner), dtype=np.int64), draws[:, owner]])


def _defined(values: Array) -> Array:
    return values[~np.isnan(values)]


def _number(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
