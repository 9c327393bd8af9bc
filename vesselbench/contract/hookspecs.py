"""The three hooks. Built-in plugins use them just as anyone's do."""

from collections.abc import Iterable
from typing import Any

import pluggy

from vesselbench.contract.dataset import Dataset
from vesselbench.contract.method import Method
from vesselbench.contract.metric import Metric

PROJECT = "vesselbench"

hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)


@hookspec
def vesselbench_datasets() -> Iterable[Dataset]:  # type: ignore[empty-body]
    """Return the databases that this plugin adds."""


@hookspec
def vesselbench_methods() -> Iterable[Method]:  # type: ignore[empty-body]
    """Return the methods that this plugin adds."""


@hookspec
def vesselbench_metrics() -> Iterable[Metric[Any]]:  # type: ignore[empty-body]
    """Return the metrics that this plugin adds."""
