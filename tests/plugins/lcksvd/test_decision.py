import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, f1_score

from vesselbench_lcksvd.decision import best_threshold, clean_up


@pytest.mark.parametrize(("goal", "merit"), [("accuracy", accuracy_score), ("f1", f1_score)])
@given(st.integers(0, 1000))
def test_no_threshold_is_better(goal, merit, seed):
    random = np.random.default_rng(seed)
    labels = np.arange(60) < 20
    scores = (2 * labels + random.normal(size=60)).round()
    best = max(merit(labels, scores >= level) for level in np.unique(scores))
    assert merit(labels, scores >= best_threshold(scores, labels, goal)) == pytest.approx(best)


def test_pieces_and_holes_under_twenty_pixels_go():
    mask = np.zeros((30, 60), bool)
    mask[1, 1:20] = mask[3, 1:21] = mask[6:29, 1:30] = True
    mask[8, 3:22] = mask[12, 3:23] = False
    mask[np.arange(5, 25), np.arange(35, 55)] = True  # a diagonal line is one piece
    expected = mask.copy()
    expected[1, 1:20], expected[8, 3:22] = False, True
    assert np.array_equal(clean_up(mask, 20), expected)
