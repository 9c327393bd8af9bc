"""Pairing a folder's files, or named arrays, with a database's images."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from vesselbench.cases.database import Database
from vesselbench.cases.files import ending
from vesselbench.cases.folders import files_below
from vesselbench.cases.names import Match, Names, without_numbers
from vesselbench.errors import VesselbenchError, bulleted, listed
from vesselbench.folds.splits import named_splits
from vesselbench.submissions.pairs import read_pairs
from vesselbench.submissions.planes import ENDINGS

logger = logging.getLogger(__name__)

_DEEPEST = 3
_BY_HAND = "If the names are not the IDs, map them with --pairs FILE.csv."


@dataclass(frozen=True)
class Pairing:
    """The name of each image's map, by ID, and what is missing or unknown."""

    names: Mapping[str, str]
    faults: Sequence[str]


def list_maps(folder: Path, pattern: str | None) -> list[str]:
    """Return the relative paths of the files in and below a folder that could be maps."""
    if not folder.is_dir():
        raise VesselbenchError(f"{folder} is not a folder. Give the folder that holds the maps.")
    paths = files_below(folder, _DEEPEST)
    usable = sorted(p.relative_to(folder).as_posix() for p in paths if ending(p) in ENDINGS)
    if not usable:
        others = sorted({ending(path) for path in paths} - {""})
        raise VesselbenchError(
            f"{folder} holds no maps{', only ' + ' '.join(others[:8]) if others else ''}. "
            f"Save them as one of: {' '.join(ENDINGS)}"
        )
    chosen = [name for name in usable if pattern is None or _fits(name, pattern)]
    if not chosen:
        raise VesselbenchError(f"No map in {folder} matches {pattern!r}. One is {usable[0]}.")
    return chosen


def pair(
    files: Sequence[str],
    database: Database,
    test: Sequence[str],
    train: Sequence[str],
    pairs: Path | None,
    pattern: str | None = None,
) -> Pairing:
    """Pair names with the test images, which all need one, and the training images."""
    names = Names(database.cases, set(test))
    unknown: list[str] = []
    if pairs:
        matches = {file: Match(id, file) for file, id in read_pairs(pairs, files, names).items()}
    else:
        matches = _identify([file for file in files if "/" not in file], names)
        if not {match.id for match in matches.values()} >= set(test):
            matches = _identify(files, names)
        shapes = {without_numbers(file) for file in matches}
        others = [file for file in files if file not in matches]
        unknown = [file for file in others if without_numbers(file) in shapes]
        if not matches:
            raise VesselbenchError(
                f"No name, such as {files[0]}, holds an ID of {database.name}, such as {test[0]}. "
                f"Check --dataset. {_BY_HAND}"
            )
        if others and not unknown:
            logger.warning("%d other files are left out, such as %s.", len(others), others[0])

    by_id = defaultdict(list)
    for file, match in matches.items():
        by_id[match.id].append(file)
    # "*.png" fits 01.prob.png too, but of the two it names 01.png.
    named = {file for file, match in matches.items() if match.pattern == pattern}
    used = {
        id: [file for file in by_id[id] if file in named] or by_id[id]
        for id in (*test, *train)
        if id in by_id
    }
    if repeated := {id: found for id, found in used.items() if len(found) > 1}:
        raise _several(repeated, matches, by_pattern=not pairs)
    faults = _missing(database, test, by_id)
    if unknown:
        faults.append(f"Unknown in {database.name}: {listed(unknown)}. {_BY_HAND}")
    return Pairing({id: found[0] for id, found in used.items()}, faults)


def _fits(name: str, pattern: str) -> bool:
    name, pattern = name.casefold(), pattern.casefold()
    return fnmatchcase(name if "/" in pattern else name.rpartition("/")[2], pattern)


def _identify(files: Sequence[str], names: Names) -> dict[str, Match]:
    identified = names.identify(files)
    for file, matches in identified.items():
        if len(matches) > 1:
            ids = " or ".join(match.id for match in matches)
            raise VesselbenchError(f"{file} could be image {ids}. {_BY_HAND}")
    return {file: matches[0] for file, matches in identified.items() if matches}


def _several(
    repeated: Mapping[str, Sequence[str]], matches: Mapping[str, Match], by_pattern: bool
) -> VesselbenchError:
    if not by_pattern:
        lines = [f"{id}: {listed(files)}" for id, files in repeated.items()]
        return VesselbenchError(f"--pairs gives these images several files:\n{bulleted(lines)}")
    counts = Counter(match.pattern for match in matches.values())
    patterns = sorted({matches[file].pattern for files in repeated.values() for file in files})
    lines = [f"--pattern '{pattern}' ({counts[pattern]} files)" for pattern in patterns]
    id, files = next(iter(repeated.items()))
    return VesselbenchError(
        f"Image {id} has several files: {listed(files)}. Pick one kind with a pattern, or move "
        f"the others away:\n{bulleted(lines)}"
    )


def _missing(database: Database, test: Sequence[str], present: Collection[str]) -> list[str]:
    missing = [id for id in test if id not in present]
    if not missing:
        return []
    covered = {name: s for name, s in named_splits(database).items() if set(s.test) <= set(present)}
    hint = ""
    if fitting := max(covered, key=lambda name: len(covered[name].test), default=None):
        exact = set(covered[fitting].test) == set(present)
        hint = f" The files {'match' if exact else 'cover'} the test part of --split {fitting}."
    return [f"Missing, {len(missing)} of {len(test)} test images: {listed(missing)}.{hint}"]
