"""The little W-Net (Galdran et al. 2022). docs/neural-methods.md lists the departures."""

from collections.abc import Sequence
from pathlib import Path

from vesselbench import Context, Example, Method, Model, Setting, hookimpl
from vesselbench_neural import PRECISION, accelerators


def _fit(examples: Sequence[Example], context: Context) -> Model:
    from vesselbench_wnet.training import fit_model

    return fit_model(examples, context)


def _load(folder: Path, context: Context) -> Model:
    from vesselbench_wnet.model import load_model

    return load_model(folder, context)


WNET = Method(
    "wnet",
    "W-Net: two tiny U-Nets in a chain",
    fit=_fit,
    load=_load,
    settings=(
        Setting("cycles", 1, "Cosine cycles of the rate", full=20, minimum=1),
        Setting("cycle_steps", 1400, "Optimiser steps in a cycle", smoke=40, full=200, minimum=1),
        Setting("batch", 8, "Crops or images a step", smoke=2, full=4, minimum=1, maximum=256),
        Setting(
            "crop",
            96,
            "Train on squares of this side; 0 takes whole images",
            smoke=0,
            full=0,
            minimum=0,
            maximum=4096,
        ),
        Setting("learning_rate", 1e-2, "Adam's rate as each cycle begins", minimum=0),
        Setting(
            "size",
            0,
            "The side that images are resized to; 0 takes 512, or 1024 for large photos",
            smoke=256,
            minimum=0,
            maximum=4096,
        ),
        PRECISION,
    ),
    accelerators=accelerators,
    tuned_on=("drive", "chase", "hrf"),
    citation="Galdran et al. 2022, doi:10.1038/s41598-022-09675-y",
)


@hookimpl
def vesselbench_methods() -> list[Method]:
    """Register W-Net."""
    return [WNET]
