"""Checking cases before a run: that their files can be read, and whether they are the makers'."""

import csv
import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from vesselbench.cases.cached import cached_fov, cached_label
from vesselbench.cases.checked import CheckedCase, file_hash
from vesselbench.cases.database import Database
from vesselbench.cases.images import read_label_with_ignored, read_mask, read_photo
from vesselbench.cases.reading import read_fundus
from vesselbench.contract.arrays import Mask
from vesselbench.contract.dataset import Case, Dataset
from vesselbench.errors import VesselbenchError, bulleted
from vesselbench.threads import in_threads

STATES = ("verified", "unverified", "altered")


@dataclass(frozen=True)
class Known:
    """The hashes of a file as its makers gave it, and of its pixels if it is a label."""

    sha256: str
    pixels: str


def worst_state(states: Iterable[str]) -> str:
    """Return the state of a set of images: that of its least trustworthy one."""
    return max(states, key=STATES.index)


def pixel_hash(mask: Mask) -> str:
    """Return a hash of a mask's size and pixels, which no way of saving it changes."""
    return hashlib.sha256(repr(mask.shape).encode() + np.packbits(mask).tobytes()).hexdigest()[:16]


def check_cases(wanted: Sequence[tuple[Database, Case]]) -> list[CheckedCase]:
    """Hash and check the cases, or raise one error that names every file at fault."""
    checked, faults = inspect_cases(wanted)
    if faults:
        raise VesselbenchError(
            f"Restore these files from the database's archive:\n{bulleted(faults)}"
        )
    return checked


def inspect_cases(wanted: Sequence[tuple[Database, Case]]) -> tuple[list[CheckedCase], list[str]]:
    """Return the cases that can be read, and what is wrong with the files of the others."""
    known = {database.name: known_files(database.dataset) for database in dict(wanted)}

    def check(pair: tuple[Database, Case]) -> CheckedCase | list[str]:
        database, case = pair
        try:
            return _check(database, case, known[database.name])
        except VesselbenchError as error:
            return _unreadable(case) or [str(error)]

    outcomes = list(in_threads(check, wanted))
    faults = [fault for outcome in outcomes if isinstance(outcome, list) for fault in outcome]
    return [each for each in outcomes if isinstance(each, CheckedCase)], list(dict.fromkeys(faults))


def without_absent_observers(database: Database) -> Database:
    """Drop the labels that a whole copy may lack: a later observer's, or withheld test labels.

    They must be absent altogether. If only some are, those are missing files.
    """
    cases = dict(database.cases)
    observers = max(len(case.labels) for case in cases.values())
    optional = [(observer, list(cases)) for observer in range(observers - 1, 0, -1)]
    if database.dataset.withheld_labels:
        optional.append((0, list(database.splits["default"].test)))
    for observer, ids in optional:
        if not any(path.exists() for id in ids for path in cases[id].labels[observer:]):
            cases |= {id: replace(cases[id], labels=cases[id].labels[:observer]) for id in ids}
    return replace(database, cases=cases)


def files_by_role(case: Case) -> dict[str, Path]:
    """Return a case's files under the names that a table of checksums gives them."""
    labels = {f"label{number}": path for number, path in enumerate(case.labels, start=1)}
    return {"photo": case.photo, **labels, **({"fov": case.fov} if case.fov else {})}


def _check(
    database: Database, case: Case, all_known: Mapping[str, Mapping[str, Known]]
) -> CheckedCase:
    files, known = files_by_role(case), all_known.get(case.id, {})
    hashes = {role: file_hash(path) for role, path in files.items()}
    labels = [role for role in files if role.startswith("label")]
    # The same file with another ignore value is another label.
    meaning = "" if case.ignore is None else f"-{case.ignore}"
    label_hashes = tuple(hashes[role] + meaning for role in labels)
    checked = CheckedCase(case, hashes["photo"], hashes.get("fov", ""), label_hashes, "unverified")
    if all(role in known and hashes[role] == known[role].sha256 for role in files):
        # Known bytes need no decoding to be known readable.
        as_made = database.whole and ("fov" in known) == ("fov" in files)
        return replace(checked, state="verified") if as_made else checked
    # A derived field of view in the cache shows that its photo could be read.
    shape = (read_fundus(case).fov if case.fov else cached_fov(checked)).shape
    pixels = {role: pixel_hash(cached_label(checked, n, shape)[0]) for n, role in enumerate(labels)}
    differs = any(role in known and pixels[role] != known[role].pixels for role in labels)
    for id, other in all_known.items() if differs else ():
        if id != case.id and "label1" in other and other["label1"].pixels == pixels["label1"]:
            raise VesselbenchError(
                f"{case.labels[0]} is the label of image {id}, not of {case.id}. Renumbered files "
                "would mix training and test images."
            )
    return replace(checked, state="altered") if differs else checked


def _unreadable(case: Case) -> list[str]:
    """Try each file by itself, so that a case with several bad ones has them all named."""
    faults = []
    for path in case.files:
        try:
            if path in case.labels:
                read_label_with_ignored(path, case.ignore)
            else:
                (read_photo if path == case.photo else read_mask)(path)
        except VesselbenchError as error:
            faults.append(str(error))
    return faults


def known_files(dataset: Dataset) -> dict[str, dict[str, Known]]:
    """Return what is known of each image's files, by ID and role."""
    known: dict[str, dict[str, Known]] = {}
    if dataset.checksums:
        for row in csv.DictReader(dataset.checksums.read_text("utf-8-sig").splitlines()):
            known.setdefault(row["image"], {})[row["role"]] = Known(row["sha256"], row["pixels"])
    return known
