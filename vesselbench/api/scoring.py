"""Scoring the stored predictions of a plan's cells."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from vesselbench.api.outcome import Progress
from vesselbench.api.plan import Plan
from vesselbench.contract.method import Method
from vesselbench.contract.metric import Metric
from vesselbench.folds.protocols import Cell, Fold
from vesselbench.folds.splits import Image
from vesselbench.models.recipe import Recipe, digest
from vesselbench.models.store import StoredFit, Threshold
from vesselbench.predictions.maps import read_maps
from vesselbench.registry import Origin
from vesselbench.scores.convention import Convention
from vesselbench.scores.measure import Measurement
from vesselbench.scores.result import FoldResult, Result, Scores
from vesselbench.scores.tally import Tally, summarise
from vesselbench.scores.truths import measure_other_observer, read_truth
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
    origin: Origin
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
        truth = read_truth(checked, self.convention)
        observer = measure_other_observer(checked, truth, self.convention, self.metrics)
        methods = []
        for each in users:
            maps, seconds = read_maps(each.fit.prediction(checked.input_hash))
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
        return Result(
            **vars(scores),
            **self.plan.describe(
                cell,
                self.convention,
                recipe.method,
                [sorted(f.fit.folder.name for f in folds), sorted(scores.metrics)],
            ),
            budget=recipe.budget,
            settings=dict(recipe.settings),
            changed_settings={
                each.name: recipe.settings[each.name]
                for each in entry.method.settings
                if recipe.settings[each.name] != each.under(recipe.budget)
            },
            device=recipe.device,
            source=recipe.source,
            tuned_on=list(entry.method.tuned_on),
            fit_seconds=sum(record.fit_seconds for record in records) / len(tallies),
            predict_seconds=sum(each.predict_seconds for each in folds) / len(tallies),
            second_observer=observer,
            seeds=[
                {"seed": seed, "metrics": own, "per_image": tally.values}
                for (seed, tally), own in zip(tallies.items(), by_seed, strict=True)
            ],
            folds=fold_results,
            counts={id: [tally.counts[id] for tally in tallies.values()] for id in subjects},
            parameters=max(
                (r.parameters for r in records if r.parameters is not None), default=None
            ),
            plugin={"distribution": entry.origin.distribution, "version": entry.origin.version},
            citation=entry.method.citation,
            environments=list(
                {digest(r.environment): dict(r.environment) for r in records}.values()
            ),
        )
