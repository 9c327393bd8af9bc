"""Pairing photos with labels in plain folders, and in mmsegmentation's and nnU-Net's layouts."""

import json
import logging
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from vesselbench.cases.files import read_bytes
from vesselbench.cases.names import Names, Words
from vesselbench.cases.roles import Picture, meaning_of_masks
from vesselbench.contract.dataset import Case
from vesselbench.errors import VesselbenchError, bulleted

logger = logging.getLogger(__name__)

_EYE = re.compile(r"(?<![^\W\d_])(?:l|r|left|right|od|os)(?![^\W\d_])", re.IGNORECASE)

# For each photo, its files of one role by kind.
_Attached = dict[Picture, dict[Words, Path]]


@dataclass(frozen=True)
class Found:
    """A case, whose labels may be none, and its part: "train", "val", "test" or ""."""

    case: Case
    part: str


def pair_pictures(pictures: Sequence[Picture]) -> list[Found]:
    """Return a case for each photo, or raise one error with every file that fits none."""
    by_role = defaultdict(list)
    for picture in pictures:
        by_role[picture.role].append(picture)
    if masks := by_role.pop("mask", None):
        by_role[meaning_of_masks([mask.path for mask in masks], "label" in by_role)] += masks
    faults: list[str] = []
    photos: dict[tuple[str, Words], Picture] = {}
    for photo in by_role["photo"]:
        if (other := photos.setdefault((photo.part, photo.key), photo)) is not photo:
            faults.append(f"{other.path} and {photo.path} could be one image")
    labels, fovs = (_attach(by_role[role], photos, faults) for role in ("label", "fov"))
    faults += [f"{p.path} has several fields of view" for p, own in fovs.items() if len(own) > 1]
    faults += [f"{p.path} has no field of view" for p in labels if fovs and p not in fovs]
    faults += _lacking_observers(labels)
    if faults:
        raise VesselbenchError(f"These files cannot be paired:\n{bulleted(faults)}")

    recurring = max(Counter(photo.name for photo in photos.values()).values(), default=0) > 1
    ignore = _ignored_value(pictures[0].path) if pictures else None
    found = []
    for photo in photos.values():
        id = f"{photo.part}_{photo.name}" if recurring else photo.name
        own = tuple(path for _, path in sorted(labels.get(photo, {}).items()))
        fov = next(iter(fovs.get(photo, {}).values()), None)
        found.append(
            Found(Case(id, photo.path, own, fov, subject_in(id), ignore=ignore), photo.part)
        )
    return found


def subject_in(id: str) -> str:
    """Return an ID less its eye, so that 07_L and 07_R never lie on two sides of a split."""
    return _EYE.sub("", id).strip(" _-.") or id


def converted(cases: Sequence[Case], found: Sequence[Found]) -> list[Case]:
    """Return a known database's cases with the files of a converted copy, matched by ID."""
    own = {each.case.id: each.case for each in found}
    copies: dict[str, Case] = {}
    for name, matches in Names({case.id: case for case in cases}, ()).identify(own).items():
        for match in matches:
            if len(matches) > 1 or copies.setdefault(match.id, own[name]) is not own[name]:
                raise VesselbenchError(f"It is not clear which of its images {own[name].photo} is.")
    return [
        replace(
            copy,
            id=case.id,
            labels=(*copy.labels, *case.labels[len(copy.labels) :])[: len(case.labels)],
            subject=case.subject,
            group=case.group,
        )
        if (copy := copies.get(case.id))
        else case
        for case in cases
    ]


def _attach(
    pictures: Sequence[Picture], photos: Mapping[tuple[str, Words], Picture], faults: list[str]
) -> _Attached:
    """Give each picture to the photo whose key is the longest start of its own."""
    attached: _Attached = defaultdict(dict)
    in_any_part = defaultdict(list)
    for (_, key), photo in photos.items():
        in_any_part[key].append(photo)
    for picture in pictures:
        starts = (picture.key[:length] for length in range(len(picture.key), 0, -1))
        owners = next(filter(None, (in_any_part.get(start) for start in starts)), [])
        owners = [each for each in owners if picture.part in ("", each.part) or not each.part]
        if len(owners) != 1:
            faults.append(f"{picture.path} has {'several photos' if owners else 'no photo'}")
            continue
        kind = (*picture.kind, *picture.key[len(owners[0].key) :])
        if (other := attached[owners[0]].setdefault(kind, picture.path)) != picture.path:
            faults.append(f"{other} and {picture.path} both belong to {owners[0].path}")
    return attached


def _lacking_observers(labels: _Attached) -> list[str]:
    """Observers count in the order of their names, so none may stand in for an earlier one."""
    fullest = sorted(max(labels.values(), key=len, default={}).items())
    if len(fullest) < 2:
        return []
    logger.warning("The first observer's labels are those like %s.", fullest[0][1])
    return [
        f"{photo.path} lacks a label like {path}"
        for photo, own in labels.items()
        for kind, path in fullest[: len(own)]
        if kind not in own
    ]


def _ignored_value(picture: Path) -> int | None:
    """Return the value that nnU-Net's dataset.json declares as unlabelled."""
    if not (path := picture.parent.parent / "dataset.json").exists():
        return None
    try:
        labels = json.loads(read_bytes(path)).get("labels", {})
        return int(labels["ignore"]) if "ignore" in labels else None
    except (AttributeError, TypeError, ValueError) as error:
        raise VesselbenchError(f"{path} is not nnU-Net's JSON: {error}.") from None
