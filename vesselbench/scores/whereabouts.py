"""Where a result's files lie. It is kept beside the result, which names no path."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

from vesselbench.files import read_json, reading, write_json
from vesselbench.scores.result import Result

_FORMAT = 1


@dataclass(frozen=True)
class Whereabouts:
    """The test database's folder and, from `score`, that of the maps with each image's file."""

    data: str | None = None
    maps: str | None = None
    files: dict[str, str] = field(default_factory=dict)

    def write(self, result: Result, store: Path) -> None:
        """Note it in the result's store."""
        write_json(_path(result, store), _FORMAT, asdict(self))

    @classmethod
    def read(cls, result: Result, store: Path) -> "Whereabouts":
        """Return what was noted, which may be nothing."""
        with reading(path := _path(result, store)):
            return cls(**read_json(path, _FORMAT)) if path.exists() else cls()


def _path(result: Result, store: Path) -> Path:
    return store / "whereabouts" / f"{result.id}.json"
