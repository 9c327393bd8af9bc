"""Multi-feature fusion by label-consistent K-SVD (Yang et al. 2019), and two relatives.

docs/dictionary-methods.md describes them, and each departure from the paper.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from vesselbench import Context, Example, Method, Model, hookimpl
from vesselbench_lcksvd.settings import settings_with

_PAPER = "Yang et al. 2019, Signal, Image and Video Processing"


def _fit(examples: Sequence[Example], context: Context) -> Model:
    from vesselbench_lcksvd.model import fit_model

    return fit_model(examples, context)


def _load(folder: Path, context: Context) -> Model:
    from vesselbench_lcksvd.model import load_model

    return load_model(folder, context)


def _method(name: str, summary: str, citation: str, **defaults: Any) -> Method:
    return Method(
        name,
        summary,
        fit=_fit,
        load=_load,
        settings=settings_with(**defaults),
        tuned_on=("drive", "stare", "hrf"),
        citation=citation,
    )


@hookimpl
def vesselbench_methods() -> list[Method]:
    """Register the paper's method, our improvement on it, and its predecessor."""
    return [
        _method("lcksvd", "Six feature maps fused by label-consistent K-SVD", _PAPER),
        _method(
            "lcksvd-overlap",
            "LC-KSVD fusion with overlapping blocks and a threshold for F1",
            f"After {_PAPER}",
            alpha=3.0,
            beta=1.0,
            refit=True,
            stride=3,
            threshold="f1",
        ),
        _method(
            "ksvd",
            "K-SVD on one feature map, the predecessor of lcksvd",
            "Yang et al. 2018, Applied Optics 57, 7287",
            features="hessian",
            alpha=0.003,
            beta=0.0,
            sparsity=30,
        ),
    ]
