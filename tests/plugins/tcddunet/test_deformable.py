from itertools import product

import torch
from torch.testing import assert_close

from vesselbench_tcddunet.deformable import DeformableConv


def kernel(module):
    return module.taps.weight.view(3, 3, -1, module.taps.in_channels).permute(2, 3, 0, 1)


def naive(module, x):
    """Sample the input bilinearly at each moved tap, and only then apply the weights."""
    count, _, height, width = x.shape
    offsets = module.offsets(x).view(count, 3, 3, 2, height, width)
    ys, xs = torch.meshgrid(torch.arange(height), torch.arange(width), indexing="ij")
    out = x.new_zeros(count, len(kernel(module)), height, width)
    for n, y, x_, i, j in product(range(count), range(height), range(width), range(3), range(3)):
        dx, dy = offsets[n, i, j, :, y, x_]
        near = (1 - (ys - (y + i - 1 + dy)).abs()).relu() * (
            1 - (xs - (x_ + j - 1 + dx)).abs()
        ).relu()
        out[n, :, y, x_] += kernel(module)[:, :, i, j] @ (x[n] * near).sum(dim=(1, 2))
    return out


def test_it_starts_as_a_plain_convolution():
    torch.manual_seed(0)
    module, x = DeformableConv(4, 3), torch.randn(2, 4, 5, 7)
    assert_close(module(x), torch.nn.functional.conv2d(x, kernel(module), padding=1))


def test_values_and_gradients_equal_the_naive_versions():
    torch.manual_seed(0)
    module, x = DeformableConv(3, 2), torch.randn(2, 3, 4, 5, requires_grad=True)
    torch.nn.init.normal_(module.offsets.weight, std=0.3)
    fast, slow, pull = module(x), naive(module, x), torch.randn(2, 2, 4, 5)
    assert_close(fast, slow)
    inputs = [x, *module.parameters()]
    gradients = [torch.autograd.grad(out, inputs, pull) for out in (fast, slow)]
    assert_close(*gradients, atol=1e-4, rtol=1e-4)
