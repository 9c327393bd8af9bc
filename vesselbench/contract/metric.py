"""How a plugin describes a metric."""

from collections.abc import Callable
from dataclasses import dataclass

from vesselbench.contract.evidence import Confusion, Masks, Ranking
from vesselbench.errors import VesselbenchError


@dataclass(frozen=True)
class Metric[Evidence: (Confusion, Ranking, Masks)]:
    """A score, as `vesselbench_metrics` returns it.

    Attributes:
        name: What `--metric` takes, and the key in results.
        summary: One line for `vesselbench list`.
        takes: `Confusion`, `Ranking` or `Masks`. The first two can be pooled over images, and
            are computed by default; the last is always a mean over images.
        compute: Returns the score, or None where the truth alone leaves it undefined. It must
            not return None because of a prediction, or a method could drop its worst images.
        higher_is_better: False for distances and errors.
        citation: The paper to credit.
    """

    name: str
    summary: str
    takes: type[Evidence]
    compute: Callable[[Evidence], float | None]
    higher_is_better: bool = True
    citation: str = ""

    def __post_init__(self) -> None:
        if self.takes not in (Confusion, Ranking, Masks):
            raise VesselbenchError(f"The metric {self.name} must take Confusion, Ranking or Masks.")
