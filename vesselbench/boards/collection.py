"""A folder of entries, and what they must keep to among themselves."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from vesselbench.boards.entries import Claim, Entry, read_entry
from vesselbench.boards.rules import Rules
from vesselbench.cases.folders import files_below
from vesselbench.errors import VesselbenchError

MOST_ENTRIES = 10_000

# By their paths in the folder of boards.
Entries = Mapping[str, Entry | Claim]


def read_entries(
    folder: Path, rules: Rules
) -> tuple[dict[str, Entry | Claim], dict[str, list[str]]]:
    """Return the sound entries, and what is wrong with each other file."""
    paths = files_below(folder / "entries")
    if len(paths) > MOST_ENTRIES:
        raise VesselbenchError(f"{folder} holds more than the limit of {MOST_ENTRIES:,} entries.")
    entries, faults = {}, {}
    for path in paths + sorted(folder.glob("[!.]*.json")):
        if path.name.casefold() in ("thumbs.db", "desktop.ini"):
            continue
        file = path.relative_to(folder).as_posix()
        try:
            entries[file] = read_entry(path)
            reasons = rules.faults(entries[file])
        except VesselbenchError as error:
            reasons = [str(error)]
        if reasons:
            faults[file] = reasons
    return {file: entry for file, entry in entries.items() if file not in faults}, faults


def conflicts(entries: Entries) -> dict[str, list[str]]:
    """Return the entries that are misplaced, repeat another, or disagree with their board."""
    faults: dict[str, list[str]] = defaultdict(list)
    boards: dict[str, dict[str, Entry]] = defaultdict(dict)
    for file, entry in entries.items():
        if file != entry.file:
            taken = entry.file in entries
            faults[file].append(
                f"It {'is a duplicate of' if taken else 'belongs in'} {entry.file}."
            )
        elif isinstance(entry, Entry):
            boards[entry.board][file] = entry
    for board in boards.values():
        for file, reason in _within(board):
            faults[file].append(reason)
    return faults


def _within(board: Mapping[str, Entry]) -> Iterator[tuple[str, str]]:
    first: dict[object, str] = {}
    for file, entry in board.items():
        scores = tuple(own[entry.ranked_by] for _, own in sorted(entry.scores.per_image.items()))
        # Methods that find nothing, or everything, score alike by nature.
        if len(set(scores)) > 1 and first.setdefault(scores, file) != file:
            yield file, f"It is a duplicate: {first[scores]} has the very same scores."
    yield from _outliers(
        board,
        "images",
        lambda e: (sorted(e.train), sorted(map(sorted, e.folds)), sorted(e.subjects.items())),
    )
    verified = {file: entry for file, entry in board.items() if entry.data_state == "verified"}
    yield from _outliers(
        {file: entry for file, entry in verified.items() if entry.counts},
        "numbers of vessel and background pixels",
        lambda e: sorted(
            {(id, c[0] + c[2], c[1] + c[3]) for id, own in e.counts.items() for c in own}
        ),
    )
    yield from _outliers(
        {file: entry for file, entry in verified.items() if entry.second_observer},
        "second observer's scores",
        lambda entry: entry.second_observer and entry.second_observer.means.get("f1"),
    )


def _outliers(
    board: Mapping[str, Entry], what: str, fact: Callable[[Entry], object]
) -> Iterator[tuple[str, str]]:
    facts = {file: repr(fact(entry)) for file, entry in board.items()}
    for usual, _ in Counter(facts.values()).most_common(1):
        example = next(file for file, own in facts.items() if own == usual)
        for file in (file for file, own in facts.items() if own != usual):
            yield file, f"Its {what} are not those of {example}, on the same board."
