"""The contract of a method, tried at the smoke budget in processes such as a run's."""

import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from vesselbench.authoring.checks import Faults, require
from vesselbench.cases.reading import Examples, read_fundus
from vesselbench.contract.dataset import Case
from vesselbench.contract.method import Context, Fundus, Method, Model
from vesselbench.contract.resizing import resize
from vesselbench.models.attempt import seed_generators
from vesselbench.predictions.maps import to_maps
from vesselbench.predictions.process import Report, run_in_process
from vesselbench.registry import load_registry

_ODD_SIZES = ((97, 131), (403, 65), (601, 1001))
_SEED = 1
_FITS = "fits"
_PICKLE_STARTS = tuple(bytes([0x80, protocol]) for protocol in range(2, 6))


def check_method(name: str, files: Sequence[str], cases: Sequence[Case]) -> Faults:
    """Fit on all cases but the last. A second process loads that model, and fits again."""
    faults = Faults()
    with TemporaryDirectory() as folder, faults.trying(_FITS):
        trial = _Trial(name, files, cases, Path(folder))
        found, digest = run_in_process(trial.first)
        faults |= found
        if digest:
            faults |= run_in_process(_Trial(name, files, cases, Path(folder), digest).second)
    return faults


@dataclass(frozen=True)
class _Trial:
    name: str
    files: Sequence[str]
    cases: Sequence[Case]
    folder: Path
    digest: str = ""

    def first(self, _: Report) -> tuple[Faults, str]:
        faults, digest, method = Faults(), "", self._method()
        model, fundus = self._fit(method, "first"), read_fundus(self.cases[-1])
        with faults.trying("predicts probabilities, or a Prediction, at the photo's size"):
            digest = _digest(model, fundus)
        if not digest:
            return faults, digest
        with faults.trying("leaves the photo as it is"):
            require(np.array_equal(fundus.rgb, self._test().rgb), "predict wrote into fundus.rgb.")
        for height, width in _ODD_SIZES:
            with faults.trying(f"takes a photo of {width}×{height}"):
                fov = resize(fundus.fov.view(np.uint8), (height, width)) > 0
                _digest(model, Fundus(resize(self._test().rgb, (height, width)), fov))
        with faults.trying("takes a blank photo with no border"):
            _digest(model, Fundus(np.full((128, 128, 3), 90, np.uint8), np.ones((128, 128), bool)))
        with faults.trying("gives a photo the same map whatever came before"):
            require(_digest(model, self._test()) == digest, "Is a network left in training mode?")
        save = getattr(model, "save", None)
        if save or method.load:
            with faults.trying("saves without pickle"):
                require(save and method.load, "It needs both the model's save and Method's load.")
                assert save
                (self.folder / "model").mkdir()
                save(self.folder / "model")
                pickles = [
                    path.name for path in (self.folder / "model").rglob("*") if _is_pickle(path)
                ]
                require(
                    not pickles, f"{', '.join(pickles)} would run code. Use safetensors or JSON."
                )
                (self.folder / "saved").touch()
        return faults, digest

    def second(self, _: Report) -> Faults:
        faults, method = Faults(), self._method()
        with faults.trying("gives the same model from the same seed"):
            same = _digest(self._fit(method, "second"), self._test()) == self.digest
            require(same, "Draw every random number from context.seed.")
        if method.load and (self.folder / "saved").exists():
            with faults.trying("predicts the same once loaded"):
                model = method.load(self.folder / "model", self._context(method, "loaded"))
                require(
                    _digest(model, self._test()) == self.digest, "save or load misses something."
                )
        return faults

    def _method(self) -> Method:
        return load_registry(self.files).methods[self.name]

    def _test(self) -> Fundus:
        return read_fundus(self.cases[-1])

    def _context(self, method: Method, name: str) -> Context:
        (self.folder / name).mkdir()
        settings: dict[str, Any] = {each.name: each.under("smoke") for each in method.settings}
        return Context.alone(settings, self.folder / name, _SEED)

    def _fit(self, method: Method, name: str) -> Model:
        seed_generators(_SEED)
        model = method.fit(Examples(self.cases[:-1]), self._context(method, name))
        require(
            hasattr(model, "predict"), f"fit returned a {type(model).__name__}, with no predict."
        )
        return model


def _digest(model: Model, fundus: Fundus) -> str:
    seed_generators(_SEED)
    return to_maps(model.predict(Fundus(fundus.rgb, fundus.fov.copy())), fundus.fov).digest()


def _is_pickle(path: Path) -> bool:
    if not path.is_file():
        return False
    if zipfile.is_zipfile(path):  # torch.save, or np.savez
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
            return any(n.endswith(".pkl") or _holds_objects(archive.read(n)) for n in names)
    content = path.read_bytes()
    # A safetensors file begins with its header's length, which may look like a pickle's start.
    return _holds_objects(content) or (content.startswith(_PICKLE_STARTS) and content[8:9] != b"{")


def _holds_objects(content: bytes) -> bool:
    return content.startswith(b"\x93NUMPY") and b"'|O'" in content[:256]
