from functools import partial

import numpy as np
import pytest
import torch
from sklearn.metrics import roc_auc_score

from contexts import smoke_context
from vesselbench.cases.reading import Examples
from vesselbench_wnet import WNET, training
from vesselbench_wnet.model import WNetModel
from vesselbench_wnet.network import WNet

context = partial(smoke_context, WNET)


@pytest.fixture(scope="module")
def examples(synthetic):
    return list(Examples(list(synthetic["synthetic-wide"].cases.values())[:6]))


def test_it_has_the_papers_number_of_weights():
    network = WNet()
    counts = [sum(p.numel() for p in part.parameters()) for part in (network.first, network)]
    assert counts == [34_201, 68_482]


def test_it_learns_and_its_saved_form_predicts_the_same(examples, tmp_path):
    model, test = WNET.fit(examples[:5], context(size=158, cycle_steps=70)), examples[5]
    scores = model.predict(test.fundus)
    assert roc_auc_score(test.label[test.fundus.fov], scores[test.fundus.fov]) > 0.9
    model.save(tmp_path)
    assert np.array_equal(WNET.load(tmp_path, context()).predict(test.fundus), scores)


def test_labels_move_with_their_photos(examples):
    square = training._square(examples[0], 128) / 255
    square[:3] = square[3]
    torch.manual_seed(0)
    photos, labels = training._augmented(square.expand(24, -1, -1, -1))
    for photo, label in zip(photos, labels, strict=True):
        assert np.corrcoef(photo[0].flatten(), label.flatten())[0, 1] > 0.97
    assert len({label.numpy().tobytes() for label in labels}) == 24


def test_the_validation_auc_is_scikit_learns(examples, monkeypatch):
    square = training._square(examples[0], 128)
    monkeypatch.setattr(WNetModel, "probabilities", lambda _, photos: 1 - photos[:, 1:2] / 255)
    expected = roc_auc_score(square[3].flatten() >= 128, 255 - square[1].flatten())
    assert training._auc(WNetModel.untrained(128, context()), square[None]) == pytest.approx(
        expected
    )


def test_the_best_cycle_is_kept(examples, monkeypatch):
    aucs, states = iter([0.7, 0.9, 0.8]), []

    def auc(model, images):
        states.append(model.network.second.head.weight.clone())
        return next(aucs)

    monkeypatch.setattr(training, "_auc", auc)
    model = WNET.fit(examples[:1], context(size=32, cycles=3, cycle_steps=2))
    kept = [torch.equal(model.network.second.head.weight, state) for state in states]
    assert kept == [False, True, False]


@pytest.mark.parametrize(("crop", "side", "corners"), [(0, 32, 1), (99, 32, 1), (27, 28, 25)])
def test_it_is_taught_crops_from_all_over_or_whole_images(
    examples, monkeypatch, crop, side, corners
):
    augmented, seen = training._augmented, []
    monkeypatch.setattr(training, "_augmented", lambda x: seen.extend(x) or augmented(x))
    WNET.fit(examples[:1], context(size=32, crop=crop, batch=100, cycle_steps=3))
    square, starts = training._square(examples[0], 32) / 255, range(33 - side)
    expected = {
        square[:, y : y + side, x : x + side].numpy().tobytes() for y in starts for x in starts
    }
    assert {each.numpy().tobytes() for each in seen} == expected
    assert len(expected) == corners


def test_the_full_budget_is_the_papers_recipe():
    full = {each.name: each.under("full") for each in WNET.settings}
    assert [full[name] for name in ("crop", "batch", "cycles", "cycle_steps")] == [0, 4, 20, 200]
