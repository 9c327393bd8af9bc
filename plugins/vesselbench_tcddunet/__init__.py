"""TCDDU-Net (Lv et al. 2024). docs/neural-methods.md lists what the paper leaves open."""

from typing import TYPE_CHECKING

from vesselbench import Array, Fundus, Method, Setting, Settings, hookimpl
from vesselbench_neural import Architecture, neural_method

if TYPE_CHECKING:
    from torch import nn

PATCH = 48


def _build(settings: Settings) -> "nn.Module":
    from vesselbench_tcddunet.network import TCDDUNet

    return TCDDUNet(settings["width"], settings["swin_blocks"], settings["background_decoder"])


def _prepare(fundus: Fundus) -> Array:
    from vesselbench_tcddunet.preprocessing import preprocess

    return preprocess(fundus.rgb)


ARCHITECTURE = Architecture(_build, PATCH, _prepare, replayable=True)

TCDDUNET = neural_method(
    "tcddunet",
    "TCDDU-Net: a U-Net with a Swin bottleneck and a second decoder for the background",
    ARCHITECTURE,
    settings=(
        Setting("swin_blocks", 3, "Swin and select blocks in the bottleneck", minimum=0, maximum=8),
        Setting("background_decoder", True, "Whether to have the background decoder"),
        Setting("width", 16, "Channels at full resolution", minimum=4, maximum=128),
    ),
    tuned_on=("drive", "stare", "chase", "hrf"),
    citation="Lv et al. 2024, doi:10.1038/s41598-024-77464-w",
)


@hookimpl
def vesselbench_methods() -> list[Method]:
    """Register TCDDU-Net."""
    return [TCDDUNET]
