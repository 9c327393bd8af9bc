"""Comparing results, pair by pair, if they can be compared."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import fmean, stdev

import numpy as np

from vesselbench.errors import VesselbenchError
from vesselbench.scores.paired import holm, mean_interval, wilcoxon_p
from vesselbench.scores.result import Result


@dataclass(frozen=True)
class Difference:
    """One metric of one result, less that of another.

    Attributes:
        metric: Its name.
        first: The ID of the result that the other is taken from.
        second: The other's ID.
        difference: The mean over images of the first's score less the second's.
        interval: Its 95% bootstrap interval, resampling subjects.
        subjects: How many subjects the test had.
        p: Of the two-sided Wilcoxon signed-rank test on the subjects' mean differences.
        p_holm: That under Holm's correction for all differences of the comparison.
    """

    metric: str
    first: str
    second: str
    difference: float
    interval: list[float] | None
    subjects: int
    p: float
    p_holm: float


@dataclass(frozen=True)
class Spread:
    """One metric of one result, as a mean over images, with its spread over seeds.

    Attributes:
        metric: Its name.
        result: The result's ID.
        mean: Over images and seeds.
        seeds: Each seed's own mean. Empty for maps made elsewhere.
        sd: Their sample standard deviation, if there are several.
    """

    metric: str
    result: str
    mean: float
    seeds: list[float]
    sd: float | None


def require_comparable(results: Sequence[Result]) -> None:
    """Raise an error that says how to rescore, unless all have one convention and one truth."""
    first = results[0]
    for other in results[1:]:
        both = f"{first.id} and {other.id}"
        again = "`score`" if other.reading else "`run`, which reuses the fits that it has,"
        if other.dataset != first.dataset:
            raise VesselbenchError(
                f"{both} were tested on different databases. Repeat the second's {again} with "
                f"--dataset {first.dataset}."
            )
        if set(other.per_image) != set(first.per_image):
            split, protocol = first.splits[first.dataset], first.protocol
            options = f"--split {first.dataset}={split}"
            options += "" if first.reading or other.reading else f" --protocol {protocol}"
            raise VesselbenchError(
                f"{both} were tested on different images: {first.images} under {protocol}, split "
                f"{split}, and {other.images} under {other.protocol}, split "
                f"{other.splits[other.dataset]}. Repeat the second's {again} with {options}."
            )
        if other.convention != first.convention:
            raise VesselbenchError(
                f"{both} have different conventions ({first.convention}; and {other.convention}). "
                f"Repeat the second's {again} with {first.convention.options(other.convention)}."
            )
        if (other.input_hashes, other.label_hashes) != (first.input_hashes, first.label_hashes):
            raise VesselbenchError(
                f"{both} were scored on different photos, labels or fields of view of "
                f"{first.dataset}. Repeat both with the same --data."
            )


def differences(results: Sequence[Result], metrics: Sequence[str]) -> list[Difference]:
    """Return the difference of every pair under every metric."""
    found = []
    for metric in metrics:
        for first, second in combinations(results, 2):
            a, b = _defined(first.per_image, metric), _defined(second.per_image, metric)
            ids = [id for id in a if id in b]
            values = np.array([a[id] - b[id] for id in ids])
            subjects = [first.subjects[id] for id in ids]
            interval, p = mean_interval(values, subjects), wilcoxon_p(values, subjects)
            found.append(
                Difference(
                    metric, first.id, second.id, fmean(values), interval, len(set(subjects)), p, p
                )
            )
    corrected = holm([each.p for each in found])
    return [replace(each, p_holm=p) for each, p in zip(found, corrected, strict=True)]


def spread(result: Result, metric: str) -> Spread:
    """Return a result's mean, and each seed's."""
    scores = _defined(result.per_image, metric)
    if not scores:
        cause = (
            "masks have no ranking, so " if any(f.threshold is None for f in result.folds) else ""
        )
        raise VesselbenchError(
            f"{result.id} has no {metric}: {cause}repeat its command with --metric {metric}, or "
            f"compare one of {', '.join(result.metrics)}."
        )
    seeds = [fmean(_defined(seed["per_image"], metric).values()) for seed in result.seeds]
    return Spread(
        metric, result.id, fmean(scores.values()), seeds, stdev(seeds) if len(seeds) > 1 else None
    )


def _defined(per_image: dict[str, dict[str, float | None]], metric: str) -> dict[str, float]:
    return {id: value for id, own in per_image.items() if (value := own.get(metric)) is not None}
