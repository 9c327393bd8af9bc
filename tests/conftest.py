import importlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import settings
from PIL import Image
from sklearn.metrics import f1_score, roc_auc_score

import vesselbench
from vesselbench.cases.database import open_databases
from vesselbench.cases.images import read_mask
from vesselbench.registry import load_registry

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

TOYS = Path(__file__).parent / "toys"
SHARED = Path(__file__).parents[2] / "shared"
DATA = Path(os.environ.get("VESSELBENCH_DATA") or SHARED / "data").absolute()


def pytest_collection_modifyitems(items):
    """The slowest goes first, so that no worker is left with it at the end."""
    items.sort(key=lambda item: item.path.name != "test_packaging.py")


@pytest.fixture(scope="session", autouse=True)
def _own_folders(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("VESSELBENCH_DATA", str(tmp_path_factory.mktemp("no-data")))
        patch.setattr(tempfile, "tempdir", str(tmp_path_factory.mktemp("scratch")))
        patch.setenv("COLUMNS", "200")
        yield


@pytest.fixture(scope="session")
def real():
    """Opens a real database by name, or skips."""

    def database(name):
        try:
            return open_databases(load_registry().datasets, [name], DATA)[0]
        except vesselbench.VesselbenchError:
            pytest.skip(f"{name} is not in {DATA}; set VESSELBENCH_DATA")

    return database


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "reference").is_dir():
        pytest.skip(f"the reference values are not in {SHARED}")
    return SHARED


@pytest.fixture(scope="session")
def synthetic(_own_folders):
    names = ["synthetic-wide", "synthetic-narrow"]
    return {d.name: d for d in open_databases(load_registry().datasets, names, Path())}


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs a distribution of one-file modules, each a plugin unless `points` says otherwise."""
    site, modules = tmp_path / "site", set()
    site.mkdir()
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site))

    def distribution(name, sources, points=None):
        info = site / f"{name.replace('-', '_')}-1.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        lines = [f"{k} = {v}" for k, v in (points or {m: m for m in sources}).items()]
        (info / "entry_points.txt").write_text("\n".join(["[vesselbench]", *lines]))
        for module, source in sources.items():
            (site / f"{module}.py").write_text(source)
        modules.update(sources)
        importlib.invalidate_caches()
        return site

    yield distribution
    for module in modules:
        sys.modules.pop(module, None)


class Bench:
    """The toy plugins, a toy database and a store."""

    def __init__(self, folder, site):
        self.site, self.data, self.out = site, folder / "my däta", folder / "rüns 1"
        self.toy, self.log = self.data / "toy", folder / "log"
        self.options = ["--data", str(self.data), "--out", str(self.out)]

    def run(self, method="dark", protocol="official", **options):
        defaults = {"dataset": "toy", "data": self.data, "out": self.out}
        return vesselbench.run(method, protocol, **defaults | options)

    def start(self, *options, **more):
        """Starts `vesselbench run --json` on the toy database."""
        command = [sys.executable, "-m", "vesselbench", "run", "--dataset", "toy", "--json"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        hears_ctrl_c = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
        return subprocess.Popen([*command, *self.options, *options], **pipes | hears_ctrl_c | more)

    def notes(self):
        lines = self.log.read_text().splitlines() if self.log.exists() else []
        return [json.loads(line) for line in lines]


@pytest.fixture
def bench(tmp_path, install, synthetic, monkeypatch):
    site = install("toys", {path.stem: path.read_text() for path in TOYS.glob("*.py")})
    bench = Bench(tmp_path, site)
    monkeypatch.setenv("TOY_LOG", str(bench.log))
    bench.toy.mkdir(parents=True)
    for case in list(synthetic["synthetic-wide"].cases.values())[:6]:
        for path in case.files:
            shutil.copy(path, bench.toy)
    return bench


class Submission:
    """Noisy 8-bit maps of the toy database's test images, and a folder to save them in."""

    def __init__(self, bench):
        self.bench, self.folder = bench, bench.data.parent / "my mäps"
        self.folder.mkdir()
        self.levels = {id: self.map_of(id) for id in ("04", "05", "06")}

    def plane(self, id, role):
        return read_mask(self.bench.toy / f"{id}_{role}.png")

    def map_of(self, id):
        label = cv2.GaussianBlur(self.plane(id, "label1") * np.float32(190), (0, 0), 1)
        noise = np.random.default_rng(int(id)).normal(25, 25, label.shape)
        return (label + noise).clip(0, 255).round().astype(np.uint8)

    def save(self, name="{}.png", change=lambda levels: levels, write=None, ids=None):
        for id in ids or self.levels:
            path, content = self.folder / name.format(id), change(self.map_of(id))
            path.parent.mkdir(exist_ok=True)
            if write:
                write(path, content)
            elif path.suffix == ".npy":
                np.save(path, content)
            else:
                (content if isinstance(content, Image.Image) else Image.fromarray(content)).save(
                    path
                )

    def score(self, predictions=None, **options):
        defaults = {"data": self.bench.data, "out": self.bench.out}
        predictions = self.folder if predictions is None else predictions
        return vesselbench.score(predictions, "toy", **defaults | options).results[0]

    def refusal(self, predictions=None, **options):
        with pytest.raises(vesselbench.VesselbenchError) as caught:
            self.score(predictions, **options)
        return str(caught.value)

    def expected(self, change=lambda levels: levels, cut=128, ranked=True):
        """scikit-learn's mean scores inside the field of view."""
        rows = []
        for id, levels in self.levels.items():
            fov = self.plane(id, "fov")
            label, scores = self.plane(id, "label1")[fov], change(levels)[fov]
            rows.append([f1_score(label, scores >= cut), roc_auc_score(label, scores)])
        f1, auc = np.mean(rows, axis=0)
        return pytest.approx({"f1": f1, "auc": auc} if ranked else {"f1": f1}, abs=1e-9)

    def found(self, predictions=None, **options):
        return self.score(predictions, metric=["f1", "auc"], **options).metrics


@pytest.fixture
def maps(bench):
    return Submission(bench)
