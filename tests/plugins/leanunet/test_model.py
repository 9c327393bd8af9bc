from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from scipy.ndimage import binary_erosion
from sklearn.metrics import roc_auc_score

from contexts import smoke_context
from vesselbench import Example, Fundus
from vesselbench.cases.reading import Examples
from vesselbench_leanunet import LEAN_UNET
from vesselbench_leanunet.calibre import calibre
from vesselbench_neural.devices import accelerators

context = partial(smoke_context, LEAN_UNET)


@pytest.fixture(scope="module")
def examples(synthetic):
    return list(Examples(list(synthetic["synthetic-wide"].cases.values())[:4]))


@pytest.fixture(scope="module")
def model(examples):
    return LEAN_UNET.fit(examples[:3], context())


@pytest.mark.parametrize("device", ["cpu", *accelerators()])
def test_it_learns_and_its_saved_form_predicts_the_same_on_a_cpu(examples, tmp_path, device):
    model, test = LEAN_UNET.fit(examples[:3], context(device=device)), examples[3]
    scores = model.predict(test.fundus)
    assert roc_auc_score(test.label[test.fundus.fov], scores[test.fundus.fov]) > 0.95
    assert not scores[~test.fundus.fov].any()
    model.save(tmp_path)
    again = LEAN_UNET.load(tmp_path, context()).predict(test.fundus)
    assert np.abs(again - scores).mean() <= (0 if device == "cpu" else 0.005)


def test_a_seed_fixes_the_model(examples):
    first, same, other = (
        LEAN_UNET.fit(examples[:1], context(seed, steps=3)).network.head.weight
        for seed in (0, 0, 1)
    )
    assert (torch.equal(first, same), torch.equal(first, other)) == (True, False)


def test_a_narrower_camera_is_shrunk_to_the_training_calibre(model, examples):
    whole = examples[3].fundus
    middle = np.s_[62:188, 78:204]
    close_up = Fundus(whole.rgb[middle], whole.fov[middle]).zoomed(4)
    assert model.diameter_for(close_up) < 0.8 * model.diameter_for(whole.zoomed(2))


def test_a_dark_margin_changes_nothing(model, examples):
    def predicted(*margins):
        fundus = examples[3].fundus
        framed = Fundus(np.pad(fundus.rgb, [*margins, (0, 0)]), np.pad(fundus.fov, margins))
        return model.predict(framed)[framed.fov]

    assert np.array_equal(predicted((90, 7), (8, 500)), predicted((9, 9), (9, 9)))


def test_each_camera_is_trained_at_its_own_scale(examples):
    large = Example(examples[0].fundus.zoomed(4), examples[0].label.repeat(4, 0).repeat(4, 1))
    known = LEAN_UNET.fit([examples[0], large], context(steps=1, calibre=20.0)).experience
    small = examples[0].fundus.fov_diameter
    enough = round(5.6 / calibre(examples[0].label, examples[0].fundus.fov))
    assert small < known.diameters["250x283"] == enough
    assert known.diameters["1000x1132"] == 4 * small


def test_another_camera_of_the_same_size_is_told_by_its_blue(model, examples):
    fundus, random = examples[3].fundus, np.random.default_rng(0)

    def with_noisy_blue():
        rgb = fundus.rgb.copy()
        rgb[..., 2] = random.integers(0, 30, fundus.fov.shape)
        return model.predict(Fundus(rgb, fundus.fov))

    assert np.array_equal(with_noisy_blue(), with_noisy_blue())
    assert not np.array_equal(with_noisy_blue(), model.predict(fundus))


def test_a_strange_photos_rim_is_never_vessel(model, examples):
    fundus = examples[3].fundus
    rim = fundus.fov & ~binary_erosion(fundus.fov, border_value=1)
    assert not model.probabilities(fundus, [0], True)[rim].any()


def test_eight_views_turn_with_the_photo(model, examples):
    part = np.s_[60:140, 90:218]
    rgb, fov = examples[3].fundus.rgb[part], examples[3].fundus.fov[part]
    turned = Fundus(np.rot90(rgb).copy(), np.rot90(fov).copy())
    expected = np.rot90(model.probabilities(Fundus(rgb, fov), range(8), False))
    assert model.probabilities(turned, range(8), False) == pytest.approx(expected, abs=0.03)
    assert model.probabilities(turned, [0], False) != pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("shape", [(1, 1), (3, 700), (65, 67)])
def test_a_blank_photo_of_any_shape_gets_a_finite_map(model, shape):
    blank = Fundus(np.full((*shape, 3), 90, np.uint8), np.ones(shape, bool))
    scores = replace(model, views=2).predict(blank)
    assert (scores.shape, np.isfinite(scores).all()) == (shape, True)
