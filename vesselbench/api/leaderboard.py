"""`leaderboard`: adding entries, building the pages, and checking both."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from vesselbench.api.arguments import Place, absolute, load_plugins, several, stored_results
from vesselbench.boards.collection import Entries, conflicts, read_entries
from vesselbench.boards.entering import make_entry
from vesselbench.boards.entries import Claim, Entry, entry_text, parse_entry
from vesselbench.boards.publishing import MARKS, make_pages
from vesselbench.boards.rules import Rules
from vesselbench.errors import VesselbenchError, bulleted, require_choice
from vesselbench.files import written_whole
from vesselbench.folds.protocols import PROTOCOLS
from vesselbench.scores.consistency import parse_figures
from vesselbench.scores.result import Result


@dataclass(frozen=True)
class Boards:
    """What the leaderboard's calls return.

    Attributes:
        folder: The folder of boards.
        entries: How many entries it has, claims included.
        written: The files that this call changed.
    """

    folder: str
    entries: int
    written: list[str]

    def __str__(self) -> str:
        """Return the lines that the command line prints."""
        lines = [f"Wrote {path}" for path in self.written]
        return "\n".join([*lines, f"Entries in {self.folder}: {self.entries}. All is in order."])

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""
        return asdict(self)


def add_entries(
    results: Result | Place | Iterable[Result | Place],
    *,
    citation: str = "",
    url: str = "",
    note: str = "",
    tuned_on: str | Iterable[str] = (),
    overwrite: bool = False,
    store: Place = "runs",
    boards: Place = "leaderboards",
) -> Boards:
    """Write an entry for each result, and rebuild the pages.

    Args:
        results: `Result`s, their files, stores, or the starts of IDs, which may each fit several.
            Of those, the ones made for development are passed over.
        citation: The paper, if the method does not name it.
        url: The code or the paper.
        note: What a reader of the row must know.
        tuned_on: The databases that the settings were chosen on, beyond those that it declares.
        overwrite: Whether to replace an entry of the same method, budget and settings.
        store: Where IDs are looked up.
        boards: The folder of boards.

    Raises:
        VesselbenchError: If any result is refused. Nothing is then written.
    """
    registry = load_plugins()
    rules, new, refusals = Rules(registry), dict[str, Entry](), []
    extras = {"citation": citation, "url": url, "note": note, "tuned_on": several(tuned_on)}
    # Of one model's results, that with the most metrics is kept.
    for result, _ in sorted(
        stored_results(results, store, _is_serious), key=lambda r: -len(r[0].metrics)
    ):
        try:
            entry = make_entry(result, registry, extras)
            reasons = rules.faults(entry)
            if not (reasons or _alike(new.setdefault(entry.file, entry), entry)):
                reasons = ["Another of these has its method, budget and settings. Name just one."]
        except VesselbenchError as error:
            reasons = [str(error)]
        refusals += [f"{result.id}: {reason}" for reason in reasons]
    if refusals:
        raise VesselbenchError(f"Nothing was added:\n{bulleted(refusals)}")
    return _update(absolute(boards), rules, new, overwrite)


def add_claim(
    method: str,
    dataset: str,
    figures: Mapping[str, str | float],
    *,
    citation: str,
    protocol: str = "official",
    split: str = "default",
    trained_on: str | Iterable[str] = (),
    scale: float = 1.0,
    url: str = "",
    note: str = "",
    overwrite: bool = False,
    data: Place | None = None,
    boards: Place = "leaderboards",
) -> Boards:
    """Enter a paper's own figures, which are never ranked. Given acc, se and sp, it audits them.

    Args:
        method: The name in the paper.
        dataset: The database that it tested on.
        figures: By metric, as printed: "0.9550" or "95.50".
        citation: The paper.
        protocol: The nearest protocol, or "external".
        split: The split of the test database.
        trained_on: By default, the test database.
        scale: The share of the native size that it scored at.
        url: The code or the paper.
        note: What a reader of the row must know, such as that the split is a guess.
        overwrite: Whether to replace a claim of the same method and setting.
        data: The folder of databases, which the audit needs.
        boards: The folder of boards.
    """
    from vesselbench.api.auditing import audit

    registry = load_plugins()
    require_choice("protocol", protocol, [*PROTOCOLS, "external"])
    printed = {registry.metrics[name].name: str(text).strip() for name, text in figures.items()}
    parse_figures(printed)
    if not citation:
        raise VesselbenchError("A claim needs its paper. Give --citation.")
    name, verdict = registry.datasets[dataset].name, "not audited"
    # Which images a pool held cannot be told from a paper.
    if {"acc", "se", "sp"} <= set(printed) and protocol != "hybrid-loo":
        tested = "all" if protocol in ("loo", "kfold") else split
        acc, se, sp = (printed[key] for key in ("acc", "se", "sp"))
        verdict = audit(name, acc=acc, se=se, sp=sp, split=tested, scale=scale, data=data).verdict
    sources = sorted(each.name for each in registry.datasets.pick(several(trained_on) or [name]))
    claim = parse_entry(
        {"kind": "claimed", "method": method, "citation": citation, "url": url, "note": note}
        | {"protocol": protocol, "dataset": name, "trained_on": sources, "splits": {name: split}}
        | {"figures": printed, "verdict": verdict}
    )
    return _update(absolute(boards), Rules(registry), {claim.file: claim}, overwrite)


def build_boards(boards: Place = "leaderboards") -> Boards:
    """Check the entries in a folder, and write its README.md and index.html."""
    return _update(_existing(boards), Rules(load_plugins()), {}, overwrite=False)


def check_boards(boards: Place = "leaderboards") -> Boards:
    """Check every entry, and that the pages are up to date. No database is needed.

    Raises:
        VesselbenchError: With each file at fault, and the reason.
    """
    folder, rules = _existing(boards), Rules(load_plugins())
    entries, faults = read_entries(folder, rules)
    _refuse({**faults, **conflicts(entries)}, folder)
    stale = _changed(folder, make_pages(entries.values(), rules.counted))
    _refuse({name: ["It is stale. Run: vesselbench leaderboard build"] for name in stale}, folder)
    return Boards(str(folder), len(entries), [])


def _update(folder: Path, rules: Rules, new: Entries, overwrite: bool) -> Boards:
    entries, faults = read_entries(folder, rules)
    for file, entry in new.items():
        if overwrite or file not in entries:
            entries[file] = entry
            faults = {other: own for other, own in faults.items() if not overwrite or other != file}
        elif not _alike(entries[file], entry):
            faults[file] = ["It would change. To replace it, add --overwrite."]
    for name, mark in MARKS.items():
        if (folder / name).is_file() and mark.encode() not in (folder / name).read_bytes():
            faults[name] = ["It is not ours to replace. Move it, or name another --boards."]
    _refuse({**faults, **conflicts(entries)}, folder)
    texts = {file: entry_text(entry) for file, entry in new.items() if entries[file] is entry}
    changed = _changed(folder, texts | make_pages(entries.values(), rules.counted))
    for name, text in changed.items():
        with written_whole(folder / name) as draft:
            draft.write_bytes(text.encode())
    return Boards(str(folder), len(entries), [str(folder / name) for name in changed])


def _is_serious(result: Result) -> bool:
    return not (result.synthetic or result.budget == "smoke" or "val" in result.splits.values())


def _alike(a: Entry | Claim, b: Entry | Claim) -> bool:
    if isinstance(a, Claim) or isinstance(b, Claim):
        return a == b
    if b.note not in ("", a.note) or b.url not in ("", a.url):
        return False
    return all(a.scores.means.get(name) == mean for name, mean in b.scores.means.items())


def _changed(folder: Path, texts: Mapping[str, str]) -> dict[str, str]:
    """Return the texts that differ from their files, whichever line ends those have."""
    return {
        name: text
        for name, text in texts.items()
        if not (folder / name).is_file() or (folder / name).read_text("utf-8", "replace") != text
    }


def _existing(boards: Place) -> Path:
    if not ((folder := absolute(boards)) / "entries").is_dir():
        raise VesselbenchError(f"{folder} holds no entries. Name the folder of boards as --boards.")
    return folder


def _refuse(faults: Mapping[str, Sequence[str]], folder: Path) -> None:
    if lines := [f"{folder / file}: {why}" for file, own in sorted(faults.items()) for why in own]:
        raise VesselbenchError(f"The boards are not in order:\n{bulleted(lines)}")
