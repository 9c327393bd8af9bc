"""Training throughput: our loop beside a plain fp32 eager PyTorch loop.

Both train the same network from the same weights on the same batches of synthetic images. Each
timing has a process of its own, and the two take turns so that a busy spell hits both. The plain
loop is handed its batches ready on the device; ours cuts them while it is being timed.

Usage: python benchmarks/training.py [--method NAME] [--device KIND] [--set KEY=VALUE]
"""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np
import torch
from side_by_side import in_new_process, speed_up
from tabulate import tabulate
from torch import nn

import vesselbench_tcddunet
import vesselbench_unet
from vesselbench import Context, Example, Fundus
from vesselbench.models.environment import environment
from vesselbench.models.recipe import resolve_settings
from vesselbench.predictions.process import run_in_process
from vesselbench_neural.devices import accelerators, fastest_dtype
from vesselbench_neural.model import patch_bank, untrained_model
from vesselbench_neural.sampling import PatchBank, training_places
from vesselbench_neural.training import train, vessel_loss
from vesselbench_synthetic.cameras import NARROW
from vesselbench_synthetic.painting import paint_eye

NETWORKS = {
    "tcddunet": (vesselbench_tcddunet.TCDDUNET, vesselbench_tcddunet.ARCHITECTURE),
    "unet": (vesselbench_unet.UNET, vesselbench_unet.ARCHITECTURE),
}
WARM_UP_STEPS = 10


def plain_loop(network: nn.Module, bank: PatchBank, context: Context) -> None:
    """Train as a tutorial would, with PyTorch's defaults."""
    settings = context.settings
    places = training_places(bank, settings, np.random.default_rng(context.seed))
    batches = [[part.contiguous() for part in bank.cut(each)] for each in places]
    optimiser = torch.optim.Adam(
        network.parameters(), settings["learning_rate"], weight_decay=settings["weight_decay"]
    )
    for step, (inputs, labels) in enumerate(batches):
        optimiser.zero_grad()
        torch.autograd.backward(vessel_loss(network(inputs), labels))
        optimiser.step()
        context.progress(step + 1, len(batches))


def time_loop(
    loop: str, method: str, device: str, settings: dict[str, Any], *_: object
) -> list[float]:
    """Return one loop's patches a second after warming up, and its loss on new patches."""
    marks = []

    def progress(done: int, total: int) -> None:
        if done in (WARM_UP_STEPS, total):
            if device != "cpu":
                torch.accelerator.synchronize()
            marks.append(time.perf_counter())

    scratch = TemporaryDirectory()
    context = replace(Context.alone(settings, Path(scratch.name), device=device), progress=progress)
    architecture = NETWORKS[method][1]
    eyes = [paint_eye(NARROW, number) for number in range(4)]
    examples = [Example(Fundus(eye.photo, eye.fov), eye.labels[0]) for eye in eyes]
    model = untrained_model(architecture, NARROW.aperture, context)
    bank = patch_bank(model, examples)
    if loop == "ours":
        train(model.network, bank, model.engine, context, architecture.replayable)
    else:
        torch.manual_seed(context.seed)
        model = replace(model, network=architecture.build(settings).to(device))
        plain_loop(model.network, bank, context)

    inputs, labels = bank.cut(bank.draw(256, False, np.random.default_rng(1)))
    with torch.no_grad():
        loss = vessel_loss(model.network(inputs.contiguous()), labels).item()
    patches = (settings["steps"] - WARM_UP_STEPS) * settings["batch"]
    return [patches / (marks[1] - marks[0]), loss]


def in_fit_process(*arguments: Any) -> Any:
    """Call `time_loop` in a process such as every fit gets."""
    import training  # this file, under a name that the other process can import

    return run_in_process(partial(training.time_loop, *arguments))


@click.command(help=__doc__)
@click.option("--method", type=click.Choice(list(NETWORKS)), default="tcddunet")
@click.option("--device", default=lambda: next(iter(accelerators()), "cpu"))
@click.option("--set", "changes", multiple=True)
@click.option("--rounds", default=5)
def main(method: str, device: str, changes: tuple[str, ...], rounds: int) -> None:
    """Print both loops' speeds."""
    chosen = {"steps": "60" if device == "cpu" else "300", "schedule": "constant"}
    chosen |= dict(change.split("=", 1) for change in changes)
    settings = resolve_settings([NETWORKS[method][0]], "quick", chosen)[method]
    plain = partial(in_new_process, "training", "time_loop")
    launchers: dict[str, Callable[..., Any]] = {"plain": plain, "ours": in_fit_process}
    timings = [
        {loop: launch(loop, method, device, settings) for loop, launch in launchers.items()}
        for _ in range(rounds)
    ]
    machine = environment(accelerators().get(device, ""))
    click.echo(
        f"{method}, batch {settings['batch']}, {machine['accelerator'] or machine['processor']}, "
        f"{machine['cores']} cores, torch {torch.__version__}, {fastest_dtype(device)}"
    )
    rows = [[loop, *np.median([each[loop] for each in timings], axis=0)] for loop in launchers]
    click.echo(
        tabulate(rows, ["loop", "patches a second", "final loss"], floatfmt=("", ".0f", ".4f"))
    )
    click.echo(speed_up([each["ours"][0] / each["plain"][0] for each in timings]))


if __name__ == "__main__":
    main()
