"""Working out a run's folds and checking their files, before anything is trained."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from vesselbench.cases.checked import CheckedCase
from vesselbench.cases.database import Database
from vesselbench.cases.fov import FOV_RULE_VERSION
from vesselbench.cases.inspection import (
    check_cases,
    without_absent_observers,
    worst_state,
)
from vesselbench.errors import VesselbenchError, bulleted
from vesselbench.folds.leaks import refuse_leaks
from vesselbench.folds.protocols import Cell, make_cells
from vesselbench.folds.splits import Image, partition
from vesselbench.models.recipe import digest
from vesselbench.scores.convention import Convention
from vesselbench.scores.result import id_words

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    """What a protocol asks for on some databases, whichever the method.

    Attributes:
        protocol: Its name.
        databases: By name.
        splits: Each database's split.
        cells: The cells of the table.
        cases: Every image that any fold uses.
        unscorable: Why a database's test images cannot be scored, for any such database.
    """

    protocol: str
    databases: Mapping[str, Database]
    splits: Mapping[str, str]
    cells: Sequence[Cell]
    cases: Mapping[Image, CheckedCase]
    unscorable: Mapping[str, str]

    def cases_of(self, images: Sequence[Image]) -> list[CheckedCase]:
        """Return these images' cases."""
        return [self.cases[image] for image in images]

    def including(self, images: Sequence[Image]) -> "Plan":
        """Return the plan with these images checked too."""
        new = check_images([image for image in images if image not in self.cases], self.databases)
        return replace(self, cases={**self.cases, **new})

    def describe(
        self, cell: Cell, convention: Convention, method: str, origin: object
    ) -> dict[str, Any]:
        """Return the fields of a cell's result that say what was scored, and how.

        `origin` is whatever tells the result from others of this method, cell and convention.
        """
        images = {image for fold in cell.folds for image in (*fold.train, *fold.test)}
        datasets = sorted({image.dataset for image in images})
        tested = {image.id: self.cases[image] for image in cell.test}
        identity = self._identity(cell, convention)
        source = [*cell.trained_on, "to"] if self.protocol == "cross-db" else []
        words = [method, self.protocol, *source, cell.dataset, digest([identity, origin])[:10]]
        return asdict(convention) | {
            "id": id_words("-".join(words)),
            "method": method,
            "protocol": self.protocol,
            "trained_on": list(cell.trained_on),
            "dataset": cell.dataset,
            "splits": {name: self.splits[name] for name in datasets},
            "identity": identity,
            "data_state": worst_state(self.cases[image].state for image in images),
            "synthetic": any(self.databases[name].dataset.synthetic for name in datasets),
            "subjects": {image.id: image.subject for image in cell.test},
            "input_hashes": {id: case.input_hash for id, case in tested.items()},
            "label_hashes": {
                id: c.label_hashes[convention.observer - 1] for id, c in tested.items()
            },
        }

    def _identity(self, cell: Cell, convention: Convention) -> str:
        def files(images: Sequence[Image], observer: int) -> list[tuple[str, ...]]:
            pairs = zip(images, self.cases_of(images), strict=True)
            return [
                (str(i), c.photo_hash, c.fov_hash, c.label_hashes[observer - 1]) for i, c in pairs
            ]

        folds = [(files(f.train, 1), files(f.test, convention.observer)) for f in cell.folds]
        return digest([self.protocol, folds, FOV_RULE_VERSION, asdict(convention)])


def make_plan(
    protocol: str,
    databases: Sequence[Database],
    splits: Sequence[str],
    folds: int | None,
    observer: int,
) -> Plan:
    """Return the plan, or raise an error for anything that would stop it halfway."""
    by_name = {database.name: without_absent_observers(database) for database in databases}
    parts = partition(list(by_name.values()), splits)
    cells = make_cells(protocol, parts, folds)
    all_folds = [fold for cell in cells for fold in cell.folds]
    trained_on = {image for fold in all_folds for image in fold.train}
    for image in sorted(trained_on):
        database = by_name[image.dataset]
        if not database.cases[image.id].labels:
            raise VesselbenchError(
                f"{protocol} would train on {image}, whose label is missing. "
                f"{database.dataset.withheld_labels} --split val needs only the training part."
            )

    reasons = {
        cell.dataset: why_unscorable(cell.test, by_name[cell.dataset], observer) for cell in cells
    }
    unscorable = {name: reason for name, reason in reasons.items() if reason}
    if observer > 1 and len(unscorable) == len(reasons):
        raise VesselbenchError(f"Nothing could be scored:\n{bulleted(list(unscorable.values()))}")

    images = sorted(trained_on.union(*(cell.test for cell in cells)))
    cases = check_images(images, by_name)
    refuse_leaks(all_folds, cases)

    for database in databases:
        if not database.whole:
            logger.warning(
                "%s has %d of its %d images.",
                database.folder,
                len(database.cases),
                database.dataset.images,
            )
    for reason in unscorable.values():
        logger.warning("%s Its images will be predicted, but not scored.", reason)
    return Plan(protocol, by_name, {p.dataset: p.split for p in parts}, cells, cases, unscorable)


def check_images(
    images: Sequence[Image], databases: Mapping[str, Database]
) -> dict[Image, CheckedCase]:
    """Return each image's checked case, or raise one error that names every file at fault."""
    wanted = [(databases[i.dataset], databases[i.dataset].cases[i.id]) for i in images]
    return dict(zip(images, check_cases(wanted), strict=True))


def why_unscorable(test: Sequence[Image], database: Database, observer: int) -> str:
    """Say which labels these test images lack, if any."""
    lacking = [image.id for image in test if len(database.cases[image.id].labels) < observer]
    if not lacking:
        return ""
    which = f"{len(lacking)} of its {len(test)} test images ({lacking[0]} to {lacking[-1]})"
    if database.cases[lacking[0]].labels:
        return (
            f"{database.name} has no labels by observer {observer} for {which}. Use --observer 1."
        )
    return (
        f"{database.name} has no labels for {which} in {database.folder}. "
        f"{database.dataset.withheld_labels} --split val needs only the training part."
    )
