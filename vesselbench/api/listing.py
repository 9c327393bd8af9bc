"""`list`: what is installed, and which databases are present."""

import os
from dataclasses import asdict
from typing import Any

from vesselbench.cases.database import data_root, open_database
from vesselbench.contract.dataset import Dataset
from vesselbench.contract.settings import BUDGETS
from vesselbench.errors import VesselbenchError
from vesselbench.folds.protocols import PROTOCOLS
from vesselbench.folds.splits import named_splits
from vesselbench.registry import Catalogue, load_registry


def available(data: str | os.PathLike[str] | None = None) -> dict[str, Any]:
    """Return what `vesselbench list --json` prints. No image is opened, and torch is not imported.

    Args:
        data: The folder of databases: by default `VESSELBENCH_DATA`, else the user's cache.

    Returns:
        Lists under "methods", "datasets", "metrics" and "protocols", the folder under "data",
        and under "problems" what was wrong with any plugin or database.
    """
    registry, root = load_registry(), data_root(data)
    problems = list(registry.problems)

    def presence(dataset: Dataset) -> dict[str, Any]:
        database = None
        try:
            # Opening a synthetic database would draw its images.
            database = None if dataset.synthetic else open_database(dataset, root)
        except VesselbenchError as error:
            problems.append(str(error))
        return {
            "present": dataset.synthetic or database is not None,
            "synthetic": dataset.synthetic,
            "folder": str(database.folder) if database else None,
            "splits": list(named_splits(database)) if database else [],
            "source": dataset.source,
            "terms": dataset.terms,
        }

    return {
        "methods": [
            _basics(registry.methods, name)
            | {
                "tuned_on": list(method.tuned_on),
                "settings": [
                    {"name": s.name, "help": s.help, **{b: s.under(b) for b in BUDGETS}}
                    for s in method.settings
                ],
            }
            for name, method in registry.methods.records.items()
        ],
        "datasets": [
            _basics(registry.datasets, name) | presence(dataset)
            for name, dataset in registry.datasets.records.items()
        ],
        "metrics": [
            _basics(registry.metrics, name) | {"higher_is_better": metric.higher_is_better}
            for name, metric in registry.metrics.records.items()
        ],
        "protocols": [{"name": name, "summary": summary} for name, summary in PROTOCOLS.items()],
        "data": str(root),
        "problems": problems,
    }


def _basics(catalogue: Catalogue[Any], name: str) -> dict[str, Any]:
    record, plugin = catalogue.records[name], asdict(catalogue.origins[name])
    return {"name": name, "summary": record.summary, "citation": record.citation, "plugin": plugin}
