import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vesselbench_lcksvd.blocks import cut, map_blocks, touching
from vesselbench_lcksvd.samples import TrainingImage, any_blocks, vessel_blocks

SIDES = st.integers(1, 45)


@given(SIDES, SIDES, st.integers(1, 10))
def test_no_pixel_is_lost_at_any_size_or_stride(height, width, stride):
    planes = np.random.default_rng(0).integers(1, 256, (height, width, 3), dtype=np.uint8)
    second = map_blocks(lambda rows: rows[:, 1::3], planes, np.ones((height, width), bool), stride)
    assert second == pytest.approx(planes[..., 1], rel=1e-5)


def test_the_papers_blocks_do_not_overlap_and_skip_what_is_outside():
    fov = np.zeros((25, 33), bool)
    fov[9:11, 32] = True
    numbered = map_blocks(
        lambda rows: np.arange(1, len(rows) + 1).repeat(100).reshape(-1, 100),
        fov[..., None],
        fov,
        10,
    )
    expected = np.zeros(fov.shape)
    expected[:10, 30:], expected[10:20, 30:] = 1, 2
    assert numbered == pytest.approx(expected)


def test_cutting_and_touching_equal_slicing():
    planes = np.random.default_rng(0).random((23, 31, 2))
    ys, xs = np.indices((14, 22)).reshape(2, -1)
    slices = np.array([planes[y : y + 10, x : x + 10].ravel() for y, x in zip(ys, xs, strict=True)])
    assert np.array_equal(cut(planes, ys, xs), slices)
    assert np.array_equal(touching(planes[..., 0] > 0.99).ravel(), (slices[:, ::2] > 0.99).any(1))


def two_vessels():
    features, ignored = np.zeros((40, 70, 1), np.uint8), np.zeros((40, 70), bool)
    features[:, 10:16], features[:, 40:42], features[:, 60:] = 200, 100, 7
    ignored[:, 60:] = True
    return TrainingImage(features, features[..., 0] >= 100, ~ignored, ignored)


def test_training_blocks_hold_a_vessel_and_are_classed_by_its_width():
    features, labels, classes = vessel_blocks([two_vessels()], 300, np.random.default_rng(0))
    assert np.array_equal(labels, features >= 100)
    assert labels.any(axis=1).all()
    inner = labels.sum(axis=1) > 10  # more than the vessel's outermost column
    widths = np.column_stack([features.max(axis=1) == 200, features.max(axis=1) == 100])
    assert np.array_equal(classes[inner], widths[inner])
    assert classes.any(axis=0).all()


def test_no_block_holds_an_ignored_pixel():
    features, labels = any_blocks([two_vessels()], 10_000, np.random.default_rng(0))
    assert len(features) == 31 * 51
    assert not (features == 7).any()
    assert not labels.any(axis=1).all()
