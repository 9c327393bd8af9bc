"""Refusing folds whose training and test images have a subject or a file in common."""

from collections.abc import Iterable, Mapping

from vesselbench.cases.checked import CheckedCase
from vesselbench.cases.images import read_label_with_ignored
from vesselbench.errors import VesselbenchError, bulleted
from vesselbench.folds.protocols import Fold
from vesselbench.folds.splits import Image


def refuse_leaks(folds: Iterable[Fold], cases: Mapping[Image, CheckedCase]) -> None:
    """Raise an error that lists every test image that a fold would have trained on."""
    leaks = [leak for fold in folds for leak in _leaks(fold, cases)]
    if leaks:
        raise VesselbenchError(
            "Training and test images overlap, so the scores would be too high. Remove the "
            "copies, or choose another split (`all` suits only cross-db, unseen-db and the "
            f"leave-out protocols):\n{bulleted(list(dict.fromkeys(leaks)))}"
        )


def _leaks(fold: Fold, cases: Mapping[Image, CheckedCase]) -> Iterable[str]:
    images = set(fold.train)
    people = {image.person: image for image in fold.train}
    photos = {cases[image].photo_hash: image for image in fold.train}
    labels = {label: image for image in fold.train for label in cases[image].label_hashes}
    for image in fold.test:
        checked = cases[image]
        if image in images:
            yield f"{image} is in both parts"
        elif image.person in people:
            yield f"{image} shows the same subject as {people[image.person]}"
        elif checked.photo_hash in photos:
            yield f"{image} has the same photo as {photos[checked.photo_hash]}"
        else:
            for label, path in zip(checked.label_hashes, checked.case.labels, strict=True):
                # Empty labels, like a camera's field-of-view masks, are alike by nature.
                if label in labels and read_label_with_ignored(path, checked.case.ignore)[0].any():
                    yield f"{image} has the same label as {labels[label]}"
