"""Measuring maps made elsewhere. Every fault is gathered, and none leaves a partial score."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from vesselbench.cases.checked import CheckedCase
from vesselbench.contract.arrays import Mask
from vesselbench.contract.evidence import Confusion, Ranking
from vesselbench.contract.metric import Metric
from vesselbench.errors import VesselbenchError, bulleted
from vesselbench.predictions.counting import RankingPool, count_ranking
from vesselbench.predictions.maps import Maps
from vesselbench.predictions.threshold import best_f1_threshold
from vesselbench.scores.convention import Convention
from vesselbench.scores.measure import Measurement
from vesselbench.scores.tally import Tally
from vesselbench.scores.truths import measure_other_observer, read_truth
from vesselbench.threads import in_threads

# From an image's ID and native shape to its maps.
ReadMaps = Callable[[str, tuple[int, ...]], Maps]


@dataclass(frozen=True)
class Measured:
    """The tallies of the maps and of the other observer, and each image's counts."""

    tally: Tally
    observer: Tally
    counts: Mapping[str, Confusion]


@dataclass(frozen=True)
class Examiner:
    """Holds maps against one database's truths.

    Attributes:
        cases: The images, by ID.
        fovs: Fields of view that stand in for the database's own, by ID.
        convention: How to score.
        metrics: What to compute.
        progress: Called with the images done and the images in all.
        faults: What is wrong with any file so far.
    """

    cases: Mapping[str, CheckedCase]
    fovs: Mapping[str, Mask]
    convention: Convention
    metrics: Sequence[Metric[Any]]
    progress: Callable[[int, int], None]
    faults: list[str] = field(default_factory=list)

    def choose_level(self, ids: Sequence[str], read: ReadMaps) -> float:
        """Return the score that gives training images the best F1, just as a run's threshold."""

        def ranking(id: str) -> Ranking:
            truth = read_truth(self.cases[id], Convention(), self.fovs.get(id))
            return count_ranking(truth.label, read(id, truth.native_shape).planes[0], truth.region)

        pool, counted = RankingPool(), 0
        for _, each in self._each(ids, ranking):
            pool.add(each)
            counted += 1
        return best_f1_threshold(pool.total()) if counted else 0

    def measure(
        self, levels: Mapping[str, float | None], read: ReadMaps, confined: bool = False
    ) -> Measured:
        """Measure each image at its level, or raise one error with every fault."""

        def both(id: str) -> tuple[Measurement, Measurement | None]:
            truth = read_truth(self.cases[id], self.convention, self.fovs.get(id))
            own = truth.measure(read(id, truth.native_shape), levels[id], self.metrics, confined)
            return own, measure_other_observer(self.cases[id], truth, self.convention, self.metrics)

        pooled = self.convention.aggregate == "pooled"
        tally, observer, counts = Tally(pooled), Tally(pooled), {}
        for id, (own, other) in self._each(sorted(levels), both):
            tally.add(id, own)
            counts[id] = own.confusion
            if other:
                observer.add(id, other)
        if self.faults:
            raise VesselbenchError(
                f"Nothing was scored:\n{bulleted(list(dict.fromkeys(self.faults)))}"
            )
        return Measured(tally, observer, counts)

    def truths(self, first: str) -> Iterator[tuple[str, Mask, Mask]]:
        """Yield each image's ID, label and field of view at native size, this image's first."""
        for id in sorted(self.cases, key=lambda id: id != first):
            truth = read_truth(self.cases[id], Convention(), self.fovs.get(id))
            yield id, truth.label, truth.fov

    def _each[Outcome](
        self, ids: Sequence[str], work: Callable[[str], Outcome]
    ) -> Iterator[tuple[str, Outcome]]:
        def attempt(id: str) -> Outcome | VesselbenchError:
            try:
                return work(id)
            except VesselbenchError as error:
                return VesselbenchError(str(error))  # without the frames, which hold the arrays

        for done, (id, outcome) in enumerate(zip(ids, in_threads(attempt, ids), strict=True)):
            self.progress(done + 1, len(ids))
            if isinstance(outcome, VesselbenchError):
                self.faults.append(str(outcome))
            else:
                yield id, outcome
