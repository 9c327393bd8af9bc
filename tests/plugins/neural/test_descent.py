import random
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from contexts import smoke_context
from vesselbench import Context
from vesselbench.cases.reading import Examples
from vesselbench_leanunet import LEAN_UNET
from vesselbench_neural import Architecture, descent, devices, neural_method
from vesselbench_neural.descent import Course, descend
from vesselbench_neural.devices import Engine
from vesselbench_tcddunet import TCDDUNET
from vesselbench_wnet import WNET

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")


class Restless(nn.Conv2d):
    def forward(self, x):
        return super().forward(x * random.random() * np.random.rand() * torch.rand(()))  # noqa: NPY002


RESTLESS = neural_method("restless", "", Architecture(lambda _: Restless(3, 1, 1), patch=8))
SHORT_FITS = [
    (TCDDUNET, {"steps": 8, "batch": 2, "patches": 6}),
    (LEAN_UNET, {"steps": 8}),
    (WNET, {"cycles": 4, "cycle_steps": 2, "size": 32}),
    (RESTLESS, {"steps": 8}),
]
short_fits = pytest.mark.parametrize(
    ("method", "changes"), SHORT_FITS, ids=[method.name for method, _ in SHORT_FITS]
)


@pytest.fixture(scope="module")
def examples(synthetic):
    return list(Examples(list(synthetic["synthetic-wide"].cases.values())[:5]))


@pytest.fixture
def always_saving(monkeypatch):
    monkeypatch.setattr(descent, "SECONDS_A_CHECKPOINT", 0)


def weights(method, examples, context, steps=None, stop=None):
    def progress(done, total):
        if steps is not None:
            steps.append(done)
        if done == stop:
            raise KeyboardInterrupt

    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    network = method.fit(examples, replace(context, progress=progress)).network
    return torch.cat([each.flatten().float() for each in network.state_dict().values()])


@short_fits
def test_an_interrupted_fit_goes_on_to_the_very_same_weights(
    examples, always_saving, method, changes
):
    context, steps = smoke_context(method, **changes), []
    with pytest.raises(KeyboardInterrupt):
        weights(method, examples, context, stop=5)
    resumed = weights(method, examples, context, steps)
    assert steps == [6, 7, 8]
    assert torch.equal(resumed, weights(method, examples, smoke_context(method, **changes)))


def test_several_networks_of_one_fit_keep_their_checkpoints_apart(examples, always_saving):
    context, steps = smoke_context(RESTLESS, steps=2), []
    for images, seed in [(examples[:2], 0), (examples[2:4], 0), (examples[:2], 1)]:
        weights(RESTLESS, images, replace(context, seed=seed), steps)
    assert steps == [1, 2] * 3


def test_a_damaged_checkpoint_is_named_and_the_fit_starts_again(examples, always_saving, caplog):
    context = smoke_context(RESTLESS, steps=3)
    first = weights(RESTLESS, examples, context)
    (path,) = context.checkpoints.iterdir()
    path.write_bytes(path.read_bytes()[:-9])
    assert torch.equal(weights(RESTLESS, examples, context), first)
    assert path.name in caplog.text


def test_the_best_epoch_is_kept(tmp_path):
    network = nn.Linear(1, 1, bias=False)
    nn.init.constant_(network.weight, 5)
    course = Course(
        torch.zeros(1),
        steps=4,
        batches=torch.ones(9, 1),
        loss=lambda batch: network(batch).sum(),
        share=lambda step: 1,
        epoch=1,
        validation=lambda: network.weight.abs().item(),
        replayable=False,
    )
    optimisers, engine = [torch.optim.SGD(network.parameters(), 3)], Engine("cpu", torch.float32)
    descend(network, optimisers, course, engine, Context.alone({}, tmp_path))
    assert network.weight.item() == -1


@needs_cuda
@pytest.mark.parametrize(("method", "changes"), SHORT_FITS[:3], ids=["tcddunet", "lean", "wnet"])
def test_replayed_and_resumed_steps_are_the_eager_ones(
    examples, always_saving, monkeypatch, method, changes
):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)

    def context(**more):
        return smoke_context(method, device="cuda", precision="fp32", **changes | more)

    replayed, interrupted = weights(method, examples, context()), context()
    with pytest.raises(KeyboardInterrupt):
        weights(method, examples, interrupted, stop=2)
    resumed = weights(method, examples, interrupted)
    monkeypatch.setattr(descent, "Replay", lambda step: step)
    eager = weights(method, examples, context())
    slower = weights(method, examples, context(learning_rate=1e-3))
    for other in (replayed, resumed):
        assert (other - eager).abs().mean() < 0.2 * (slower - eager).abs().mean()


@needs_cuda
@pytest.mark.parametrize("method", [TCDDUNET, LEAN_UNET], ids=lambda method: method.name)
def test_a_card_without_bf16_learns_too(examples, monkeypatch, method):
    monkeypatch.setattr(devices, "fastest_dtype", lambda device: torch.float16)
    test = examples[4]
    scores = method.fit(examples[:4], smoke_context(method, device="cuda")).predict(test.fundus)
    assert scores[test.label].mean() > 2 * scores[test.fundus.fov & ~test.label].mean()
