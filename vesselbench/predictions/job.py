"""One fit's work: train or load a model, predict the test images, and choose a threshold."""

import random
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from vesselbench.cases.inspection import CheckedCase
from vesselbench.cases.reading import Examples, read_fundus
from vesselbench.contract.method import Context, Fundus, Method, Model
from vesselbench.errors import VesselbenchError
from vesselbench.models.environment import environment
from vesselbench.models.files import reading, remove, written_whole
from vesselbench.models.fingerprint import source_hash
from vesselbench.models.recipe import Recipe
from vesselbench.models.store import FitRecord, ImageCache, StoredFit, Threshold
from vesselbench.predictions.counting import RankingPool, count_ranking
from vesselbench.predictions.maps import Maps, read_maps, to_maps, write_maps
from vesselbench.predictions.process import Report
from vesselbench.predictions.threshold import best_f1_threshold
from vesselbench.registry import load_registry


@dataclass(frozen=True)
class Job:
    """All that a fit's process is told.

    Attributes:
        recipe: What to fit.
        accelerator: The name of the device, if it is not the CPU.
        out: The store.
        key: The fit's key.
        train_names: The training images, for the record.
        train: Their cases.
        test: The cases to predict, made by `without_labels`.
    """

    recipe: Recipe
    accelerator: str
    out: Path
    key: str
    train_names: Sequence[str]
    train: Sequence[CheckedCase]
    test: Sequence[CheckedCase]

    @property
    def stored(self) -> StoredFit:
        """Where the fit is kept."""
        return StoredFit.at(self.out, self.key)

    def is_done(self) -> bool:
        """Say whether the store has all that this job would make."""
        files = [self.stored.record_file, self.stored.threshold_file]
        files += [self.stored.prediction(case.input_hash) for case in self.test]
        return all(path.exists() for path in files)

    def __call__(self, report: Report) -> bool:
        """Make what the store lacks, and say whether that took training."""
        method, stored = self._method(), self.stored
        context = Context(
            self.recipe.seed,
            self.recipe.device,
            self.recipe.settings,
            lambda done, total: report("training", done, total),
            stored.checkpoints,
            ImageCache(self.out / "cache" / self.recipe.source[:20]),
        )
        if method.load and stored.record_file.exists() and stored.model.exists():
            with reading(stored.model):
                model, trained = method.load(stored.model, context), False
        else:
            model, trained = self._fit(method, context), True

        waiting = [case for case in self.test if not stored.prediction(case.input_hash).exists()]
        for done, case in enumerate(waiting):
            report("predicting", done, len(waiting))
            fundus = read_fundus(case.case)
            start = time.perf_counter()
            maps = _predict(model, fundus)
            write_maps(stored.prediction(case.input_hash), maps, time.perf_counter() - start)
        if not stored.threshold_file.exists():
            stored.write_threshold(self._threshold(model, report))
        return trained

    def _method(self) -> Method:
        methods = load_registry().methods
        method = methods[self.recipe.method]
        if source_hash(methods.origins[method.name]) != self.recipe.source:
            raise VesselbenchError(
                "Its source changed during the run. Run again, from an installed copy if you "
                "want to go on editing."
            )
        return method

    def _fit(self, method: Method, context: Context) -> Model:
        stored = self.stored
        stored.checkpoints.mkdir(parents=True, exist_ok=True)
        random.seed(context.seed)
        np.random.seed(context.seed)  # noqa: NPY002 - for plugins that use the global generator
        context.progress(0, 0)
        start = time.perf_counter()
        model = method.fit(Examples([each.case for each in self.train]), context)
        seconds = time.perf_counter() - start
        if not hasattr(model, "predict"):
            raise VesselbenchError(f"fit returned a {type(model).__name__}, which has no predict.")

        self._keep(model, getattr(model, "save", None) if method.load else None, seconds)
        remove(stored.checkpoints)
        return model

    def _keep(self, model: Model, save: Callable[[Path], None] | None, seconds: float) -> None:
        """Record a new fit, in place of any earlier one that was not the very same model."""
        stored = self.stored
        probe = None if save else _predict(model, read_fundus(self.train[0].case)).digest()
        if probe and stored.record_file.exists() and stored.read_record().probe == probe:
            return
        for earlier in (
            stored.record_file,
            stored.threshold_file,
            stored.predictions,
            stored.model,
        ):
            remove(earlier)
        if save:
            with written_whole(stored.model) as draft:
                draft.mkdir()
                save(draft)
        recipe, machine = asdict(self.recipe), environment(self.accelerator)
        stored.write_record(FitRecord(recipe, list(self.train_names), seconds, machine, probe))

    def _threshold(self, model: Model, report: Report) -> Threshold:
        if read_maps(self.stored.prediction(self.test[0].input_hash))[0].mask is not None:
            return Threshold(None, "method")
        pool = RankingPool()
        for done, example in enumerate(Examples([each.case for each in self.train])):
            report("threshold", done, len(self.train))
            scores = _predict(model, example.fundus).scores
            if scores is None:
                raise VesselbenchError("The model gave scores for only some of the images.")
            pool.add(count_ranking(example.label, scores, example.counted))
        return Threshold(best_f1_threshold(pool.total()), "training images")


def without_labels(checked: CheckedCase) -> CheckedCase:
    """Return a test case as a fit's process may know it."""
    return replace(checked, case=replace(checked.case, labels=()), label_hashes=())


def _predict(model: Model, fundus: Fundus) -> Maps:
    # The model gets a copy of the field of view, since it may write into it.
    return to_maps(model.predict(Fundus(fundus.rgb, fundus.fov.copy())), fundus.fov)
