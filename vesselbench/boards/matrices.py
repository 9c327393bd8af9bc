"""Each method's entries across databases, as one matrix."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean

from vesselbench.boards.entries import Entry
from vesselbench.cases.database import DEFAULT_DATASETS
from vesselbench.tables.formats import Table
from vesselbench.tables.text import number


@dataclass(frozen=True)
class Square:
    """An F1, and the board that it stands on."""

    score: float
    board: str


@dataclass(frozen=True)
class Matrix:
    """F1 by training database, and then by test database."""

    kind: str
    method: str
    caption: str
    cells: Mapping[str, Mapping[str, Square | None]]

    @property
    def summary(self) -> str:
        """How it does on databases that it was not trained on."""
        away = [c.score for a, row in self.cells.items() for b, c in row.items() if c and a != b]
        return f"Off the diagonal: mean {number(fmean(away))}, worst {number(min(away))}"

    @property
    def table(self) -> Table:
        """The matrix as text."""
        targets = list(next(iter(self.cells.values())))
        rows = [
            [source, *(number(cell.score if cell else None) for cell in row.values())]
            for source, row in self.cells.items()
        ]
        return Table(["Trained on ↓", *targets], rows, range(1, len(targets) + 1))


def database_order(name: str) -> tuple[int, str]:
    """Return a key that sorts the default databases first."""
    return [*DEFAULT_DATASETS, name].index(name), name


def make_matrices(entries: Iterable[Entry]) -> list[Matrix]:
    """Return a matrix for each method with cross-db entries on the default splits."""
    groups: dict[tuple[str, ...], dict[tuple[str, str], Square]] = defaultdict(dict)
    for entry in entries:
        score, usual = entry.scores.means.get("f1"), set(entry.splits.values()) == {"default"}
        if entry.protocol in ("official", "cross-db") and usual and score is not None:
            how = f"run at budget {entry.budget}" if entry.kind == "run" else "rescored from maps"
            caption = f"F1, {how} {entry.convention.options()}".strip()
            group = groups[entry.kind, entry.variant, caption]
            group["+".join(entry.trained_on), entry.dataset] = Square(score, entry.board)
    matrices = []
    for (kind, method, caption), squares in sorted(
        groups.items(), key=lambda g: (g[0][0] != "run", g[0])
    ):
        if any(source != target for source, target in squares):
            sources, targets = (
                sorted({*each}, key=database_order) for each in zip(*squares, strict=True)
            )
            cells = {a: {b: squares.get((a, b)) for b in targets} for a in sources}
            matrices.append(Matrix(kind, method, caption, cells))
    return matrices
