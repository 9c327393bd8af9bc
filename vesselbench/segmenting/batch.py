"""One process's work: load a model, and segment photos while other threads read and write."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

from vesselbench.cases.fov import derive_fov
from vesselbench.cases.images import read_photo
from vesselbench.contract.method import Context, Fundus, Model
from vesselbench.errors import VesselbenchError, describe
from vesselbench.models.saved import SavedModel
from vesselbench.predictions.devices import choose_device, usable_accelerators
from vesselbench.predictions.maps import to_maps
from vesselbench.predictions.process import Report
from vesselbench.registry import load_registry
from vesselbench.segmenting.pictures import write_pictures
from vesselbench.segmenting.targets import Target
from vesselbench.threads import in_threads

_SMALLEST_DIAMETER = 64


@dataclass(frozen=True)
class Batch:
    """A saved model, the device that was asked for, the photos, and any method's file."""

    saved: SavedModel
    device: str
    targets: Sequence[Target]
    files: Sequence[str]

    def __call__(self, report: Report) -> list[str | None]:
        """Segment every photo, and return what went wrong with each."""
        with TemporaryDirectory() as scratch:
            model, turn = self._load(Path(scratch)), Lock()

            def predict(fundus: Fundus) -> object:
                with turn:  # a model need not be safe for threads, and uses all cores itself
                    return model.predict(Fundus(fundus.rgb, fundus.fov.copy()))

            faults: list[str | None] = []
            report("segmenting", 0, len(self.targets))
            for fault in in_threads(lambda target: self._attempt(target, predict), self.targets):
                faults.append(fault)
                report("segmenting", len(faults), len(self.targets))
        return faults

    def _load(self, scratch: Path) -> Model:
        method = load_registry(self.files).methods[self.saved.method]
        assert method.load
        offers = {} if self.device == "cpu" else usable_accelerators(method)
        device, _ = choose_device(method, self.device, offers)
        context = Context.alone(self.saved.settings, scratch, device=device)
        try:
            return method.load(self.saved.stored.model, context)
        except Exception as error:
            raise VesselbenchError(
                f"The model in {self.saved.stored.folder} is damaged. {describe(error)}"
            ) from error

    def _attempt(self, target: Target, predict: Callable[[Fundus], object]) -> str | None:
        try:
            fundus = _read_fundus(target.photo)
            maps = to_maps(predict(fundus), fundus.fov)
            write_pictures(target, fundus.rgb, maps, maps.decide(self.saved.threshold) & fundus.fov)
        except Exception as error:  # a plugin's fault with one photo must not cost the others
            fault = describe(error)
            return fault if str(target.photo) in fault else f"{target.photo}: {fault}"
        return None


def _read_fundus(path: Path) -> Fundus:
    rgb = read_photo(path)
    fov = derive_fov(rgb)
    if fov is None:
        raise VesselbenchError(f"{path} has no field of view: hardly any of it is lit.")
    fundus = Fundus(rgb, fov)
    if fundus.fov_diameter < _SMALLEST_DIAMETER:
        raise VesselbenchError(
            f"{path} is too small: its field of view is under {_SMALLEST_DIAMETER} pixels wide."
        )
    return fundus
