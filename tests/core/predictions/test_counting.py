import numpy as np
import pytest

from vesselbench import Confusion
from vesselbench.predictions.counting import (
    coarsen,
    count_confusion,
    count_ranking,
    pool_rankings,
)

RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.random(600_000) < 0.1


def test_confusion_counts():
    truth, predicted = np.array([[1] * 3 + [0] * 7, [1, 0, 0, 1, 1, 1, 0, 0, 0, 0]], dtype=bool)
    assert count_confusion(truth, predicted) == Confusion(tp=1, fp=3, fn=2, tn=4)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_counting_by_level_equals_sorting(dtype):
    top = np.iinfo(dtype).max
    scores = RANDOM.integers(0, top + 1, len(TRUTH)).astype(dtype)
    counted, ordered = count_ranking(TRUTH, scores), count_ranking(TRUTH, scores / top)
    for name in ("levels", "vessel", "background"):
        assert np.array_equal(getattr(counted, name), getattr(ordered, name))


def test_pooling_equals_counting_all_pixels_at_once():
    scores = RANDOM.normal(size=len(TRUTH)).round(3)
    parts = [count_ranking(TRUTH[start::3], scores[start::3]) for start in range(3)]
    pooled, whole = pool_rankings(parts), count_ranking(TRUTH, scores)
    for name in ("levels", "vessel", "background"):
        assert np.array_equal(getattr(pooled, name), getattr(whole, name))


@pytest.mark.parametrize("offset", [0, -50, 1000])
def test_a_coarse_ranking_is_still_exact_at_its_own_levels(offset):
    scores = RANDOM.normal(offset, 1, len(TRUTH)).astype(np.float32)
    coarse = coarsen(count_ranking(TRUTH, scores), 500)
    assert 200 < len(coarse.levels) <= 500
    for level, tp, fp in list(zip(coarse.levels, *coarse.at_or_above(), strict=True))[::40]:
        counts = count_confusion(TRUTH, scores >= level)
        assert (tp, fp) == (counts.tp, counts.fp)
