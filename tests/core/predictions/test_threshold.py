import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vesselbench.predictions import counting
from vesselbench.predictions.counting import (
    RankingPool,
    count_ranking,
)
from vesselbench.predictions.threshold import best_f1_threshold


def f1(truth, predicted):
    return 2 * (truth & predicted).sum() / (truth.sum() + predicted.sum())


@given(st.lists(st.tuples(st.booleans(), st.integers(-9, 9)), min_size=1))
def test_no_other_threshold_has_a_better_f1(pixels):
    truth, scores = (np.array(column) for column in zip(*pixels, strict=True))
    chosen = best_f1_threshold(count_ranking(truth, scores))
    assert f1(truth, scores >= chosen) == max(f1(truth, scores >= level) for level in scores)


def test_the_pool_stays_small_and_nearly_exact(monkeypatch):
    monkeypatch.setattr(counting, "MOST_POOLED_LEVELS", 5000)
    random = np.random.default_rng(0)
    truth = random.random((30, 4000)) < 0.2
    scores = random.normal(100 + 2 * truth)
    pool = RankingPool()
    for image in zip(truth, scores, strict=True):
        pool.add(count_ranking(*image))
    assert len(pool.total().levels) <= 10_000
    found, exact = (best_f1_threshold(r) for r in (pool.total(), count_ranking(truth, scores)))
    assert f1(truth, scores >= found) == pytest.approx(f1(truth, scores >= exact), abs=5e-4)
