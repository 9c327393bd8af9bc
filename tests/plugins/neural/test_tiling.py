from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from vesselbench_neural.devices import Engine
from vesselbench_neural.tiling import predict_tiled

CPU = Engine("cpu", torch.float32)
SIDES = st.integers(1, 40)


def planes_of(height, width):
    return np.random.default_rng(0).random((height, width, 2)).astype(np.float16)


@given(SIDES, SIDES, st.integers(1, 8))
def test_every_pixel_comes_back_in_its_place(height, width, stride):
    planes, fov = planes_of(height, width), np.ones((height, width), dtype=bool)
    found = predict_tiled(lambda tiles: tiles[:, 1].float(), planes, fov, 8, stride, CPU)
    np.testing.assert_allclose(found, planes[..., 1], atol=1e-5)


def test_it_equals_a_loop_over_the_tiles():
    planes, fov = planes_of(16, 20), np.ones((16, 20), dtype=bool)
    padded = np.pad(planes[..., 0].astype(float), 2, "reflect")
    window = np.outer(*[np.hanning(10)[1:-1]] * 2)
    total, weight = np.zeros((2, *padded.shape))
    for y, x in product(range(0, 13, 4), range(0, 17, 4)):
        tile = np.s_[y : y + 8, x : x + 8]
        total[tile] += padded[tile].T * window
        weight[tile] += window
    found = predict_tiled(lambda tiles: tiles[:, 0].float().mT, planes, fov, 8, 4, CPU)
    np.testing.assert_allclose(found, (total / weight)[2:-2, 2:-2], atol=1e-5)


def test_tiles_outside_the_field_of_view_are_skipped_without_effect():
    planes, everywhere = planes_of(60, 60), np.ones((60, 60), dtype=bool)
    spot = np.pad(everywhere[:5, :5], [(20, 35), (31, 24)])
    counts = []

    def network(tiles):
        counts.append(len(tiles))
        return tiles[:, 0].float().flip(1)

    whole, part = (predict_tiled(network, planes, fov, 8, 4, CPU) for fov in (everywhere, spot))
    assert counts == [225, 9]
    np.testing.assert_allclose(part[spot], whole[spot], atol=1e-6)


@pytest.mark.parametrize("message", ["CUDA out of memory.", "CUDNN_STATUS_ALLOC_FAILED"])
def test_batches_shrink_until_they_fit_the_memory(message):
    def predict(most):
        def probabilities(tiles):
            if len(tiles) > most:
                raise RuntimeError(message)
            return tiles[:, 0].float()

        return predict_tiled(probabilities, planes_of(40, 40), np.ones((40, 40), bool), 8, 4, CPU)

    assert np.array_equal(predict(3), predict(1000))
    with pytest.raises(RuntimeError, match=message):
        predict(0)
