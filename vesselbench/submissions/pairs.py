"""`--pairs`: a table that says which file is which image."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection
from itertools import permutations
from pathlib import Path

from vesselbench.cases.names import Names
from vesselbench.cases.sheets import sheets
from vesselbench.errors import VesselbenchError, bulleted

_MOST_COLUMNS = 12

# For each line that names a file or an ID: its number, its two cells, and what they stand for.
Reading = list[tuple[int, str, str, str | None, str | None]]


def read_pairs(path: Path, files: Collection[str], names: Names) -> dict[str, str]:
    """Return each listed file's image ID. The columns are told by what they hold."""
    find_file = _file_finder(files)
    readings = [reading for rows in sheets(path) for reading in _readings(rows, find_file, names)]
    best = max(readings, key=lambda reading: len(_paired(reading)), default=[])
    pairs = _paired(best)
    if not pairs:
        raise VesselbenchError(
            f"No row of {path} has both the name of a map in the folder and an image ID, "
            "such as: 0.png,01"
        )
    if any(len(other) == len(pairs) and other != pairs for other in map(_paired, readings)):
        raise VesselbenchError(
            f"More than one column of {path} could hold the IDs. Head the right one with: id"
        )
    if faults := _faults(best):
        raise VesselbenchError(f"{path} cannot be followed:\n{bulleted(faults)}")
    return pairs


def _readings(
    rows: list[list[str]], find_file: Callable[[str], str | None], names: Names
) -> list[Reading]:
    """Read the rows with each pair of columns that could be the files and the IDs."""
    width = min(_MOST_COLUMNS, max(map(len, rows), default=0))
    rows = [row[:width] + [""] * (width - len(row)) for row in rows]
    files = [[find_file(cell) for cell in row] for row in rows]
    ids = [[names.exactly(cell) for cell in row] for row in rows]
    headed = {n for row in rows for n, cell in enumerate(row) if cell.casefold() == "id"}
    return [
        [
            (line + 1, row[a], row[b], files[line][a], ids[line][b])
            for line, row in enumerate(rows)
            if files[line][a] or (ids[line][b] and row[a])
        ]
        for a, b in permutations(range(width), 2)
        if b in headed or not headed
    ]


def _paired(reading: Reading) -> dict[str, str]:
    return {file: id for *_, file, id in reading if file and id}


def _faults(reading: Reading) -> list[str]:
    faults, seen = [], dict[str, str]()
    for line, file_cell, id_cell, file, id in reading:
        if not file:
            faults.append(f"line {line}: {file_cell!r} is not the name of one map in the folder")
        elif not id:
            faults.append(f"line {line}: {id_cell!r} is no image's ID")
        elif seen.setdefault(file, id) != id:
            faults.append(f"line {line}: {file} is already image {seen[file]}")
    return faults


def _file_finder(files: Collection[str]) -> Callable[[str], str | None]:
    """Return a function that finds a file by its path or name, with or without its ending."""

    def plain(name: str) -> str:
        return unicodedata.normalize("NFC", name).casefold().replace("\\", "/")

    owners = defaultdict(set)
    for file in files:
        for name in (plain(file), plain(file).rpartition("/")[2]):
            owners[name].add(file)
            owners[name.rpartition(".")[0]].add(file)

    def find(cell: str) -> str | None:
        found = owners.get(plain(cell)) or owners.get(plain(cell).rpartition("/")[2], set())
        return next(iter(found)) if len(found) == 1 and cell else None

    return find
