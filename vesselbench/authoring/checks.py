"""One point of the contract, and whether a record keeps it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from vesselbench.errors import VesselbenchError, describe


@dataclass(frozen=True)
class Check:
    """One point of the contract.

    Attributes:
        record: The name of the method, dataset or metric.
        point: What it must do.
        fault: Why it does not, or "".
    """

    record: str
    point: str
    fault: str

    @property
    def passed(self) -> bool:
        """Whether there is no fault."""
        return not self.fault

    def __str__(self) -> str:
        """Return the line that the command line prints."""
        return f"{self.record} {self.point}: {f'FAILED. {self.fault}' if self.fault else 'ok'}"


class Faults(dict[str, str]):
    """Each point that was tried, with its fault or ""."""

    @contextmanager
    def trying(self, point: str) -> Iterator[None]:
        """Note whatever the block raises as this point's fault."""
        self.setdefault(point, "")
        try:
            yield
        except Exception as error:
            self[point] = self[point] or describe(error)


def require(condition: object, fault: str) -> None:
    """Raise this fault unless the condition holds."""
    if not condition:
        raise VesselbenchError(fault)
