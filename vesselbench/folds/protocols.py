"""The protocols, as pure functions from partitions to the cells of a table."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from vesselbench.errors import VesselbenchError, require_choice
from vesselbench.folds.splits import Image, Partition

DEFAULT_FOLDS = 5
HYBRID_SHARE = 10
MOST_FOLDS = 1000

PROTOCOLS = {
    "official": "Each database's split",
    "loo": "Leave one subject out, within each database",
    "kfold": "Leave one of k groups of subjects out, within each database",
    "cross-db": "Each database's official model on every database's test part",
    "hybrid": "One model from 10 training images of each database, on every test part",
    "hybrid-loo": "Leave one subject out of the hybrid pool",
    "unseen-db": "For each database, one model from all the others' training parts",
}


@dataclass(frozen=True)
class Fold:
    """One model's training images, and the images that it is tested on."""

    train: tuple[Image, ...]
    test: tuple[Image, ...]


@dataclass(frozen=True)
class Cell:
    """The folds that make one result: one kind of training set, and one test database."""

    dataset: str
    folds: tuple[Fold, ...]

    @property
    def trained_on(self) -> tuple[str, ...]:
        """The databases that the folds train on."""
        return tuple(sorted({image.dataset for fold in self.folds for image in fold.train}))

    @property
    def test(self) -> tuple[Image, ...]:
        """Every fold's test images."""
        return tuple(sorted(image for fold in self.folds for image in fold.test))


def make_cells(protocol: str, parts: Sequence[Partition], folds: int | None = None) -> list[Cell]:
    """Return a protocol's cells. `folds` is the k of `kfold`."""
    require_choice("protocol", protocol, PROTOCOLS)
    if folds is not None and protocol != "kfold":
        raise VesselbenchError(f"--folds belongs to --protocol kfold, not to {protocol}.")
    pool = [image for part in parts for image in part.train[:HYBRID_SHARE]]
    k = DEFAULT_FOLDS if folds is None else folds
    makers: dict[str, Callable[[], list[Cell]]] = {
        "official": lambda: [_single(part.train, part) for part in parts],
        "loo": lambda: [_leave_out(part.images, _each(part.images), part) for part in parts],
        "kfold": lambda: [_leave_out(part.images, _groups(part, k), part) for part in parts],
        "cross-db": lambda: [
            _single(source.train, target)
            for source in parts
            for target in parts
            if source is not target or source.split != "all"
        ],
        "hybrid": lambda: [_single(pool, part) for part in parts],
        "hybrid-loo": lambda: [
            _leave_out(pool, _each(part.train[:HYBRID_SHARE]), part) for part in parts
        ],
        "unseen-db": lambda: [
            _single([i for other in parts if other is not part for i in other.train], part)
            for part in parts
        ],
    }
    lonely = protocol == "unseen-db" or (protocol == "cross-db" and parts[0].split == "all")
    if lonely and len(parts) < 2:
        raise VesselbenchError(
            f"{protocol} needs at least two databases here, and has only {parts[0].dataset}. "
            "Add another with --dataset."
        )
    return makers[protocol]()


def _single(train: Iterable[Image], target: Partition) -> Cell:
    return _cell(target, [Fold(tuple(sorted(train)), tuple(sorted(target.test)))])


def _leave_out(
    images: Sequence[Image], groups: Sequence[set[tuple[str, str]]], target: Partition
) -> Cell:
    if len(groups) > MOST_FOLDS:
        raise VesselbenchError(
            f"{target.dataset} would have {len(groups):,} folds, and the limit is {MOST_FOLDS:,}. "
            "Use --protocol kfold, with fewer."
        )
    ordered = sorted(images)
    folds = [
        Fold(
            tuple(image for image in ordered if image.person not in group),
            tuple(image for image in ordered if image.person in group),
        )
        for group in groups
    ]
    return _cell(target, folds)


def _cell(target: Partition, folds: Sequence[Fold]) -> Cell:
    if not folds or not all(fold.train and fold.test for fold in folds):
        lacking = "test" if folds and all(fold.train for fold in folds) else "training"
        raise VesselbenchError(
            f"A fold for {target.dataset} (split {target.split}) would have no {lacking} images. "
            "Check that the databases are whole, or choose another --split or --protocol."
        )
    return Cell(target.dataset, tuple(folds))


def _each(images: Iterable[Image]) -> list[set[tuple[str, str]]]:
    return [{person} for person in sorted({image.person for image in images})]


def _groups(part: Partition, k: int) -> list[set[tuple[str, str]]]:
    """Deal the subjects into k groups, in an order that no seed, machine or library changes."""
    people = {image.person for image in part.images}
    if not 2 <= k <= len(people):
        raise VesselbenchError(
            f"--folds must be from 2 to {len(people)}, the number of subjects in "
            f"{part.dataset} (split {part.split}), not {k}."
        )
    shuffled = sorted(people, key=lambda person: hashlib.sha256("/".join(person).encode()).digest())
    return [set(shuffled[start::k]) for start in range(k)]
