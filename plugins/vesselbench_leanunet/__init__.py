"""A small, fast U-Net of our own. docs/neural-methods.md describes it."""

from collections.abc import Sequence
from pathlib import Path

from vesselbench import Context, Example, Method, Model, hookimpl
from vesselbench_leanunet.settings import SETTINGS
from vesselbench_neural import accelerators


def _fit(examples: Sequence[Example], context: Context) -> Model:
    from vesselbench_leanunet.training import fit_model

    return fit_model(examples, context)


def _load(folder: Path, context: Context) -> Model:
    from vesselbench_leanunet.model import load_model

    return load_model(folder, context)


LEAN_UNET = Method(
    "lean-unet",
    "A small U-Net that trains in minutes and adapts its scale to each photo",
    fit=_fit,
    load=_load,
    settings=SETTINGS,
    accelerators=accelerators,
    tuned_on=("drive", "stare", "chase", "hrf"),
)


@hookimpl
def vesselbench_methods() -> list[Method]:
    """Register the network."""
    return [LEAN_UNET]
