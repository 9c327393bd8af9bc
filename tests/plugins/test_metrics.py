import math
import warnings
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn import metrics as sk

from vesselbench import Confusion, Masks, Ranking
from vesselbench.predictions.counting import (
    count_confusion,
    count_ranking,
)
from vesselbench.registry import load_registry

METRICS = {k: m for k, m in load_registry().metrics.records.items() if m.takes is not Masks}
COUNTS = st.integers(0, 10**13)


@st.composite
def images(draw):
    """A truth, a mask, and scores on a coarse grid, so that ties are common."""
    pixel = st.tuples(st.booleans(), st.booleans(), st.integers(-8, 8))
    truth, mask, scores = zip(*draw(st.lists(pixel, min_size=1, max_size=80)), strict=True)
    return np.array(truth), np.array(mask), np.array(scores) / 4


def score(truth, mask, scores, region=None):
    evidence = {
        Confusion: count_confusion(truth, mask, region),
        Ranking: count_ranking(truth, scores, region),
    }
    return {name: metric.compute(evidence[metric.takes]) for name, metric in METRICS.items()}


def has_both_classes(truth):
    return truth.any() and not truth.all()


@given(images())
def test_they_agree_with_scikit_learn(image):
    truth, mask, scores = image
    assume(has_both_classes(truth))
    se, sp = sk.recall_score(truth, mask), sk.recall_score(~truth, ~mask)
    with warnings.catch_warnings(action="ignore"):
        expected = {
            "acc": sk.accuracy_score(truth, mask),
            "se": se,
            "sp": sp,
            "ppv": sk.precision_score(truth, mask, zero_division=0),
            "npv": sk.precision_score(~truth, ~mask, zero_division=0),
            "f1": sk.f1_score(truth, mask),
            "iou": sk.jaccard_score(truth, mask),
            "g": math.sqrt(se * sp),
            "mcc": sk.matthews_corrcoef(truth, mask),
            "auc": sk.roc_auc_score(truth, scores),
            "ap": sk.average_precision_score(truth, scores),
        }
    assert score(*image) == pytest.approx(expected, abs=1e-12)


@given(images())
def test_ranges(image):
    for name, value in score(*image).items():
        assert value is None or (-1 if name == "mcc" else 0) <= value <= 1


@given(images())
def test_identities(image):
    truth, mask, _ = image
    assume(has_both_classes(truth) and has_both_classes(mask))
    s, prevalence = score(truth, mask, mask * 1.0), truth.mean()
    assert s["f1"] == pytest.approx(2 * s["iou"] / (1 + s["iou"]))
    assert s["f1"] * (s["se"] + s["ppv"]) == pytest.approx(2 * s["se"] * s["ppv"])
    assert s["acc"] == pytest.approx(prevalence * s["se"] + (1 - prevalence) * s["sp"])
    assert s["g"] ** 2 == pytest.approx(s["se"] * s["sp"])
    assert s["mcc"] ** 2 == pytest.approx((s["se"] + s["sp"] - 1) * (s["ppv"] + s["npv"] - 1))
    assert s["auc"] == pytest.approx((s["se"] + s["sp"]) / 2)


@given(images())
def test_swapping_the_classes(image):
    truth, mask, scores = image
    s, swapped = score(*image), score(~truth, ~mask, -scores)
    partners = {"se": "sp", "sp": "se", "ppv": "npv", "npv": "ppv"}
    for name in ("acc", "g", "mcc", "auc", *partners):
        assert swapped[partners.get(name, name)] == pytest.approx(s[name])


@given(images())
def test_inverting_the_prediction(image):
    truth, mask, scores = image
    assume(has_both_classes(truth))
    s, inverted = score(*image), score(truth, ~mask, -scores)
    assert inverted["mcc"] == pytest.approx(-s["mcc"])
    assert inverted["auc"] == pytest.approx(1 - s["auc"])


@given(images(), st.integers(0, 2**32))
def test_pixel_order_does_not_count(image, seed):
    order = np.random.default_rng(seed).permutation(len(image[0]))
    assert score(*(plane[order] for plane in image)) == score(*image)


@given(images(), images())
def test_pixels_outside_the_region_do_not_count(inside, outside):
    planes = [np.concatenate(pair) for pair in zip(outside, inside, strict=True)]
    region = np.arange(len(planes[0])) >= len(outside[0])
    assert score(*planes, region) == score(*inside)


@pytest.mark.parametrize(
    "transform",
    [np.exp, np.cbrt, lambda s: 1e6 + s, lambda s: (4 * s + 8).astype(np.uint8)],
)
@given(images())
def test_rising_transforms_change_no_ranking_metric(transform, image):
    truth, mask, scores = image
    assert score(truth, mask, transform(scores)) == score(*image)


@given(images())
def test_all_tied_is_chance_and_the_truth_itself_is_perfect(image):
    truth = image[0]
    assume(has_both_classes(truth))
    tied = score(truth, truth, np.zeros(len(truth)))
    assert (tied["auc"], tied["ap"]) == pytest.approx((0.5, truth.mean()))
    assert set(score(truth, truth, truth * 1.0).values()) == {1}


@given(images())
def test_only_the_truth_can_leave_a_metric_undefined(image):
    truth = image[0]
    undefined = {name for name, value in score(*image).items() if value is None}
    empty, full = {"se", "g", "auc", "ap"}, {"sp", "g", "auc"}
    assert undefined == (full if truth.all() else set() if truth.any() else empty)


@given(images())
def test_empty_and_full_predictions(image):
    truth, _, scores = image
    nothing, everything = (score(truth, np.full(len(truth), v), scores) for v in (False, True))
    assert [nothing[name] for name in ("ppv", "f1", "iou", "mcc")] == [0, 0, 0, 0]
    assert [everything[name] for name in ("npv", "mcc")] == [0, 0]


@given(COUNTS, COUNTS, COUNTS, COUNTS)
def test_counts_whose_products_overflow_64_bits(tp, fp, fn, tn):
    variances = (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
    assume(variances)
    mcc = METRICS["mcc"].compute(Confusion(*np.array([tp, fp, fn, tn], dtype=np.int64)))
    covariance = tp * tn - fp * fn
    assert mcc * abs(mcc) == pytest.approx(float(Fraction(covariance * abs(covariance), variances)))


@given(images())
def test_a_trillion_copies_of_each_pixel_rank_the_same(image):
    small = count_ranking(image[0], image[2])
    huge = Ranking(small.levels, small.vessel * 10**12, small.background * 10**12)
    for name in ("auc", "ap"):
        assert METRICS[name].compute(huge) == pytest.approx(METRICS[name].compute(small))
