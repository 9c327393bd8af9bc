"""Scoring the stored predictions of a plan's cells."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from vesselbench.api.outcome import Progress
from vesselbench.api.plan import Plan
from vesselbench.cases.fov import FOV_RULE_VERSION
from vesselbench.cases.inspection import worst_state
from vesselbench.cases.reading import read_fov, read_label
from vesselbench.contract.method import Method
from vesselbench.contract.metric import Metric
from vesselbench.folds.protocols import Cell, Fold
from vesselbench.folds.splits import Image
from vesselbench.models.recipe import Recipe, digest
from vesselbench.models.store import StoredFit, Threshold
from vesselbench.predictions.maps import Maps, read_maps
from vesselbench.scores.convention import Convention
from vesselbench.scores.measure import Measurement, Truth
from vesselbench.scores.result import FoldResult, Result, Scores
from vesselbench.scores.tally import Tally, summarise
from vesselbench.threads import in_threads


@dataclass(eq=False)
class _ScoredFold:
    """One seed's model of one fold, and the tally that its images go into."""

    recipe: Recipe
    fold: Fold
    fit: StoredFit
    tally: Tally
    predict_seconds: float = 0

    @cached_property
    def threshold(self) -> Threshold:
        return self.fit.read_threshold()


@dataclass(frozen=True)
class Entry:
    """What makes one result: a cell, and a method with one recipe for each seed."""

    cell: Cell
    method: Method
    recipes: Sequence[Recipe]


@dataclass(frozen=True)
class Scorer:
    """Scores entries under one convention."""

    plan: Plan
    out: Path
    convention: Convention
    metrics: Sequence[Metric[Any]]
    progress: Callable[[Progress], None]

    def fit_keys(self, entry: Entry) -> set[str]:
        """Return the keys of the fits that an entry needs."""
        return {each.fit.folder.name for each in self._folds(entry)}

    def score(self, entries: Sequence[Entry]) -> list[Result]:
        """Return each entry's result. An image's truth is read once for all of them."""
        folds = [list(self._folds(entry)) for entry in entries]
        users: dict[Image, list[_ScoredFold]] = defaultdict(list)
        for each in (each for of_entry in folds for each in of_entry):
            for image in each.fold.test:
                users[image].append(each)

        images = sorted(users)
        observers: dict[str, Tally] = defaultdict(self._tally)
        measured = in_threads(lambda image: self._measure(image, users[image]), images)
        for done, (image, (observer, methods)) in enumerate(zip(images, measured, strict=True)):
            self.progress(Progress("scoring", "all predictions", done + 1, len(images)))
            if observer:
                observers[image.dataset].add(image.id, observer)
            for each, (measurement, seconds) in zip(users[image], methods, strict=True):
                each.tally.add(image.id, measurement)
                each.predict_seconds += seconds

        references = {
            name: summarise([tally], self._subjects(name), self.metrics)[0]
            for name, tally in observers.items()
        }
        return [
            self._result(entry, of_entry, references.get(entry.cell.dataset))
            for entry, of_entry in zip(entries, folds, strict=True)
        ]

    def _tally(self) -> Tally:
        return Tally(pooled=self.convention.aggregate == "pooled")

    def _subjects(self, dataset: str) -> dict[str, str]:
        return {image.id: image.subject for image in self.plan.cases if image.dataset == dataset}

    def _folds(self, entry: Entry) -> Iterator[_ScoredFold]:
        for recipe in entry.recipes:
            tally = self._tally()
            for fold in entry.cell.folds:
                fit = StoredFit.at(self.out, recipe.key(self.plan.cases_of(fold.train)))
                yield _ScoredFold(recipe, fold, fit, tally)

    def _measure(
        self, image: Image, users: Sequence[_ScoredFold]
    ) -> tuple[Measurement | None, list[tuple[Measurement, float]]]:
        """Measure the other observer, if there is one, and each model with its time."""
        checked = self.plan.cases[image]
        fov, others = read_fov(checked.case), list(checked.case.labels)
        label = read_label(others.pop(self.convention.observer - 1), fov.shape)
        truth = Truth(label, fov, self.convention)
        observer = None
        if others:
            observer = truth.measure(
                Maps(None, read_label(others[0], fov.shape)), None, self.metrics
            )
        methods = []
        for each in users:
            maps, seconds = read_maps(each.fit.prediction(checked))
            measurement = truth.measure(maps, each.threshold.value, self.metrics, confined=True)
            methods.append((measurement, seconds))
        return observer, methods

    def _result(
        self, entry: Entry, folds: Sequence[_ScoredFold], observer: Scores | None
    ) -> Result:
        cell, recipe = entry.cell, entry.recipes[0]
        tallies = {each.recipe.seed: each.tally for each in folds}
        subjects = {image.id: image.subject for image in cell.test}
        scores, by_seed = summarise(list(tallies.values()), subjects, self.metrics)
        records = [each.fit.read_record() for each in folds]
        fold_results = [
            FoldResult(
                seed=each.recipe.seed,
                fit=each.fit.folder.name,
                train=[str(image) for image in each.fold.train],
                test=[image.id for image in each.fold.test],
                threshold=each.threshold.value,
                threshold_source=each.threshold.source,
                fit_seconds=record.fit_seconds,
                predict_seconds=each.predict_seconds,
            )
            for each, record in zip(folds, records, strict=True)
        ]
        images = {image for fold in cell.folds for image in (*fold.train, *fold.test)}
        datasets = sorted({image.dataset for image in images})
        identity = self._identity(cell)
        unique = digest([identity, sorted(f.fit for f in fold_results), sorted(scores.metrics)])
        source = [*cell.trained_on, "to"] if self.plan.protocol == "cross-db" else []
        return Result(
            **vars(scores),
            **asdict(self.convention),
            id="-".join([recipe.method, self.plan.protocol, *source, cell.dataset, unique[:10]]),
            method=recipe.method,
            protocol=self.plan.protocol,
            trained_on=list(cell.trained_on),
            dataset=cell.dataset,
            splits={name: self.plan.splits[name] for name in datasets},
            identity=identity,
            data_state=worst_state(self.plan.cases[image].state for image in images),
            synthetic=any(self.plan.databases[name].dataset.synthetic for name in datasets),
            budget=recipe.budget,
            settings=dict(recipe.settings),
            device=recipe.device,
            source=recipe.source,
            tuned_on=list(entry.method.tuned_on),
            fit_seconds=sum(fold.fit_seconds for fold in fold_results) / len(tallies),
            predict_seconds=sum(fold.predict_seconds for fold in fold_results) / len(tallies),
            second_observer=observer,
            subjects=subjects,
            seeds=[
                {"seed": seed, "metrics": own, "per_image": tally.values}
                for (seed, tally), own in zip(tallies.items(), by_seed, strict=True)
            ],
            folds=fold_results,
            environments=list(
                {digest(r.environment): dict(r.environment) for r in records}.values()
            ),
        )

    def _identity(self, cell: Cell) -> str:
        def files(images: Sequence[Image], observer: int) -> list[tuple[str, ...]]:
            pairs = zip(images, self.plan.cases_of(images), strict=True)
            return [
                (str(i), c.photo_hash, c.fov_hash, c.label_hashes[observer - 1]) for i, c in pairs
            ]

        folds = [(files(f.train, 1), files(f.test, self.convention.observer)) for f in cell.folds]
        return digest([self.plan.protocol, folds, FOV_RULE_VERSION, asdict(self.convention)])
