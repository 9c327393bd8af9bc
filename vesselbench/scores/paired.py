"""Statistics of two methods' scores on the same images."""

from collections.abc import Sequence

import numpy as np

from vesselbench.contract.arrays import Array
from vesselbench.scores.tally import bootstrap_weights

# Differences that are equal but for rounding must tie in the ranks.
_DECIMALS = 12


def mean_interval(differences: Array, subjects: Sequence[str]) -> list[float] | None:
    """Return the 95% bootstrap interval of the mean over images, resampling subjects."""
    if len(set(subjects)) < 2:
        return None
    weights = bootstrap_weights(subjects)[1:]
    means = weights @ differences / weights.sum(1)
    return [float(end) for end in np.percentile(means, [2.5, 97.5])]


def wilcoxon_p(differences: Array, subjects: Sequence[str]) -> float:
    """Return the two-sided signed-rank test's p, on each subject's mean difference."""
    from scipy.stats import wilcoxon

    _, owner = np.unique(subjects, return_inverse=True)
    means = (np.bincount(owner, differences) / np.bincount(owner)).round(_DECIMALS)
    return float(wilcoxon(means[means != 0]).pvalue) if np.count_nonzero(means) > 1 else 1.0


def holm(p_values: Sequence[float]) -> list[float]:
    """Return the p-values under Holm's step-down correction, in the order given."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    steps = np.take(p_values, order) * np.arange(len(order), 0, -1)
    corrected[order] = np.maximum.accumulate(steps).clip(max=1)
    return [float(p) for p in corrected]
