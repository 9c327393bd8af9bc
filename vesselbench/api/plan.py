"""Working out a run's folds and checking their files, before anything is trained."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from vesselbench.cases.database import Database
from vesselbench.cases.inspection import CheckedCase, check_cases, without_absent_observers
from vesselbench.errors import VesselbenchError, bulleted
from vesselbench.folds.leaks import refuse_leaks
from vesselbench.folds.protocols import Cell, make_cells
from vesselbench.folds.splits import Image, partition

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
        cell.dataset: _why_unscorable(cell, by_name[cell.dataset], observer) for cell in cells
    }
    unscorable = {name: reason for name, reason in reasons.items() if reason}
    if observer > 1 and len(unscorable) == len(reasons):
        raise VesselbenchError(f"Nothing could be scored:\n{bulleted(list(unscorable.values()))}")

    images = sorted(trained_on.union(*(cell.test for cell in cells)))
    checked = check_cases([(by_name[i.dataset], by_name[i.dataset].cases[i.id]) for i in images])
    cases = dict(zip(images, checked, strict=True))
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


def _why_unscorable(cell: Cell, database: Database, observer: int) -> str:
    lacking = [image.id for image in cell.test if len(database.cases[image.id].labels) < observer]
    if not lacking:
        return ""
    which = f"{len(lacking)} of its {len(cell.test)} test images ({lacking[0]} to {lacking[-1]})"
    if database.cases[lacking[0]].labels:
        return (
            f"{database.name} has no labels by observer {observer} for {which}. Use --observer 1."
        )
    return (
        f"{database.name} has no labels for {which} in {database.folder}. "
        f"{database.dataset.withheld_labels} --split val needs only the training part."
    )
