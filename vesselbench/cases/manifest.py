"""A CSV file with a row for each image: its files, its subject and its part."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

from vesselbench.cases.layouts import Found, pair_pictures, subject_in
from vesselbench.cases.names import words_of
from vesselbench.cases.roles import Picture, meaning_of_masks, part_in, role_in
from vesselbench.cases.sheets import sheets
from vesselbench.contract.dataset import Case
from vesselbench.errors import VesselbenchError, bulleted

_COLUMNS = {
    **dict.fromkeys(["subject", "subjectid", "patient", "patientid", "person"], "subject"),
    **dict.fromkeys(["split", "part", "set", "subset", "partition"], "split"),
    **dict.fromkeys(["group", "diagnosis"], "group"),
}
_FILE_WORDS = {"file", "filename", "path", "name"}
_FILLERS = {*_FILE_WORDS, "id", "of", "field", "view", "ground"}
_FILE_COLUMNS = ("photo", "label", "label2", "fov", "mask")
_MOST_LINES_ABOVE = 20


@dataclass(frozen=True)
class Manifest:
    """A table's path, and by line number each row's cells under the columns that we know."""

    path: Path
    rows: Mapping[int, Mapping[str, str]]


def read_manifest(path: Path) -> Manifest | None:
    """Return the table, or None unless it has a column of images and another that we know."""
    found = ((rows, *each) for rows in sheets(path) for each in _headers(rows))
    rows, start, header = next(found, ([], 0, []))
    if twice := {name for name in header if name and header.count(name) > 1}:
        raise VesselbenchError(f"{path} has several columns that could be the {min(twice)}.")
    table = {
        line: {
            name: cell if name in _FILE_COLUMNS else unicodedata.normalize("NFKC", cell)
            for name, cell in zip(header, row + [""] * len(header), strict=False)
        }
        for line, row in enumerate(rows[start:], start=start + 1)
        if any(row[: len(header)])
        and row != rows[start - 1]
        and not row[0].startswith(("#", "```"))
    }
    return Manifest(path, table) if header else None


def _headers(rows: Sequence[Sequence[str]]) -> Iterator[tuple[int, list[str]]]:
    """Yield the line and the columns of each early row that could be the header."""
    for line, row in enumerate(rows[:_MOST_LINES_ABOVE], start=1):
        header = [_column(cell) for cell in row]
        if "photo" not in header:
            header = ["photo" if name == "id" else name for name in header]
        if "photo" in header and set(header) - {"", "photo", "id"}:
            yield line, header


def follow(manifest: Manifest, pictures: Sequence[Picture]) -> list[Found]:
    """Return each row's case. With no column of labels, the folders pair the files."""
    finder, faults = _Finder(manifest.path.parent, pictures), list[str]()
    files: dict[int, dict[str, Path]] = {line: {} for line in manifest.rows}
    for line, row in manifest.rows.items():
        for column, cell in row.items():
            try:
                if column and not cell and column not in ("label2", "group"):
                    raise VesselbenchError(f"its {column} is empty")
                if cell and column in _FILE_COLUMNS:
                    files[line][column] = finder.find(cell, column)
                if column == "split" and not part_in(cell):
                    raise VesselbenchError(f"its split is {cell!r}, not train, val or test")
            except VesselbenchError as error:
                faults.append(f"line {line}: {error}")
    if faults or not files:
        raise VesselbenchError(
            f"{manifest.path} cannot be followed:\n{bulleted(faults or ['it has no rows'])}"
        )

    found = []
    for row, each in zip(
        manifest.rows.values(), _cases(list(files.values()), pictures), strict=True
    ):
        # A spreadsheet drops leading zeros, and a hand changes letter case.
        subject = " ".join(words_of(row.get("subject", ""))) or each.case.subject
        case = replace(each.case, id=row.get("id", each.case.id), subject=subject)
        case = replace(case, group=row.get("group", "").casefold())
        found.append(Found(case, part_in(row.get("split", each.part))))
    return found


def _cases(rows: Sequence[dict[str, Path]], pictures: Sequence[Picture]) -> list[Found]:
    if "mask" in rows[0]:
        role = meaning_of_masks([row["mask"] for row in rows], "label" in rows[0])
        rows = [{role: row["mask"], **row} for row in rows]
    if "label" not in rows[0]:
        paired = {each.case.photo: each for each in pair_pictures(pictures)}
        if strays := [str(row["photo"]) for row in rows if row["photo"] not in paired]:
            raise VesselbenchError(f"These are not among the photos:\n{bulleted(strays)}")
        return [paired[row["photo"]] for row in rows]
    parts = {picture.path: picture.part for picture in pictures}
    ids = [row["photo"].stem for row in rows]
    if len(set(ids)) < len(ids):
        depth = next(
            (n for n in range(2, 9) if len({r["photo"].parts[-n:] for r in rows}) == len(rows)), 1
        )
        ids = ["_".join(row["photo"].with_suffix("").parts[-depth:]) for row in rows]
    return [
        Found(
            Case(
                id,
                row["photo"],
                tuple(row[name] for name in ("label", "label2") if name in row),
                row.get("fov"),
                subject_in(id),
            ),
            parts.get(row["photo"], ""),
        )
        for id, row in zip(ids, rows, strict=True)
    ]


def _column(heading: str) -> str:
    words = words_of(heading)
    if known := [_COLUMNS[word] for word in words if word in _COLUMNS]:
        others = {word for word in words if word not in _COLUMNS}
        return known[0] if others <= {"id", "no", "number", "code", "name", "train", "test"} else ""
    # "image quality" is no column of files.
    if not all(role_in(word) or word in _FILLERS or word in ("1", "2") for word in words):
        return ""
    role = role_in(heading)
    if words == ("id",) or (role == "photo" and "id" in words):
        return "id"
    return "label2" if role == "label" and "2" in words else role or "photo" * bool(words)


class _Finder:
    """Finds a cell's file, whatever its letter case, its slashes, or the machine that it was on."""

    def __init__(self, folder: Path, pictures: Sequence[Picture]) -> None:
        self._folder = folder
        self._by_ending = defaultdict(list)
        for picture in pictures:
            parts = _plain(picture.path.relative_to(folder).as_posix())
            for start in range(len(parts)):
                self._by_ending[parts[start:]].append(picture)
            self._by_ending[words_of(picture.path.stem)].append(picture)
        self._by_path = {_plain(p.path.relative_to(folder).as_posix()): p.path for p in pictures}

    def find(self, cell: str, column: str) -> Path:
        """Return the file that a cell names by its path, its name, or its name less the ending."""
        parts = _plain(cell)
        if parts in self._by_path:
            return self._by_path[parts]
        if len(cell) < 256 and (path := self._folder / cell.replace("\\", "/")).is_file():
            return path
        # A namesake in another folder must not stand in for a missing file.
        endings = [parts[start:] for start in range(max(1, len(parts) - 1))]
        found = next(filter(None, map(self._by_ending.get, [*endings, words_of(cell)])), [])
        fitting = {each.path for each in found if column.startswith(each.role)}
        if len(paths := fitting or {each.path for each in found if each.role != "photo"}) != 1:
            raise VesselbenchError(f"{cell!r} names {'several files' if paths else 'no picture'}")
        return paths.pop()


def _plain(path: str) -> tuple[str, ...]:
    return PureWindowsPath(unicodedata.normalize("NFC", path).casefold()).parts
