"""A metric for which less is better: the error in vessel density."""

from vesselbench import Confusion, Metric, hookimpl


def density_error(counts: Confusion) -> float | None:
    """Return how far the predicted area is from the true one, as a share of that."""
    vessel = counts.tp + counts.fn
    return abs(counts.fp - counts.fn) / vessel if vessel else None


@hookimpl
def vesselbench_metrics() -> list[Metric[Confusion]]:
    """Register it."""
    return [Metric("density", "Error in density", Confusion, density_error, higher_is_better=False)]
