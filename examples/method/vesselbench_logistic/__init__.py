"""A method with settings, a seed, cached features and a saved model: a linear pixel classifier."""

from collections.abc import Sequence
from pathlib import Path

from vesselbench import Context, Example, Method, Model, Setting, hookimpl


def _fit(examples: Sequence[Example], context: Context) -> Model:
    from vesselbench_logistic.model import fit

    return fit(examples, context)


def _load(folder: Path, context: Context) -> Model:
    from vesselbench_logistic.model import load

    return load(folder)


@hookimpl
def vesselbench_methods() -> list[Method]:
    """Register it. The heavy code is imported only when it is needed."""
    pixels = Setting("pixels", 5000, "Pixels drawn from each image", smoke=500, minimum=10)
    return [Method("logistic", "Logistic regression on five blurs", _fit, _load, [pixels])]
