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
    from vesselbench.acquiring.copies import Copy
    from vesselbench.api.auditing import Audit, audit
    from vesselbench.api.authoring import BrokenContract, check_plugin, new_plugin
    from vesselbench.api.comparing import Comparison, compare
    from vesselbench.api.data import check_data, fetch_data, import_data, list_data
    from vesselbench.api.exporting import export
    from vesselbench.api.leaderboard import (
        Boards,
        add_claim,
        add_entries,
        build_boards,
        check_boards,
    )
    from vesselbench.api.reporting import Report, report
    from vesselbench.api.rescoring import score
    from vesselbench.api.running import demo, run
    from vesselbench.api.segmenting import Segmentation, segment
    from vesselbench.authoring.checks import Check

__all__ = [
    "Array",
    "Audit",
    "Boards",
    "BrokenContract",
    "Case",
    "Check",
    "Comparison",
    "Confusion",
    "Contents",
    "Context",
    "Copy",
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
    "Report",
    "Result",
    "Run",
    "Scores",
    "Segmentation",
    "Setting",
    "Settings",
    "Split",
    "VesselbenchError",
    "add_claim",
    "add_entries",
    "audit",
    "available",
    "build_boards",
    "check_boards",
    "check_data",
    "check_plugin",
    "compare",
    "demo",
    "export",
    "fetch_data",
    "hookimpl",
    "import_data",
    "in_threads",
    "list_data",
    "load_result",
    "new_plugin",
    "report",
    "resize",
    "run",
    "score",
    "segment",
    "written_whole",
]


_LAZY = {
    "acquiring.copies": ["Copy"],
    "api.auditing": ["Audit", "audit"],
    "api.authoring": ["BrokenContract", "check_plugin", "new_plugin"],
    "api.comparing": ["Comparison", "compare"],
    "api.data": ["check_data", "fetch_data", "import_data", "list_data"],
    "api.exporting": ["export"],
    "api.leaderboard": ["Boards", "add_claim", "add_entries", "build_boards", "check_boards"],
    "api.reporting": ["Report", "report"],
    "api.rescoring": ["score"],
    "api.running": ["demo", "run"],
    "api.segmenting": ["Segmentation", "segment"],
    "authoring.checks": ["Check"],
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Import the calls that need NumPy only when they are wanted: `--help` must be quick."""
        for module, names in _LAZY.items():
            if name in names:
                return getattr(import_module(f"vesselbench.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
