"""One's own database, which needs no plugin: its cases and its splits."""

import logging
from collections.abc import Sequence
from pathlib import Path

from vesselbench.cases.folders import files_below
from vesselbench.cases.layouts import Found, pair_pictures
from vesselbench.cases.manifest import Manifest, follow, read_manifest
from vesselbench.cases.names import words_of
from vesselbench.cases.roles import find_pictures
from vesselbench.contract.dataset import Contents, Split
from vesselbench.errors import VesselbenchError, bulleted

logger = logging.getLogger(__name__)

_MANIFEST_HELP = "a column headed image, and one headed label, subject or split"


def read_own(place: Path) -> Contents:
    """Read a folder, or a manifest."""
    manifest = _manifest_in(place) if place.is_dir() else read_manifest(place)
    if manifest:
        found = follow(manifest, find_pictures(manifest.path.parent))
    elif place.is_dir():
        found = pair_pictures(find_pictures(place))
    else:
        raise VesselbenchError(f"{place} is no folder, nor a CSV file with {_MANIFEST_HELP}.")
    found = sorted(_labelled(found, place), key=_counting_order)
    return Contents([each.case for each in found], _splits(found, place))


def _manifest_in(folder: Path) -> Manifest | None:
    tables = [path for path in files_below(folder) if path.suffix.lower() in (".csv", ".tsv")]
    read = {path: read_manifest(path) if path.stat().st_size else None for path in tables}
    manifests = [manifest for manifest in read.values() if manifest]
    if len(manifests) > 1:
        raise VesselbenchError(
            "Each of these could be its manifest. Join them, or give one as the --dataset:\n"
            + bulleted([str(manifest.path) for manifest in manifests])
        )
    if read and not manifests:
        logger.warning("%s is not used. A manifest has %s.", tables[0], _MANIFEST_HELP)
    return manifests[0] if manifests else None


def _labelled(found: Sequence[Found], place: Path) -> list[Found]:
    """Leave out a test part that has no labels at all, as nnU-Net's often has."""
    labelled = [each for each in found if each.case.labels]
    if not labelled:
        raise VesselbenchError(
            f"{place} holds no photos with labels. Put them into the folders images and labels, "
            "under the same names, or list them in a CSV file with those columns."
        )
    withheld = all(each.part != "test" for each in labelled)
    unlabelled = [each for each in found if not each.case.labels]
    if lacking := [str(e.case.photo) for e in unlabelled if not (withheld and e.part == "test")]:
        raise VesselbenchError(f"These photos have no label:\n{bulleted(lacking)}")
    if unlabelled:
        logger.warning("The test photos of %s have no labels, and are left out.", place)
    return labelled


def _counting_order(found: Found) -> tuple[list[str], str]:
    return [
        word.zfill(20) if word.isdigit() else word for word in words_of(found.case.id)
    ], found.case.id


def _splits(found: Sequence[Found], place: Path) -> dict[str, Split]:
    train, val, test, rest = (
        [each.case.id for each in found if each.part == part]
        for part in ("train", "val", "test", "")
    )
    if rest and len(rest) < len(found):
        raise VesselbenchError(f"These are in neither train, val nor test:\n{bulleted(rest)}")
    if train and val and test:
        return {"default": Split(train + val, test), "val": Split(train, val)}
    if len(parts := [part for part in (train, val, test) if part]) == 2:
        return {"default": Split(*parts)}
    subjects = list(dict.fromkeys(each.case.subject for each in found))
    first = set(subjects[: -(-len(subjects) // 2)])
    logger.warning("%s names no split, so the first half of its subjects are for training.", place)
    halves = ([e.case.id for e in found if (e.case.subject in first) == side] for side in (1, 0))
    return {"default": Split(*halves)}
