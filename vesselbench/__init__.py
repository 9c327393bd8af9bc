"""A benchmark harness for retinal vessel segmentation.

This module is the whole public API, for users and for plugins. docs/python.md describes it.
"""

from typing import TYPE_CHECKING

from vesselbench.api.listing import available
from vesselbench.api.outcome import IncompleteRun, Progress, Run
from vesselbench.cases.folders import FileIndex
from vesselbench.contract.arrays import Array, Mask, Photo
from vesselbench.contract.dataset import Case, Contents, Dataset, Split
from vesselbench.contract.evidence import Confusion, Masks, Ranking
from vesselbench.contract.hookspecs import hookimpl
from vesselbench.contract.method import Context, Example, Fundus, Method, Model, Prediction
from vesselbench.contract.metric import Metric
from vesselbench.contract.resizing import resize
from vesselbench.contract.settings import Setting, Settings
from vesselbench.errors import VesselbenchError
from vesselbench.scores.result import FoldResult, Result, Scores, load_result
from vesselbench.threads import in_threads

if TYPE_CHECKING:
    from vesselbench.api.running import demo, run

__all__ = [
    "Array",
    "Case",
    "Confusion",
    "Contents",
    "Context",
    "Dataset",
    "Example",
    "FileIndex",
    "FoldResult",
    "Fundus",
    "IncompleteRun",
    "Mask",
    "Masks",
    "Method",
    "Metric",
    "Model",
    "Photo",
    "Prediction",
    "Progress",
    "Ranking",
    "Result",
    "Run",
    "Scores",
    "Setting",
    "Settings",
    "Split",
    "VesselbenchError",
    "available",
    "demo",
    "hookimpl",
    "in_threads",
    "load_result",
    "resize",
    "run",
]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Import the calls that need NumPy only when they are wanted: `--help` must be quick."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from vesselbench.api import running

        return getattr(running, name)
