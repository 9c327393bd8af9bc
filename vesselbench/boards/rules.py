"""What an entry must keep to by itself. No database need be present."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

from vesselbench.boards.entries import Claim, Entry, Scored
from vesselbench.cases.database import Database
from vesselbench.contract.evidence import Confusion
from vesselbench.contract.metric import Metric
from vesselbench.errors import VesselbenchError, listed
from vesselbench.folds.protocols import PROTOCOLS, Cell, Fold, make_cells
from vesselbench.folds.splits import partition
from vesselbench.registry import Registry
from vesselbench.scores.consistency import parse_figures
from vesselbench.scores.measure import evaluate

_TOLERANCE = 1e-6
_MOST_NAMED = 4


class Rules:
    """Checks entries against the installed databases' splits and metrics."""

    def __init__(self, registry: Registry) -> None:
        self._datasets = registry.datasets.records
        metrics = registry.metrics.records
        self.counted = {name: each for name, each in metrics.items() if each.takes is Confusion}
        self._cell = cache(self._expected_cell)

    def faults(self, entry: Entry | Claim) -> list[str]:
        """Return what is wrong with an entry."""
        try:
            if entry.protocol not in (*PROTOCOLS, "external"):
                return [f"Its protocol {entry.protocol} is unknown."]
            if isinstance(entry, Claim):
                parse_figures(entry.figures)
                return []
            # Each stage relies on those before it.
            stages = (self._admission, self._images, self._scores)
            return next(filter(None, (list(stage(entry)) for stage in stages)), [])
        except VesselbenchError as error:
            return [str(error)]

    def _admission(self, entry: Entry) -> Iterator[str]:
        if entry.budget == "smoke":
            yield "The smoke budget only shows that a method runs. Use quick or full."
        elif entry.kind == "run" and not (entry.budget in ("quick", "full") and entry.seeds):
            yield "A run has seeds, and the budget quick or full."
        if entry.kind == "run" and entry.threshold_source not in ("training images", "method"):
            yield "A run's threshold comes from its training images, or from the method."
        if entry.data_state not in ("verified", "unverified"):
            yield f"Its data are {entry.data_state}: a label differs from the makers'."
        known = [self._datasets[name] for name in entry.splits if name in self._datasets]
        if any(dataset.synthetic for dataset in known):
            yield "Synthetic images say nothing about real ones."
        if "val" in entry.splits.values():
            yield "The val split is for development."
        if entry.dataset not in entry.splits:
            yield f"It names no split of {entry.dataset}."
        if entry.scores.means.get(entry.ranked_by) is None:
            yield f"It has no {entry.ranked_by}, by which it would be ranked."
        if entry.aggregate == "pooled" and not entry.counts:
            yield "Pooled scores need each image's counts. Repeat its command."

    def _images(self, entry: Entry) -> Iterator[str]:
        tested = [id for fold in entry.folds for id in fold]
        if len(set(tested)) < len(tested):
            yield "It tests an image in two folds."
        yield from _differences("Its scored images", entry.scores.per_image, tested, "its folds")
        yield from _differences("Its subjects' images", entry.subjects, tested, "its folds")
        yield from _differences("Its counted images", entry.counts or tested, tested, "its folds")
        split = f"{entry.protocol} on the split {entry.splits[entry.dataset]} of {entry.dataset}"
        setting = (entry.protocol, entry.dataset, tuple(entry.trained_on), len(entry.folds))
        if cell := self._cell(*setting, tuple(sorted(entry.splits.items()))):
            subjects = {image.id: image.subject for image in cell.test}
            train = {str(image) for fold in cell.folds for image in fold.train}
            folds = sorted(sorted(image.id for image in fold.test) for fold in cell.folds)
            wrong = [*_differences("Its test images", tested, subjects, split)]
            wrong += _differences("Its training images", entry.train, train, split)
            if not wrong and (sorted(map(sorted, entry.folds)), entry.subjects) != (
                folds,
                subjects,
            ):
                wrong.append(f"Its folds or subjects are not those of {split}.")
            yield from wrong
        elif len(entry.folds) == 1 and {f"{entry.dataset}/{id}" for id in tested} & {*entry.train}:
            yield "It tests on training images."
        whole = getattr(self._datasets.get(entry.dataset), "images", None)
        images = len({*entry.train, *(f"{entry.dataset}/{id}" for id in tested)})
        if whole and entry.protocol in ("official", "loo", "kfold") and images != whole:
            yield f"It has {images} of the {whole} images of {entry.dataset}."

    def _expected_cell(
        self,
        protocol: str,
        dataset: str,
        trained_on: tuple[str, ...],
        folds: int,
        splits: tuple[tuple[str, str], ...],
    ) -> Cell | None:
        """Return the protocol's folds, if every database can list its images without its files."""
        databases = [database for name, _ in splits if (database := self._listed(name))]
        if len(databases) < len(splits):
            return None
        parts = partition(databases, [f"{name}={split}" for name, split in splits])
        if protocol == "external":
            (test,) = (part.test for part in parts if part.dataset == dataset)
            return Cell(dataset, (Fold((), test),))
        for cell in make_cells(protocol, parts, folds if protocol == "kfold" else None):
            if (cell.dataset, cell.trained_on) == (dataset, trained_on):
                return cell
        raise VesselbenchError(f"{protocol} never tests on {dataset} after {'+'.join(trained_on)}.")

    def _listed(self, name: str) -> Database | None:
        try:
            with TemporaryDirectory() as empty:
                contents = self._datasets[name].read(Path(empty))
        except Exception:  # it is not installed, or its plugin needs the files
            return None
        cases = {c.id: replace(c, subject=c.subject or c.id) for c in contents.cases}
        return Database(self._datasets[name], Path(), cases, contents.splits) if cases else None

    def _scores(self, entry: Entry) -> Iterator[str]:
        seeds = max(1, len(entry.seeds))
        if any(len(counts) != seeds for counts in entry.counts.values()):
            yield f"Not every image has {seeds} sets of counts, one for each seed."
            return
        counted = {name: self.counted[name] for name in entry.scores.means if name in self.counted}
        for id, counts in entry.counts.items():
            for name, value in from_counts(counted, counts).items():
                if _differ(stated := entry.scores.per_image[id].get(name), value):
                    yield f"Image {id} has {name} {stated}, but its counts give {value}."
                    return
        means = None
        if entry.aggregate == "pooled":
            by_seed = zip(*entry.counts.values(), strict=True)
            means = from_counts(counted, [map(sum, zip(*own, strict=True)) for own in by_seed])
        yield from _wrong_means("Its", entry.scores, means)
        if entry.second_observer:
            yield from _wrong_means("Its second observer's", entry.second_observer, None)


