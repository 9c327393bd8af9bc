"""Metrics of how well scores rank pixels. They equal scikit-learn's, ties included."""

from vesselbench import Metric, Ranking, hookimpl


def area_under_roc(ranking: Ranking) -> float | None:
    """Return the chance that a vessel pixel outscores a background pixel, a tie counting half."""
    ranking = ranking.condensed()
    tp, fp = ranking.at_or_above()
    if not (len(tp) and tp[0] and fp[0]):
        return None
    wins = (ranking.background * (tp - ranking.vessel / 2)).sum()
    return min(1.0, float(wins / (tp[0] * fp[0])))


def average_precision(ranking: Ranking) -> float | None:
    """Return the mean, over vessel pixels, of the precision at that pixel's score."""
    ranking = ranking.condensed()
    tp, fp = ranking.at_or_above()
    if not (len(tp) and tp[0]):
        return None
    precision = tp / (tp + fp).clip(min=1)
    return min(1.0, float((ranking.vessel * precision).sum() / tp[0]))


@hookimpl
def vesselbench_metrics() -> list[Metric[Ranking]]:
    """Register the ranking metrics."""
    return [
        Metric("auc", "Area under the ROC curve", Ranking, area_under_roc),
        Metric("ap", "Average precision", Ranking, average_precision),
    ]
