"""The U-Net baseline (Ronneberger et al. 2015)."""

from typing import TYPE_CHECKING

from vesselbench import Method, Setting, Settings, hookimpl
from vesselbench_neural import Architecture, neural_method

if TYPE_CHECKING:
    from torch import nn


def _build(settings: Settings) -> "nn.Module":
    from vesselbench_unet.network import UNet

    return UNet(settings["width"])


ARCHITECTURE = Architecture(_build, patch=64, replayable=True)

UNET = neural_method(
    "unet",
    "The classic five-level U-Net, on colour patches",
    ARCHITECTURE,
    settings=(
        Setting("width", 16, "Channels at full resolution", full=64, minimum=1, maximum=128),
    ),
    citation="Ronneberger et al. 2015, arXiv:1505.04597",
)


@hookimpl
def vesselbench_methods() -> list[Method]:
    """Register the U-Net."""
    return [UNET]
