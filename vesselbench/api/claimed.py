"""The plan that maps made elsewhere claim to follow: their test images, and their training."""

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from vesselbench.api.plan import Plan, check_images, why_unscorable
from vesselbench.cases.database import Database, open_database, open_databases, pick_datasets
from vesselbench.cases.images import read_mask
from vesselbench.cases.inspection import pixel_hash, without_absent_observers, worst_state
from vesselbench.contract.arrays import Mask
from vesselbench.contract.dataset import Dataset
from vesselbench.errors import VesselbenchError
from vesselbench.folds.protocols import Cell, Fold
from vesselbench.folds.splits import Image, partition
from vesselbench.registry import Catalogue
from vesselbench.submissions.exported import Manifest
from vesselbench.submissions.planes import to_planes

logger = logging.getLogger(__name__)


def claimed_plan(
    catalogue: Catalogue[Dataset],
    root: Path,
    dataset: str,
    splits: Sequence[str],
    trained_on: Sequence[str],
    observer: int,
    manifest: Manifest | None = None,
) -> tuple[Plan, list[Image]]:
    """Return a plan of one cell, and the database's training images that are not tested on.

    Its protocol is the one that a run with this training would have, so that their results can
    share an identity. It is "external" if no protocol fits, or the training images are unknown.
    """
    target = without_absent_observers(open_databases(catalogue, [dataset], root)[0])
    sources = {
        d.name: target if d.name == target.name else open_database(d, root)
        for d in pick_datasets(catalogue, trained_on, root)
    }
    databases = {target.name: target} | {name: d for name, d in sources.items() if d}
    own_splits = [split if "=" in split else f"{target.name}={split}" for split in splits]
    parts = {part.dataset: part for part in partition(list(databases.values()), own_splits)}
    own = parts[target.name]
    if manifest:
        if manifest.dataset != target.name or not set(manifest.images) <= set(target.cases):
            raise VesselbenchError(
                f"The folder was exported from {manifest.dataset}, with images that this "
                f"{target.name} lacks."
            )
        if not splits:
            images = tuple(
                Image(target.name, id, target.cases[id].subject) for id in manifest.images
            )
            own = replace(own, split=manifest.split, test=images)
    test = tuple(sorted(own.test))
    if not test:
        raise VesselbenchError(f"The split {own.split} of {target.name} has no test images.")
    if reason := why_unscorable(test, target, observer):
        raise VesselbenchError(reason)

    protocol, train = "external", tuple[Image, ...]()
    if target.name in sources and not set(own.train).isdisjoint(test):
        logger.warning(
            "These test images are training images of %s too. The scores are fair only if each "
            "map came from a model that had not seen its image.",
            target.name,
        )
    elif sources and all(sources.values()) and (len(sources) == 1 or target.name not in sources):
        elsewhere = "cross-db" if len(sources) == 1 else "unseen-db"
        protocol = "official" if target.name in sources else elsewhere
        train = tuple(sorted(image for name in sources for image in parts[name].train))
    names = {name: part.split for name, part in parts.items()} | {target.name: own.split}
    cell = Cell(target.name, (Fold(train, test),))
    plan = Plan(protocol, databases, names, [cell], check_images([*train, *test], databases), {})
    return plan, [image for image in own.train if image not in test]


def read_fovs(given: Mapping[str, Any], database: Database, test: Sequence[str]) -> dict[str, Mask]:
    """Return the fields of view that a caller gave: none, or one for every test image."""
    if given and (missing := [id for id in test if id not in given]):
        raise VesselbenchError(f"fov has no mask for {', '.join(missing)} of {database.name}.")
    fovs = {}
    for id, fov in given.items():
        if isinstance(fov, str | os.PathLike):
            fovs[id] = read_mask(Path(fov))
        else:
            levels = to_planes(fov, f"The field of view of {id}").vessel
            fovs[id] = levels > levels.max() / 2
    return fovs


def with_fovs(plan: Plan, fovs: Mapping[str, Mask]) -> Plan:
    """Return the plan with these fields of view in its hashes, since they change the scores."""
    changed = {
        image: replace(
            plan.cases[image],
            fov_hash=pixel_hash(fovs[image.id]),
            state=worst_state([plan.cases[image].state, "unverified"]),
        )
        for image in plan.cells[0].test
        if image.id in fovs
    }
    return replace(plan, cases={**plan.cases, **changed})
