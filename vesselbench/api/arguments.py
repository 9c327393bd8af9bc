"""Arguments that several calls take."""

import logging
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from vesselbench.contract.evidence import Masks
from vesselbench.contract.metric import Metric
from vesselbench.registry import Catalogue, Registry, load_registry
from vesselbench.scores.result import Result, find_result, load_result

logger = logging.getLogger(__name__)

Value = TypeVar("Value", str, int)


def load_plugins() -> Registry:
    """Return the registry, with a warning for each plugin that it could not load."""
    registry = load_registry()
    for problem in registry.problems:
        logger.warning("%s", problem)
    return registry


def several(value: Value | Iterable[Value]) -> list[Value]:
    """Return an option that repeats as a list, each value once."""
    many = isinstance(value, Iterable) and not isinstance(value, str)
    return list(dict.fromkeys(value)) if many else [value]  # type: ignore[arg-type, list-item]


def pick_metrics(catalogue: Catalogue[Metric[Any]], names: list[str]) -> list[Metric[Any]]:
    """Return the metrics that `--metric` asks for."""
    if not names:
        return [metric for metric in catalogue.records.values() if metric.takes is not Masks]
    return catalogue.pick(
        n for name in names for n in (catalogue.records if name.casefold() == "all" else [name])
    )


def stored_result(
    result: Result | str | os.PathLike[str], store: str | os.PathLike[str]
) -> tuple[Result, Path]:
    """Return a result, however it was named, and the store that it lies in."""
    folder = Path(store).expanduser()
    if isinstance(result, Result):
        return result, folder
    path = find_result(result, folder).resolve()
    return load_result(path), path.parents[1] if path.parent.name == "results" else folder
