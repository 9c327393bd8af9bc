"""A benchmark harness for retinal vessel segmentation.

This module is the whole public API, for users and for plugins. docs/python.md describes it.
"""

from importlib import import_module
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
from vesselbench.files import written_whole
from vesselbench.scores.result import FoldResult, Result, Scores, load_result
from vesselbench.threads import in_threads

if TYPE_CHECKING:
    from vesselbench.api.auditing import Audit, audit
    from vesselbench.api.comparing import Comparison, compare
    from vesselbench.api.exporting import export
    from vesselbench.api.rescoring import score
    from vesselbench.api.running import demo, run
    from vesselbench.api.segmenting import Segmentation, segment

__all__ = [
    "Array",
    "Audit",
    "Case",
    "Comparison",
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
    "Segmentation",
    "Setting",
    "Settings",
    "Split",
    "VesselbenchError",
    "audit",
    "available",
    "compare",
    "demo",
    "export",
    "hookimpl",
    "in_threads",
    "load_result",
    "resize",
    "run",
    "score",
    "segment",
    "written_whole",
]


_LAZY = {
    "Audit": "auditing",
    "Comparison": "comparing",
    "Segmentation": "segmenting",
    "audit": "auditing",
    "compare": "comparing",
    "demo": "running",
    "export": "exporting",
    "run": "running",
    "score": "rescoring",
    "segment": "segmenting",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Import the calls that need NumPy only when they are wanted: `--help` must be quick."""
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"vesselbench.api.{_LAZY[name]}"), name)
