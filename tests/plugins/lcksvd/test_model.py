import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

import vesselbench_lcksvd
from vesselbench import Context, Example, Fundus, VesselbenchError
from vesselbench.cases.reading import Examples
from vesselbench_frangi import Frangi
from vesselbench_lcksvd.features import feature_maps, gamma_corrected
from vesselbench_lcksvd.settings import FEATURES
from vesselbench_lcksvd.tvl1 import cartoon

METHODS = {method.name: method for method in vesselbench_lcksvd.vesselbench_methods()}


def context(name="lcksvd", seed=0, **changes):
    settings = {setting.name: setting.under("smoke") for setting in METHODS[name].settings}
    uncached = lambda name, fundus, compute: compute(fundus)  # noqa: E731
    return Context(seed, "cpu", settings | changes, lambda done, total: None, Path(), uncached)


def fit(examples, name="lcksvd", **changes):
    return METHODS[name].fit(examples, context(name, **changes))


def f1(mask, label):
    return 2 * (mask & label).sum() / (mask.sum() + label.sum())


@pytest.fixture(scope="module")
def examples(synthetic):
    return list(Examples(list(synthetic["synthetic-wide"].cases.values())[:4]))


@pytest.mark.parametrize(
    ("name", "changes"), [*((name, {}) for name in METHODS), ("lcksvd", {"refit": False})]
)
def test_it_learns_and_its_saved_form_predicts_the_same(examples, tmp_path, name, changes):
    model, test = fit(examples[:3], name, **changes), examples[3]
    found = model.predict(test.fundus)
    assert f1(found.mask, test.label) > 0.65
    model.save(tmp_path)
    again = METHODS[name].load(tmp_path, context(name, seed=9, **changes)).predict(test.fundus)
    assert np.array_equal(again.scores, found.scores)
    assert np.array_equal(again.mask, found.mask)


def test_a_seed_fixes_the_dictionary(examples):
    first, again, other = (fit(examples[:1], seed=s).coder.pursuit.dictionary for s in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_the_settings_choose_features_and_images(examples):
    read = []

    class Watched(list):
        def __getitem__(self, index):
            read.append(index)
            return super().__getitem__(index)

    model = fit(Watched(examples), features="lines,clahe", images=2)
    assert (model.coder.pursuit.dictionary.shape[1], sorted(read)) == (200, [1, 3])


def test_every_feature_is_brighter_on_vessels(examples):
    example = examples[0]
    maps = feature_maps(example.fundus)
    assert maps.shape == (*example.label.shape, len(FEATURES))
    ground = example.fundus.fov & ~example.label
    assert (maps[example.label].mean(axis=0) > maps[ground].mean(axis=0) + 40).all()


@pytest.mark.parametrize("spare", [-2, 0, 2])
def test_the_rim_of_the_field_of_view_is_no_vessel(examples, spare):
    """Also where the mask is a little wider than the lit retina."""
    test = examples[3]
    disc = np.ones((2 * abs(spare) + 1,) * 2, np.uint8)
    fov = (cv2.dilate if spare > 0 else cv2.erode)(test.fundus.fov.view(np.uint8), disc).view(bool)
    rim = fov & (cv2.distanceTransform(fov.view(np.uint8), cv2.DIST_L2, 3) <= 6)
    rim &= cv2.dilate(test.label.view(np.uint8), np.ones((9, 9))) == 0
    fundus = Fundus(test.fundus.rgb, fov)
    assert fit(examples[:3]).predict(fundus).mask[rim].mean() < 0.02
    vesselness = Frangi().predict(fundus)
    assert (vesselness[rim] > np.median(vesselness[test.label])).mean() < 0.02


def test_a_blank_photo_has_no_vessels(examples):
    blank = Fundus(np.full((83, 97, 3), 120, np.uint8), np.ones((83, 97), bool))
    found = fit(examples[:1]).predict(blank)
    assert np.isfinite(found.scores).all()
    assert not found.mask.any()


def test_a_large_photo_is_shrunk_and_answered_at_its_own_size(examples):
    large = [
        Example(each.fundus.zoomed(4), each.label.repeat(4, axis=0).repeat(4, axis=1))
        for each in examples[:2]
    ]
    assert f1(fit(large[:1]).predict(large[1].fundus).mask, large[1].label) > 0.65


def test_labels_without_vessels_are_an_error(examples):
    with pytest.raises(VesselbenchError, match="no vessel"):
        fit([replace(examples[0], label=examples[0].label & False)])


def test_gamma_keeps_each_pixels_colour():
    rgb = np.random.default_rng(0).integers(20, 200, (9, 9, 3), dtype=np.uint8)
    gain = gamma_corrected(rgb) / rgb
    assert (gain > 1).all()
    assert np.ptp(gain, axis=2).max() < 1e-3


def test_the_cartoon_loses_a_line_and_keeps_an_edge():
    edge = np.zeros((60, 60), np.float32)
    edge[:, 30:] = 0.5
    lined = edge.copy()
    lined[:, 12:15] = -0.1
    assert np.abs(cartoon(lined, 0.2, 300, 0.03) - edge).max() < 0.02


def test_leave_one_out_computes_each_images_features_once(bench):
    run = bench.run(["lcksvd", "ksvd"], "loo", budget="smoke", split="val")
    assert len(list((bench.out / "cache").rglob("*.np*"))) == run.results[0].images


def test_torch_is_not_imported():
    code = "import sys, vesselbench_lcksvd.model; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
