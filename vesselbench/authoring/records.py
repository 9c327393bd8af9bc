"""The contracts of a metric and of a dataset."""

from pathlib import Path
from typing import Any

import numpy as np

from vesselbench.acquiring.copies import examine
from vesselbench.authoring.checks import Faults, require
from vesselbench.cases.database import open_database
from vesselbench.cases.inspection import check_cases, without_absent_observers
from vesselbench.contract.arrays import Mask
from vesselbench.contract.dataset import Dataset
from vesselbench.contract.method import Example
from vesselbench.contract.metric import Metric
from vesselbench.folds.leaks import refuse_leaks
from vesselbench.folds.protocols import make_cells
from vesselbench.folds.splits import partition
from vesselbench.predictions.maps import Maps
from vesselbench.scores.convention import Convention
from vesselbench.scores.measure import Truth


def check_metric(metric: Metric[Any], example: Example) -> Faults:
    """Score right, wrong, empty and full predictions of a label, and of empty and full truths."""
    faults, label, fov = Faults(), example.label, example.fundus.fov
    wrong = {"shifted": np.roll(label, 9, axis=1), "empty": label & False, "full": label | True}

    def score(truth: Mask, predicted: Mask) -> float | None:
        maps = Maps(predicted * np.uint8(255), predicted)
        return Truth(truth, fov, Convention()).measure(maps, None, [metric]).values[metric.name]

    with faults.trying("scores every prediction"):
        for name, predicted in wrong.items():
            require(
                score(label, predicted) is not None, f"The {name} one would drop out of a mean."
            )
    with faults.trying("takes empty and full truths"):
        for name in ("empty", "full"):
            undefined = {score(wrong[name], each) is None for each in (label, *wrong.values())}
            require(len(undefined) == 1, f"With the {name} truth, None depends on the prediction.")
    with faults.trying("gives the same score twice"):
        require(len({score(label, wrong["shifted"]) for _ in range(2)}) == 1, "It varies.")
    with faults.trying("puts no prediction above the right one"):
        sign, best = 1 if metric.higher_is_better else -1, score(label, label) or 0
        for name, predicted in wrong.items():
            better = sign * ((score(label, predicted) or 0) - best) > 0
            require(not better, f"The {name} one wins. Check higher_is_better.")
    return faults


def check_dataset(dataset: Dataset, root: Path) -> Faults:
    """Open a copy, read all its files, and look for leaks in its splits."""
    faults, database = Faults(), None
    with faults.trying("lists its cases and splits"):
        database = open_database(dataset, root)
        require(database, f"No copy is in {root}. Give --data.")
    if not database:
        return faults
    with faults.trying("has photos, labels and fields of view that fit"):
        copy = examine(database)
        require(copy.state != "broken", " ".join(copy.problems[:3]))
    if any(faults.values()):
        return faults
    database = without_absent_observers(database)
    checked = dict(
        zip(
            database.cases,
            check_cases([(database, c) for c in database.cases.values()]),
            strict=True,
        )
    )
    for name in database.splits:
        with faults.trying(f"keeps training and test apart in the split {name}"):
            (part,) = partition([database], [name])
            (cell,) = make_cells("official", [part])
            refuse_leaks(cell.folds, {image: checked[image.id] for image in part.images})
    return faults
