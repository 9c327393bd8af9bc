"""The classic U-Net, with padded convolutions and batch normalisation."""

from torch import nn

from vesselbench_neural.layers import Decoder, Encoder

LEVELS = 5


class UNet(nn.Sequential):
    """Maps N×3×H×W to vessel logits, for sides that are multiples of 16."""

    def __init__(self, width: int) -> None:
        widths = [width << level for level in range(LEVELS)]
        super().__init__(Encoder(3, widths), Decoder(widths))
