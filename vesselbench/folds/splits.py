"""Choosing each database's split, including the two that every database gets."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from vesselbench.cases.database import Database
from vesselbench.contract.dataset import Split
from vesselbench.errors import VesselbenchError, require_choice, unknown_name

_VAL_EVERY = 4


class Image(NamedTuple):
    """Names one image of one database, and whose eye it shows."""

    dataset: str
    id: str
    subject: str

    def __str__(self) -> str:
        return f"{self.dataset}/{self.id}"

    @property
    def person(self) -> tuple[str, str]:
        """The subject, told apart from namesakes in other databases."""
        return self.dataset, self.subject


@dataclass(frozen=True)
class Partition:
    """One database under one named split."""

    dataset: str
    split: str
    train: tuple[Image, ...]
    test: tuple[Image, ...]

    @property
    def images(self) -> tuple[Image, ...]:
        """Both parts together, each image once."""
        return tuple(sorted({*self.train, *self.test}))


def named_splits(database: Database) -> dict[str, Split]:
    """Return a database's own splits, with `val` and `all`."""
    default = database.splits["default"]
    everything = list(dict.fromkeys([*default.train, *database.cases]))
    whole = default if database.dataset.official_split else Split(everything, everything)
    return {**database.splits, "val": _validation_split(database), "all": whole}


def partition(databases: Sequence[Database], choices: Iterable[str]) -> list[Partition]:
    """Apply `--split` values: NAME for every database, or DATASET=NAME for one."""
    chosen = _parse(choices, [database.name for database in databases])
    partitions = []
    for database in databases:
        name = chosen.get(database.name, chosen.get("", "default"))
        splits = {key.casefold(): split for key, split in named_splits(database).items()}
        if name not in splits:
            raise _unknown_split(name, database, databases)
        train, test = (
            tuple(Image(database.name, id, database.cases[id].subject) for id in ids)
            for ids in (splits[name].train, splits[name].test)
        )
        partitions.append(Partition(database.name, name, train, test))
    return partitions


def _validation_split(database: Database) -> Split:
    """Hold out every fourth training subject, counting back from the last, group by group."""
    ids, own = database.splits["default"].train, database.splits.get("val")
    if own and {*own.train, *own.test} <= set(ids):
        return own
    train = [database.cases[id] for id in ids]
    subjects = list(dict.fromkeys(case.subject for case in sorted(train, key=lambda c: c.group)))
    held_out = set(subjects[::-_VAL_EVERY])
    return Split(
        [case.id for case in train if case.subject not in held_out],
        [case.id for case in train if case.subject in held_out],
    )


def _parse(choices: Iterable[str], datasets: Sequence[str]) -> Mapping[str, str]:
    """Return each named dataset's split, and under "" the split of all others."""
    by_folded = {name.casefold(): name for name in datasets}
    chosen: dict[str, str] = {}
    for choice in choices:
        dataset, _, name = (part.strip().casefold() for part in choice.rpartition("="))
        if dataset:
            require_choice("dataset of this run", dataset, by_folded)
        if chosen.setdefault(by_folded.get(dataset, ""), name) != name:
            raise VesselbenchError(
                f"--split is given twice for {dataset or 'all databases'}. Give it once, "
                "or once for each database as DATASET=NAME."
            )
    return chosen


def _unknown_split(name: str, database: Database, others: Sequence[Database]) -> VesselbenchError:
    error = unknown_name(f"split of {database.name}", name, named_splits(database))
    owners = [other.name for other in others if name in other.splits]
    return (
        VesselbenchError(f"{error} To set one database's: --split {owners[0]}={name}")
        if owners
        else error
    )
