"""`compare`: whether one method is better than another on the same images."""

import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from vesselbench.api.arguments import several, stored_result
from vesselbench.errors import VesselbenchError, require_choice
from vesselbench.scores.comparison import (
    Difference,
    Spread,
    differences,
    require_comparable,
    spread,
)
from vesselbench.scores.result import Result
from vesselbench.tables.comparison import render_comparison

MOST_RESULTS = 40


@dataclass(frozen=True)
class Comparison:
    """What `compare` returns. Print it for its tables.

    Attributes:
        results: Those compared.
        spreads: For each metric and result, the mean and the spread over seeds.
        differences: For each metric and pair of results, the paired difference and its test.
    """

    results: list[Result]
    spreads: list[Spread]
    differences: list[Difference]

    def __str__(self) -> str:
        """Return the tables that the command line prints."""
        return render_comparison(self.results, self.spreads, self.differences)

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""
        return asdict(self)


def compare(
    results: Iterable[Result | str | os.PathLike[str]],
    *,
    metric: str | Iterable[str] = (),
    store: str | os.PathLike[str] = "runs",
) -> Comparison:
    """Compare every pair of results, paired by subject.

    Args:
        results: Each a `Result`, its file, its ID, or a start that only its ID has.
        metric: By default f1; "all" takes those that every result has.
        store: Where IDs are looked up.

    Raises:
        VesselbenchError: If their test images or conventions differ.
    """
    given = [results] if isinstance(results, str) else results
    found = list({each.id: each for each, _ in (stored_result(r, store) for r in given)}.values())
    if not 2 <= len(found) <= MOST_RESULTS:
        raise VesselbenchError(f"Give 2 to {MOST_RESULTS} different results, not {len(found)}.")
    require_comparable(found)
    known = {name.casefold(): name for result in found for name in result.metrics}
    common = [
        name for name in known.values() if all(r.metrics.get(name) is not None for r in found)
    ]
    wanted = several(metric) or (["f1"] if "f1" in common or not common else common[:1])
    metrics = several(
        n for w in wanted for n in (common if w == "all" else [known.get(w.casefold(), w)])
    )
    for name in metrics:
        require_choice("metric of these results", name, known.values())
    spreads = [spread(result, name) for name in metrics for result in found]
    return Comparison(found, spreads, differences(found, metrics))
