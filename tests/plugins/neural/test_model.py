from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from contexts import smoke_context as context
from vesselbench import Fundus, VesselbenchError, resize
from vesselbench.cases.reading import Examples
from vesselbench_neural import Architecture, neural_method
from vesselbench_neural.devices import Engine, accelerators, fastest_dtype
from vesselbench_neural.training import one_cycle
from vesselbench_tcddunet import TCDDUNET
from vesselbench_unet import UNET


def tiny_network(settings):
    return nn.Sequential(
        nn.Conv2d(3, 8, 7, padding=3), nn.BatchNorm2d(8), nn.ReLU(), nn.Conv2d(8, 1, 1)
    )


TINY = neural_method("tiny", "", Architecture(tiny_network, patch=24))


def f1(model, fundus, label):
    scores = model.predict(fundus)[fundus.fov]
    masks = (scores >= threshold for threshold in np.linspace(0.1, 0.9, 17))
    return max(2 * (m & label[fundus.fov]).sum() / (m.sum() + label.sum()) for m in masks)


@pytest.fixture(scope="module")
def examples(synthetic):
    return list(Examples(list(synthetic["synthetic-wide"].cases.values())[:4]))


@pytest.mark.parametrize("device", ["cpu", *accelerators()])
@pytest.mark.parametrize("method", [UNET, TCDDUNET], ids=lambda method: method.name)
def test_it_learns_and_its_saved_form_predicts_the_same_on_a_cpu(
    examples, tmp_path, method, device
):
    model = method.fit(examples[:3], context(method, device=device))
    assert f1(model, examples[3].fundus, examples[3].label) > 0.8
    model.save(tmp_path)
    loaded = method.load(tmp_path, context(method, seed=9))
    difference = loaded.predict(examples[3].fundus) - model.predict(examples[3].fundus)
    assert np.abs(difference).max() <= (0 if device == "cpu" else 0.05)


@pytest.mark.parametrize("precision", ["mixed", "fp32"])
def test_a_seed_fixes_the_model(examples, precision):
    models = [
        TCDDUNET.fit(examples[:1], context(TCDDUNET, s, steps=4, precision=precision))
        for s in (1, 1, 2)
    ]
    first, again, other = (model.predict(examples[3].fundus) for model in models)
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("shape", [(500, 566), (751, 849)])
def test_a_larger_photo_is_brought_to_the_trained_diameter(examples, shape):
    model, example = TINY.fit(examples[:3], context(TINY, learning_rate=0.02)), examples[3]
    fov = resize(example.fundus.fov * np.uint8(255), shape) > 127
    scores = model.predict(Fundus(resize(example.fundus.rgb, shape), fov))
    assert (model.diameter, scores.shape) == (example.fundus.fov_diameter, shape)
    difference = resize(scores, example.label.shape) - model.predict(example.fundus)
    assert np.abs(difference[example.fundus.fov]).mean() < 0.02


def test_large_training_images_are_shrunk(examples):
    assert TINY.fit(examples, context(TINY, steps=1, max_diameter=100)).diameter == 100


def test_the_full_recipe_is_the_papers_and_runs(examples):
    full = {setting.name: setting.under("full") for setting in TCDDUNET.settings}
    paper = {"batch": 64, "learning_rate": 3e-3, "weight_decay": 1e-5, "patches": 150_000}
    assert (paper | {"stride": 5, "schedule": "constant", "flips": False}).items() <= full.items()
    assert round(full["steps"] * 64 / 150_000, 1) == 30
    short = replace(context(TINY), settings=full | {"steps": 90, "patches": 640, "stride": 12})
    assert f1(TINY.fit(examples[:3], short), examples[3].fundus, examples[3].label) > 0.6


@pytest.mark.parametrize("steps", [1, 2, 10, 1000])
def test_one_cycle_peaks_once_and_is_never_zero(steps):
    shares = [one_cycle(step, steps) for step in range(steps)]
    peak = shares.index(1)
    assert shares[:peak] == sorted(shares[:peak])
    assert shares[peak:] == sorted(shares[peak:], reverse=True)
    assert min(shares) > 0


def test_divergence_is_reported(examples):
    with pytest.raises(VesselbenchError, match="diverged"):
        TINY.fit(examples[:1], context(TINY, learning_rate=1e30, steps=9))


def test_bf16_is_used_only_where_the_processor_has_it(monkeypatch):
    for capabilities, dtype in [
        ({"avx2": True}, torch.float32),
        ({"avx512_bf16": True}, torch.bfloat16),
    ]:
        monkeypatch.setattr(torch.cpu, "get_capabilities", capabilities.copy)
        assert fastest_dtype("cpu") == dtype


def test_cuda_comes_before_mps(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "A card")
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert list(accelerators()) == ["cuda", "mps"]


@pytest.mark.parametrize("method", [UNET, TCDDUNET], ids=lambda method: method.name)
def test_no_tensor_of_a_network_stays_behind_on_the_cpu(examples, method):
    """The meta device, like a GPU, refuses to mix with tensors on the CPU."""
    architecture = method.fit.__self__
    network = architecture.build(context(method).settings)
    Engine("meta", torch.float32).place(network)
    channels = architecture.prepare(examples[0].fundus).shape[-1]
    network(
        torch.empty(2, channels, architecture.patch, architecture.patch, device="meta")
    ).sum().backward()
    assert {p.grad.device.type for p in network.parameters()} == {"meta"}


def test_labels_under_ignored_pixels_change_nothing(examples):
    example = examples[0]
    ignored = np.zeros_like(example.label)
    ignored[:, :140] = True
    variants = [
        replace(example, ignored=ignored),
        replace(example, ignored=ignored, label=example.label ^ ignored),
        example,
    ]
    kept, flipped, whole = (
        TINY.fit([each], context(TINY, steps=5)).predict(example.fundus) for each in variants
    )
    assert np.array_equal(kept, flipped)
    assert not np.array_equal(kept, whole)