def from_counts(
    metrics: Mapping[str, Metric[Any]], by_seed: Iterable[Iterable[int]]
) -> dict[str, float | None]:
    """Return each metric's mean over the seeds' counts."""
    confusions = [Confusion(*counts) for counts in by_seed]
    return {name: _mean(evaluate(m, each) for each in confusions) for name, m in metrics.items()}


def _wrong_means(
    whose: str, scored: Scored, pooled: Mapping[str, float | None] | None
) -> Iterator[str]:
    for id, values in scored.per_image.items():
        if values.keys() != scored.means.keys():
            yield f"{whose} image {id} has other metrics than its means."
            return
    for name, stated in scored.means.items():
        column = (values[name] for values in scored.per_image.values())
        if _differ(stated, true := _mean(column) if pooled is None else pooled.get(name)):
            true = true and round(true, 7)
            yield f"{whose} {name} is given as {stated}, but its images give {true}."


def _mean(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return fmean(defined) if defined else None


def _differ(a: float | None, b: float | None) -> bool:
    return a is not b if a is None or b is None else abs(a - b) > _TOLERANCE


def _differences(what: str, found: Iterable[str], wanted: Iterable[str], of: str) -> Iterator[str]:
    lacking, extra = sorted({*wanted} - {*found}), sorted({*found} - {*wanted})
    parts = [
        f"{verb} {listed(ids, _MOST_NAMED)}"
        for verb, ids in (("lack", lacking), ("add", extra))
        if ids
    ]
    if parts:
        yield f"{what} are not those of {of}: they {', and '.join(parts)}."
