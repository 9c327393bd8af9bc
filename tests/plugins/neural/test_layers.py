import torch
from torch.testing import assert_close

from vesselbench_neural.layers import DecoderLevel
from vesselbench_unet.network import UNet


def test_a_decoder_level_convolves_the_concatenation():
    torch.manual_seed(0)
    level, x, skip = DecoderLevel(6, 4), torch.randn(2, 6, 5, 5), torch.randn(2, 4, 10, 10)
    weight = torch.cat([level.from_encoder.weight, level.from_below.weight], dim=1)
    joined = torch.nn.functional.conv2d(torch.cat([skip, level.up(x)], dim=1), weight, padding=1)
    assert_close(level(x, skip), level.refine(joined))


def test_the_full_unet_is_the_classic_one():
    with torch.device("meta"):
        network = UNet(64)
        assert network(torch.empty(2, 3, 64, 96)).shape == (2, 1, 64, 96)
    assert round(sum(p.numel() for p in network.parameters()) / 1e6) == 31
