import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from skimage.measure import euler_number
from skimage.morphology import disk, skeletonize

from vesselbench import Masks
from vesselbench_structure import vesselbench_metrics

METRICS = {metric.name: metric.compute for metric in vesselbench_metrics()}
SHARES = ["cldice", "nsd", "cal", "se_thin", "se_thick"]
DISTANCES = ["hd95", "betti0", "betti1"]


def scores(truth, predicted, diameter=540):
    masks = Masks(truth, predicted, np.ones_like(truth), diameter)
    return {name: compute(masks) for name, compute in METRICS.items()}


def drawn(*boxes):
    mask = np.zeros((30, 40), bool)
    for box in boxes:
        mask[box] = True
    return mask


@st.composite
def pairs(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    shape = (2, draw(st.integers(2, 40)), draw(st.integers(2, 40)))
    fields = ndimage.gaussian_filter(random.normal(size=shape), draw(st.floats(0, 3)), axes=(1, 2))
    fields[1] += draw(st.floats(0, 3)) * fields[0]
    return tuple(field >= np.quantile(field, draw(st.floats(0.3, 0.95))) for field in fields)


def plainly(truth, predicted, tolerance, radius):
    both = truth, predicted
    lines = [skeletonize(mask) for mask in both]
    edges = [np.argwhere(mask & ~ndimage.binary_erosion(mask)) for mask in both]
    apart = np.linalg.norm(edges[0][:, None] - edges[1], axis=2)
    directed = apart.min(axis=0), apart.min(axis=1)
    pieces = [ndimage.label(mask, np.ones((3, 3)))[1] for mask in both]
    holes = [n - euler_number(mask, 2) for n, mask in zip(pieces, both, strict=True)]
    near = [ndimage.binary_dilation(mask, disk(tolerance)) for mask in both]
    area, length = (((a & near[1]) | (b & near[0])).sum() / (a | b).sum() for a, b in (both, lines))
    precision, recall = truth[lines[1]].mean(), predicted[lines[0]].mean()
    thick = ndimage.binary_opening(truth, disk(radius))
    return {
        "cldice": 2 * precision * recall / (precision + recall or 1),
        "hd95": max(np.percentile(each, 95) for each in directed),
        "nsd": np.mean(np.concatenate(directed) <= tolerance),
        "betti0": abs(pieces[0] - pieces[1]),
        "betti1": abs(holes[0] - holes[1]),
        "cal": (1 - min(1, abs(pieces[0] - pieces[1]) / truth.sum())) * area * length,
        "se_thin": predicted[truth & ~thick].mean() if (truth & ~thick).any() else None,
        "se_thick": predicted[thick].mean() if thick.any() else None,
    }


@given(pairs(), st.sampled_from([(100, 1, 1), (538, 2, 1), (920, 3, 2), (1400, 5, 3)]))
def test_each_equals_its_plain_definition(pair, sizes):
    diameter, tolerance, radius = sizes
    assert scores(*pair, diameter) == pytest.approx(plainly(*pair, tolerance, radius), abs=1e-12)


@given(pairs())
def test_ranges_and_a_perfect_prediction(pair):
    found, perfect = scores(*pair), scores(pair[0], pair[0].copy())
    assert all(found[name] is None or 0 <= found[name] <= 1 for name in SHARES)
    assert all(found[name] >= 0 for name in DISTANCES)
    assert {perfect[name] for name in SHARES} <= {1, None}
    assert {perfect[name] for name in DISTANCES} == {0}


@given(pairs())
def test_swapping_the_masks_changes_no_symmetric_metric(pair):
    found, swapped = scores(*pair), scores(*pair[::-1])
    for name in ("cldice", "nsd", *DISTANCES):
        assert swapped[name] == pytest.approx(found[name])


@given(pairs(), st.integers(0, 5), st.integers(0, 5))
def test_moving_or_turning_both_masks_changes_nothing(pair, down, across):
    found = scores(*pair)
    assert scores(*(np.pad(mask, [(down, 1), (across, 0)]) for mask in pair)) == pytest.approx(
        found
    )
    turned = scores(*map(np.rot90, pair))
    for name in ("nsd", "se_thin", "se_thick", *DISTANCES):  # thinning has a direction
        assert turned[name] == pytest.approx(found[name])


@given(pairs())
def test_sensitivity_lies_between_its_two_parts(pair):
    parts = [
        value
        for name, value in scores(*pair).items()
        if name.startswith("se_") and value is not None
    ]
    assert min(parts) - 1e-12 <= pair[1][pair[0]].mean() <= max(parts) + 1e-12


def test_a_line_with_a_gap():
    # 20 pixels less the middle 8. Those lie 1, 2, 3, 4, 4, 3, 2 and 1 from the prediction.
    found = scores(drawn(np.s_[5, :20]), drawn(np.s_[5, :6], np.s_[5, 14:20]))
    assert found == pytest.approx(
        {
            "cldice": 2 * 1 * 0.6 / 1.6,
            "hd95": 4,
            "nsd": (16 + 12) / (20 + 12),
            "betti0": 1,
            "betti1": 0,
            "cal": (1 - 1 / 20) * (16 / 20) * (16 / 20),
            "se_thin": 0.6,
            "se_thick": None,
        }
    )


def test_a_line_three_pixels_away_is_within_tolerance_only_for_a_larger_camera():
    pair = drawn(np.s_[5, :20]), drawn(np.s_[8, :20])
    for diameter, within in [(540, 0), (810, 1)]:
        found = scores(*pair, diameter)
        assert (found["hd95"], found["cldice"], found["nsd"], found["cal"]) == (
            3,
            0,
            within,
            within,
        )


def test_pieces_join_at_corners_and_holes_do_not():
    diamond = drawn(([4, 5, 5, 6], [5, 4, 6, 5]))
    eight = drawn(np.s_[10:15:2, 10:13], np.s_[10:15, 10:13:2])
    found = scores(diamond | eight, drawn(np.s_[20, 20]))
    assert (found["betti0"], found["betti1"]) == (1, 3)


def test_thick_and_thin_vessels():
    # A cross fits everywhere in a band 3 wide but its 4 corners, and nowhere in one 2 wide.
    thick, thin = drawn(np.s_[5:8, 5:25]), drawn(np.s_[20:22, 5:25])
    found = scores(thick | thin, thick)
    assert (found["se_thick"], found["se_thin"]) == (1, 4 / 44)
    assert scores(thick | thin, thick, diameter=1080)["se_thick"] is None


def test_empty_masks():
    truth = drawn(np.s_[5:8, 5:25], np.s_[20, :9])
    worst = dict.fromkeys(SHARES, 0) | {"hd95": math.hypot(30, 40), "betti0": 2, "betti1": 0}
    assert scores(truth, drawn()) == worst
    for predicted in (truth, drawn()):
        found = scores(drawn(), predicted)
        assert [name for name in found if found[name] is None] == [
            "hd95",
            "cal",
            "se_thin",
            "se_thick",
        ]
        assert found["cldice"] == found["nsd"] == 0
