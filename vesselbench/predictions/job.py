"""One fit's work: train or load a model, predict the test images, and choose a threshold."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from vesselbench.cases.cached import Reader
from vesselbench.cases.checked import CheckedCase
from vesselbench.cases.reading import Examples
from vesselbench.contract.method import Context, Fundus, Method, Model
from vesselbench.errors import StoreError, VesselbenchError
from vesselbench.files import reading, remove, remove_drafts
from vesselbench.models.attempt import fit_and_keep, seed_generators
from vesselbench.models.environment import environment
from vesselbench.models.fingerprint import source_hash
from vesselbench.models.recipe import Recipe
from vesselbench.models.store import FitRecord, ImageCache, StoredFit, Threshold
from vesselbench.predictions.counting import RankingPool, count_ranking
from vesselbench.predictions.devices import choose_device, usable_accelerators
from vesselbench.predictions.maps import Maps, read_maps, to_maps, write_maps
from vesselbench.predictions.process import Report
from vesselbench.predictions.threshold import best_f1_threshold
from vesselbench.registry import load_registry
from vesselbench.threads import in_threads

Status = Literal["trained", "reused", "busy"]


@dataclass(frozen=True)
class Job:
    """All that a fit's process is told.

    Attributes:
        title: What to call it in messages.
        recipe: What to fit.
        out: The store.
        key: The fit's key.
        train_names: The training images, for the record.
        train: Their cases.
        test: The cases to predict, made by `without_labels`.
        files: The run's methods that lie in files, as "FILE.py:NAME".
        reader: Reads the cases.
        patient: Whether to wait for another command that is making this fit.
    """

    title: str
    recipe: Recipe
    out: Path
    key: str
    train_names: Sequence[str]
    train: Sequence[CheckedCase]
    test: Sequence[CheckedCase]
    files: Sequence[str] = ()
    reader: Reader = Reader()  # noqa: RUF009 - it is frozen
    patient: bool = True

    @property
    def stored(self) -> StoredFit:
        """Where the fit is kept."""
        return StoredFit.at(self.out, self.key)

    def is_done(self) -> bool:
        """Say whether the store has all that this job would make."""
        files = [self.stored.record_file, self.stored.threshold_file]
        files += [self.stored.prediction(case.input_hash) for case in self.test]
        return all(path.exists() for path in files)

    def __call__(self, report: Report) -> Status:
        """Make what the store lacks."""
        try:
            with self._locked(report):
                return "reused" if self.is_done() else self._complete(report)
        except Timeout as error:
            if error.lock_file != str(self.stored.lock_file):
                raise
            return "busy"

    @contextmanager
    def _locked(self, report: Report) -> Iterator[None]:
        lock = FileLock(self.stored.lock_file)
        try:
            self.stored.folder.mkdir(parents=True, exist_ok=True)
            lock.acquire(timeout=0)
        except Timeout:
            if not self.patient:
                raise
            report("waiting", 0, 0)
            lock.acquire()
        except OSError as error:
            raise StoreError(
                f"{self.out} cannot be written to: {error.strerror}. "
                "Name another folder with --out."
            ) from error
        try:
            yield
        finally:
            lock.release()

    def _complete(self, report: Report) -> Status:
        stored = self.stored
        remove_drafts(stored.folder)
        remove_drafts(stored.predictions)
        model, status = self._model(report)
        remove(stored.checkpoints)

        waiting = [case for case in self.test if not stored.prediction(case.input_hash).exists()]
        for done, fundus in enumerate(in_threads(self.reader.fundus, waiting)):
            report("predicting", done, len(waiting))
            start = time.perf_counter()
            maps = self._predict(model, fundus, waiting[done])
            seconds = time.perf_counter() - start
            write_maps(stored.prediction(waiting[done].input_hash), maps, seconds)
        if not stored.threshold_file.exists():
            stored.write_threshold(self._threshold(model, report))
        return status

    def _model(self, report: Report) -> tuple[Model, Status]:
        method, stored, recipe = self._method(), self.stored, self.recipe
        offers = {} if recipe.device == "cpu" else usable_accelerators(method)
        _, accelerator = choose_device(method, recipe.device, offers)
        context = Context(
            recipe.seed,
            recipe.device,
            recipe.settings,
            lambda done, total: report("training", done, total),
            stored.checkpoints,
            ImageCache(self.out / "cache" / recipe.source[:20]),
        )
        if stored.model.exists() and stored.draft_file.exists() and not stored.record_file.exists():
            stored.write_record(stored.read_record(stored.draft_file), stored.record_file)
        if method.load and stored.record_file.exists() and stored.model.exists():
            with reading(stored.model):
                return method.load(stored.model, context), "reused"

        def describe(seconds: float) -> FitRecord:
            names = list(self.train_names)
            return FitRecord(asdict(recipe), names, seconds, environment(accelerator), None)

        def probe(model: Model) -> str:
            return self._predict(model, self.reader.fundus(self.train[0]), self.train[0]).digest()

        examples = Examples(self.train, self.reader.example)
        return fit_and_keep(method, examples, context, stored, describe, probe), "trained"

    def _method(self) -> Method:
        methods = load_registry(self.files).methods
        method = methods[self.recipe.method]
        if source_hash(methods.origins[method.name]) != self.recipe.source:
            raise VesselbenchError(
                "Its source changed during the run. Run again, from an installed copy if you "
                "want to go on editing."
            )
        return method

    def _predict(self, model: Model, fundus: Fundus, case: CheckedCase) -> Maps:
        # A model that draws random numbers must give the same map after an interruption.
        seed_generators(self.recipe.seed ^ int(case.input_hash[:8], 16))
        # It gets a copy of the field of view, since it may write into it.
        return to_maps(model.predict(Fundus(fundus.rgb, fundus.fov.copy())), fundus.fov)

    def _threshold(self, model: Model, report: Report) -> Threshold:
        if read_maps(self.stored.prediction(self.test[0].input_hash))[0].mask is not None:
            return Threshold(None, "method")
        pool = RankingPool()
        for done, example in enumerate(in_threads(self.reader.example, self.train)):
            report("threshold", done, len(self.train))
            scores = self._predict(model, example.fundus, self.train[done]).scores
            if scores is None:
                raise VesselbenchError("The model gave scores for only some of the images.")
            pool.add(count_ranking(example.label, scores, example.counted))
        return Threshold(best_f1_threshold(pool.total()), "training images")


def without_labels(checked: CheckedCase) -> CheckedCase:
    """Return a test case as a fit's process may know it."""
    return replace(checked, case=replace(checked.case, labels=()), label_hashes=())
