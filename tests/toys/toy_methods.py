"""Methods that take no time, for testing the harness. Each fit leaves a line in $TOY_LOG."""

import json
import os
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from vesselbench import Masks, Method, Metric, Prediction, Setting, hookimpl


def darkness(fundus):
    green = fundus.rgb[..., 1].astype(np.float32)
    return 1 - green / (cv2.GaussianBlur(green, (0, 0), 6) + 1)


@dataclass
class Dark:
    offset: float

    def predict(self, fundus):
        return (2 * darkness(fundus) + self.offset).clip(0, 1)

    def save(self, folder):
        (folder / "offset").write_text(repr(self.offset))


@dataclass
class Answering:
    predict: object


def note(**facts):
    with open(os.environ["TOY_LOG"], "a") as log:
        print(json.dumps(facts), file=log)


def fit_dark(examples, context):
    """Depends on the labels, the seed and a setting, so that a mix-up of any would show."""
    note(images=len(examples), pid=os.getpid())
    print("a plugin that prints")
    share = np.mean([example.label.mean() for example in examples])
    return Dark(float(share + context.settings.get("lift", 0) + 0.01 * context.seed))


def load_dark(folder, context):
    return Dark(float((folder / "offset").read_text()))


def fit_restless(examples, context):
    note(images=len(examples))
    return Dark(np.random.default_rng().uniform(0.1, 0.4))


def fit_spy(examples, context):
    def watch(event, arguments):
        if event == "open" and str(arguments[0]).endswith(".png"):
            note(opened=Path(arguments[0]).name)

    sys.addaudithook(watch)
    return Dark(0.2)


def fit_cached(examples, context):
    def compute(fundus):
        note(computed=True)
        return darkness(fundus)

    for example in examples:
        assert np.array_equal(
            context.cache("darkness", example.fundus, compute), darkness(example.fundus)
        )
    return Dark(0.2)


def fit_slow(examples, context):
    with subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"]):
        note(pid=os.getpid())


def fit_stepwise(examples, context):
    """Keeps a checkpoint, and at step $TOY_PAUSE waits once for someone to interrupt it."""
    for step in range(len(list(context.checkpoints.iterdir())), 4):
        note(step=step, job=os.environ.get("SLURM_JOB_ID"))
        if str(step) == os.environ.get("TOY_PAUSE") and not (mark := paused_mark()).exists():
            mark.touch()
            time.sleep(600)
        (context.checkpoints / str(step)).touch()
        context.progress(step + 1, 4)
    return Dark(float(np.mean([example.label.mean() for example in examples])))


def paused_mark():
    return Path(os.environ["TOY_LOG"]).with_name("paused")


def fit_sociable(examples, context):
    """Ends only once two fits have begun."""
    variables = {name: os.environ.get(name) for name in ("OMP_NUM_THREADS", "CUDA_VISIBLE_DEVICES")}
    note(cores=sorted(os.sched_getaffinity(0)), device=context.device, **variables)
    for _ in range(600):
        if len(Path(os.environ["TOY_LOG"]).read_text().splitlines()) >= 2:
            return Dark(0.2)
        time.sleep(0.05)
    raise TimeoutError("no other fit began")


def fit_picky(examples, context):
    if any(example.fundus.rgb.shape[0] > 300 for example in examples):
        raise ValueError("too tall")
    return Dark(0.2)


def answering(predict):
    return lambda examples, context: Answering(predict)


@hookimpl
def vesselbench_methods():
    lift = Setting("lift", 0.1, minimum=0, maximum=0.5)
    fits = {
        "unsaved": fit_dark,
        "restless": fit_restless,
        "spy": fit_spy,
        "cached": fit_cached,
        "slow": fit_slow,
        "picky": fit_picky,
        "dies": lambda examples, context: os._exit(7),
        "crashes": lambda examples, context: os.kill(os.getpid(), signal.SIGSEGV),
        "flat": answering(lambda fundus: np.zeros(3)),
        "noisy": answering(lambda fundus: np.random.random(fundus.fov.shape)),  # noqa: NPY002
        "nan": answering(lambda fundus: np.full(fundus.fov.shape, np.nan)),
        "unbounded": answering(lambda fundus: Prediction(1000 + 50 * darkness(fundus))),
        "masker": answering(lambda fundus: Prediction(mask=darkness(fundus) > 0.07)),
        "everything": answering(lambda fundus: np.zeros(fundus.fov.shape)),
    }
    dark = Method("dark", "Dark is vessel", fit_dark, load_dark, settings=[lift])
    stepwise = Method("stepwise", "A toy", fit_stepwise, load_dark)
    sociable = Method("sociable", "A toy", fit_sociable, accelerators=lambda: {"cuda": "A card"})
    return [dark, stepwise, sociable, *(Method(name, "A toy", fit) for name, fit in fits.items())]


@hookimpl
def vesselbench_metrics():
    return [Metric("area", "Predicted pixels", Masks, lambda masks: masks.predicted.sum())]
