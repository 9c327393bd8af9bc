"""Metrics from the confusion counts, for the vessel class.

A ratio whose denominator the truth alone makes zero is undefined. One whose denominator the
prediction makes zero is 0, so that predicting nothing neither helps a mean nor escapes it.
"""

import math

from vesselbench import Confusion, Metric, hookimpl


def accuracy(c: Confusion) -> float | None:
    """Return the share of pixels that are right."""
    return _share_of_truth(c.tp + c.tn, c.fp + c.fn)


def sensitivity(c: Confusion) -> float | None:
    """Return the share of vessel pixels that were found."""
    return _share_of_truth(c.tp, c.fn)


def specificity(c: Confusion) -> float | None:
    """Return the share of background pixels that were left alone."""
    return _share_of_truth(c.tn, c.fp)


def positive_predictive_value(c: Confusion) -> float:
    """Return the share of the pixels called vessel that are."""
    return _share_or_zero(c.tp, c.fp)


def negative_predictive_value(c: Confusion) -> float:
    """Return the share of the pixels called background that are."""
    return _share_or_zero(c.tn, c.fn)


def f1(c: Confusion) -> float:
    """Return the harmonic mean of sensitivity and positive predictive value."""
    return _share_or_zero(2 * c.tp, c.fp + c.fn)


def intersection_over_union(c: Confusion) -> float:
    """Return the Jaccard index."""
    return _share_or_zero(c.tp, c.fp + c.fn)


def g_mean(c: Confusion) -> float | None:
    """Return the geometric mean of sensitivity and specificity."""
    se, sp = sensitivity(c), specificity(c)
    return None if se is None or sp is None else math.sqrt(se * sp)


def matthews(c: Confusion) -> float:
    """Return the correlation of truth and prediction, or 0 if either is constant."""
    covariance = c.tp * c.tn - c.fp * c.fn
    variances = (c.tp + c.fp) * (c.tp + c.fn) * (c.tn + c.fp) * (c.tn + c.fn)
    # Dividing whole numbers first rounds once, so the result cannot pass 1.
    return math.copysign(math.sqrt(covariance**2 / variances), covariance) if variances else 0.0


def _share_of_truth(right: int, wrong: int) -> float | None:
    return right / (right + wrong) if right + wrong else None


def _share_or_zero(right: int, wrong: int) -> float:
    return right / (right + wrong) if right else 0.0


@hookimpl
def vesselbench_metrics() -> list[Metric[Confusion]]:
    """Register the confusion metrics."""
    return [
        Metric("acc", "Accuracy", Confusion, accuracy),
        Metric("se", "Sensitivity (recall)", Confusion, sensitivity),
        Metric("sp", "Specificity", Confusion, specificity),
        Metric(
            "ppv", "Positive predictive value (precision)", Confusion, positive_predictive_value
        ),
        Metric("npv", "Negative predictive value", Confusion, negative_predictive_value),
        Metric("f1", "F1 score (Dice)", Confusion, f1),
        Metric("iou", "Intersection over union (Jaccard)", Confusion, intersection_over_union),
        Metric("g", "Geometric mean of sensitivity and specificity", Confusion, g_mean),
        Metric("mcc", "Matthews correlation coefficient", Confusion, matthews),
    ]
