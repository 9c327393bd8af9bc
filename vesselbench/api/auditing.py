"""`audit`: which region a paper's scores could have come from."""

import os
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from vesselbench.api.arguments import load_plugins
from vesselbench.api.claimed import claimed_plan
from vesselbench.cases.checked import CheckedCase
from vesselbench.cases.database import data_root
from vesselbench.cases.inspection import worst_state
from vesselbench.predictions.counting import count_confusion
from vesselbench.scores.consistency import (
    UNDECIDED,
    Figure,
    Finding,
    examine,
    parse_figures,
    require_solver,
    verdict,
)
from vesselbench.scores.convention import AGGREGATES, REGIONS, Convention
from vesselbench.scores.truths import read_truth
from vesselbench.tables.audit import render_audit
from vesselbench.threads import in_threads


@dataclass(frozen=True)
class Audit:
    """What `audit` returns. Print it for its table.

    Attributes:
        verdict: Where the scores are possible: "fov", "image", "both", "neither" or "cannot tell".
        findings: For each `region` and `aggregate`, the `answer`, with a `reason` if it is
            "cannot tell".
        figures: The `value` and `tolerance` of "acc", "se" and "sp".
        dataset: The database.
        split: Its split.
        images: How many test images that has.
        observer: Whose labels were counted.
        scale: The size that they were counted at.
    """

    verdict: str
    findings: list[Finding]
    figures: dict[str, Figure]
    dataset: str
    split: str
    images: int
    observer: int
    scale: float

    def __str__(self) -> str:
        """Return the table that the command line prints."""
        size = "native size" if self.scale == 1 else f"scale {self.scale:g}"
        counted = f"{self.images} images, observer {self.observer}, {size}"
        where = f"{self.dataset} (split {self.split}, {counted})"
        return render_audit(where, self.figures, self.findings, self.verdict)

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""
        return asdict(self)


def audit(
    dataset: str,
    *,
    acc: str | float,
    se: str | float,
    sp: str | float,
    split: str = "default",
    observer: int = 1,
    scale: float = 1.0,
    data: str | os.PathLike[str] | None = None,
) -> Audit:
    """Say whether a paper's scores are possible inside the field of view or over the whole image.

    Args:
        dataset: The database that the paper tested on.
        acc: Its accuracy, as printed: "0.9550" or "95.50". A float loses its trailing zeros, and
            so some of the test's power.
        se: Its sensitivity.
        sp: Its specificity.
        split: The split whose test part it used; "all" for leave-one-out.
        observer: Whose labels were its truth.
        scale: The share of the native size that it scored at.
        data: The folder of databases: by default `VESSELBENCH_DATA`, else the user's cache.
    """
    figures = parse_figures({"acc": acc, "se": se, "sp": sp})
    conventions = {region: Convention(region, "mean", observer, float(scale)) for region in REGIONS}
    require_solver()
    plan, _ = claimed_plan(load_plugins().datasets, data_root(data), dataset, [split], [], observer)
    (cell,) = plan.cells
    cases = plan.cases_of(cell.test)
    altered = worst_state(case.state for case in cases) == "altered"
    findings = []
    for region, convention in conventions.items():
        counts = list(in_threads(partial(_classes, convention), cases))
        derived = region == "fov" and not all(case.case.fov for case in cases)
        findings += [
            Finding(region, aggregate, UNDECIDED, "a label here differs from the makers'")
            if altered
            else examine(figures, counts, region, aggregate, derived)
            for aggregate in AGGREGATES
        ]
    name = cell.dataset
    return Audit(
        verdict(findings),
        findings,
        figures,
        name,
        plan.splits[name],
        len(cases),
        observer,
        float(scale),
    )


def _classes(convention: Convention, case: CheckedCase) -> tuple[int, int]:
    truth = read_truth(case, convention)
    counts = count_confusion(truth.label, truth.label, truth.region)
    return counts.tp, counts.tn
