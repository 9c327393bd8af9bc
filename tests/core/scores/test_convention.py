import numpy as np
import pytest

from vesselbench import VesselbenchError
from vesselbench.scores.convention import Convention
from vesselbench.scores.measure import shrink


@pytest.mark.parametrize("factor", [2, 4])
def test_shrinking_averages_blocks_and_keeps_half_covered_pixels(factor):
    scores = np.random.default_rng(0).random((24, 36)).astype(np.float32)

    def blocks(plane):
        return plane.reshape(24 // factor, factor, -1, factor).mean(axis=(1, 3))

    assert np.allclose(shrink(scores, 1 / factor), blocks(scores), atol=1e-6)
    assert np.array_equal(shrink(scores > 0.5, 1 / factor), blocks(scores > 0.5) >= 0.5)


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"region": "FoV "}, "Did you mean 'fov'"),
        ({"aggregate": "pool"}, "Did you mean 'pooled'"),
        ({"observer": 0}, "counts from 1"),
        ({"scale": 2}, "only shrinks"),
        ({"scale": float("nan")}, "only shrinks"),
    ],
)
def test_bad_choices(choice, message):
    with pytest.raises(VesselbenchError, match=message):
        Convention(**choice)
