import numpy as np
import pytest

from vesselbench_lcksvd.decision import best_threshold, clean_up


def stripes(*parts):
    """Return an image with rows of 100 pixels, from each part's score, label and count of rows."""
    scores, label, rows = zip(*parts, strict=True)
    scores, label = (np.repeat(each, rows)[:, None].repeat(100, axis=1) for each in (scores, label))
    return scores.astype(np.float32), label, np.ones_like(label)


@pytest.mark.parametrize(("goal", "expected"), [("accuracy", 3), ("f1", 2)])
def test_each_goal_gets_its_own_threshold(goal, expected):
    # Taking in level 2 gains 9 rows and 10 mistakes: worse accuracy, but F1 goes from .82 to .84.
    image = stripes((3, True, 35), (2, True, 9), (2, False, 10), (1, True, 6), (1, False, 90))
    assert best_threshold([image], goal) == expected


def test_specks_that_the_clean_up_removes_do_not_raise_the_threshold():
    scores, label, fov = stripes((3, True, 36), (2, True, 4), (1, False, 60))
    scores[44::3, ::3] = 2
    assert (scores == 2)[~label].sum() > (scores == 2)[label].sum()
    assert best_threshold([(scores, label, fov)], "accuracy") == 2


def test_pieces_and_holes_under_twenty_pixels_go():
    mask = np.zeros((30, 60), bool)
    mask[1, 1:20] = mask[3, 1:21] = mask[6:29, 1:30] = True
    mask[8, 3:22] = mask[12, 3:23] = False
    mask[np.arange(5, 25), np.arange(35, 55)] = True  # a diagonal line is one piece
    expected = mask.copy()
    expected[1, 1:20], expected[8, 3:22] = False, True
    assert np.array_equal(clean_up(mask, 20), expected)
