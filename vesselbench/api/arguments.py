"""Arguments that several calls take."""

import logging
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from vesselbench.contract.evidence import Masks
from vesselbench.contract.metric import Metric
from vesselbench.errors import VesselbenchError
from vesselbench.registry import Catalogue, Registry, load_registry
from vesselbench.scores.result import Result, find_result, find_results, load_result

logger = logging.getLogger(__name__)

Place = str | os.PathLike[str]


def load_plugins() -> Registry:
    """Return the registry, with a warning for each plugin that it could not load."""
    registry = load_registry()
    for problem in registry.problems:
        logger.warning("%s", problem)
    return registry


def several[Value: (str, int)](value: Value | Iterable[Value]) -> list[Value]:
    """Return an option that repeats as a list, each value once."""
    many = isinstance(value, Iterable) and not isinstance(value, str)
    return list(dict.fromkeys(value)) if many else [value]  # type: ignore[arg-type, list-item]


def several_places(places: Place | Iterable[Place]) -> list[Path]:
    """Return one path or several as a list of absolute paths."""
    given = [places] if isinstance(places, str | os.PathLike) else places
    return [absolute(place) for place in given]


def absolute(place: Place) -> Path:
    """Return a path as a shell would mean it, with its links as they are."""
    return Path(os.path.abspath(Path(place).expanduser()))


def pick_metrics(catalogue: Catalogue[Metric[Any]], names: list[str]) -> list[Metric[Any]]:
    """Return the metrics that `--metric` asks for."""
    if not names:
        return [metric for metric in catalogue.records.values() if metric.takes is not Masks]
    return catalogue.pick(
        n for name in names for n in (catalogue.records if name.casefold() == "all" else [name])
    )


def stored_result(result: Result | Place, store: Place) -> tuple[Result, Path]:
    """Return a result, however it was named, and the store that it lies in."""
    folder = absolute(store)
    if isinstance(result, Result):
        return result, folder
    path = find_result(result, folder).resolve()
    return load_result(path), path.parents[1] if path.parent.name == "results" else folder


def stored_results(
    results: Result | Place | Iterable[Result | Place],
    store: Place,
    preferred: Callable[[Result], bool] = lambda _: True,
) -> list[tuple[Result, Path]]:
    """Return the same for any number. Of several that one name fits, any `preferred` are taken."""
    found: dict[str, tuple[Result, Path]] = {}
    for one in [results] if isinstance(results, Result | str | os.PathLike) else results:
        named = [one] if isinstance(one, Result) else find_results(one, absolute(store))
        pairs = [stored_result(each, store) for each in named]
        found |= {pair[0].id: pair for pair in [p for p in pairs if preferred(p[0])] or pairs}
    if not found:
        raise VesselbenchError("Name at least one result.")
    return list(found.values())
