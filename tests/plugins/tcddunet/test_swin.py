"""Each part against a naive version, written straight from the equations."""

from itertools import product

import pytest
import torch
from torch.nn.functional import gelu, layer_norm
from torch.testing import assert_close

from vesselbench_tcddunet.swin import SelectBlock, SelectiveDenseSwin, SwinBlock, WindowAttention


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def naive_attention(module, x, window, shift):
    """As Swin does it: roll the map, cut it into windows, and mask what the roll wrapped round."""
    side, heads = x.shape[1], module.heads
    q, k, v = module.qkv(x.roll((-shift, -shift), (1, 2))).unflatten(-1, (3, heads, -1)).unbind(-3)
    table = module.position_bias.view(heads, 2 * window - 1, 2 * window - 1)
    out = torch.zeros_like(q)

    def wrapped(place):
        return [each >= side - shift for each in place]

    for top, left in product(range(0, side, window), repeat=2):
        places = list(product(range(top, top + window), range(left, left + window)))
        for (y, x_), head in product(places, range(heads)):
            others = [place for place in places if wrapped(place) == wrapped((y, x_))]
            logits = [
                (q[:, y, x_, head] * k[:, b, a, head]).sum(-1) / q.shape[-1] ** 0.5
                + table[head, y - b + window - 1, x_ - a + window - 1]
                for b, a in others
            ]
            for weight, (b, a) in zip(torch.stack(logits).softmax(0), others, strict=True):
                out[:, y, x_, head] += weight[:, None] * v[:, b, a, head]
    return module.project(out.flatten(-2)).roll((shift, shift), (1, 2))


@pytest.mark.parametrize(("side", "window", "shift"), [(6, 3, 0), (6, 3, 1), (8, 4, 2), (4, 2, 1)])
def test_window_attention(side, window, shift):
    module = WindowAttention(8, 2, side, window, shift)
    torch.nn.init.normal_(module.position_bias)
    x = torch.randn(2, side, side, 8)
    with torch.no_grad():
        assert_close(module(x), naive_attention(module, x, window, shift))


@torch.no_grad()
def test_a_swin_block_is_equations_1_to_4():
    block, x = SwinBlock(8, 2, side=6, window=3), torch.randn(2, 6, 6, 8)
    z = x
    for layer, shift in zip(block, (0, 1), strict=True):
        z = naive_attention(layer.attend[1], layer_norm(z, [8]), 3, shift) + z
        z = layer.mlp[3](gelu(layer.mlp[1](layer_norm(z, [8])))) + z
    assert_close(block(x), z)


@pytest.mark.parametrize("count", [2, 4])
def test_a_select_block_is_equations_8_to_12(count):
    block, branches = SelectBlock(5, count), [torch.randn(3, 6, 6, 5) for _ in range(count)]
    pooled = sum(branches).sum(dim=(1, 2)) / 36
    powers = [c.exp()[:, None, None] for c in block.score(pooled).split(5, dim=1)]
    expected = sum(p / sum(powers) * branch for p, branch in zip(powers, branches, strict=True))
    assert_close(block(branches), expected)


def test_the_dense_connections_are_equations_6_and_7():
    dense, s1 = SelectiveDenseSwin(3, 8, 2, side=6, window=3), torch.randn(2, 6, 6, 8)
    stb, ssb = dense.blocks, dense.selects
    o1 = stb[0](s1)
    o2 = stb[1](ssb[0]([s1, o1]))
    o3 = stb[2](ssb[1]([s1, o1, o2]))
    assert_close(dense(s1), ssb[2]([s1, o1, o2, o3]))
    assert SelectiveDenseSwin(0, 8, 2, side=6, window=3)(s1) is s1
