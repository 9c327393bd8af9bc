"""`segment`: vessel masks of one's own photos."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from vesselbench.api.arguments import Place, absolute, load_plugins, several_places
from vesselbench.api.outcome import Progress
from vesselbench.contract.method import DEVICES
from vesselbench.errors import VesselbenchError, require_choice
from vesselbench.models.saved import open_saved
from vesselbench.predictions.process import run_in_process
from vesselbench.segmenting.batch import Batch
from vesselbench.segmenting.targets import Target, find_photos, name_targets
from vesselbench.submissions.provenance import note_training


@dataclass(frozen=True)
class Segmentation:
    """What `segment` returns.

    Attributes:
        written: For each segmented `photo`, the paths of its `mask`, `probabilities` and `overlay`.
        problems: A message for each photo or folder that gave nothing. Always look at it.
    """

    written: list[Target]
    problems: list[str]

    def __str__(self) -> str:
        """Return the line that the command line prints."""
        return f"Photos segmented: {len(self.written)}; problems: {len(self.problems)}."

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""
        written = [{k: path and str(path) for k, path in vars(t).items()} for t in self.written]
        return {"written": written, "problems": self.problems}


def segment(
    photos: Place | Iterable[Place],
    out: Place,
    *,
    model: Place | None = None,
    method: str | None = None,
    store: Place = "runs",
    overlay: bool = False,
    overwrite: bool = False,
    device: str = "auto",
    progress: Callable[[Progress], None] = lambda _: None,
) -> Segmentation:
    """Write each photo's vessel mask and probability map. A bad photo does not stop the others.

    Args:
        photos: Files, and folders to search.
        out: The folder for the outputs.
        model: A fit's folder, its key, or a start that only its key has. By default the shipped
            model.
        method: "FILE.py:NAME", if the fit's method lies in a file.
        store: Where keys are looked up.
        overlay: Whether also to draw the vessels on the photo.
        overwrite: Whether to replace earlier outputs. A photo is never replaced.
        device: auto, cpu, cuda or mps.
        progress: Called as the work goes on.

    Raises:
        VesselbenchError: If the model cannot be used, or an output would replace a photo or
            another output. No picture is then written.
    """
    require_choice("device", device, DEVICES)
    places = several_places(photos)
    if not places:
        raise VesselbenchError("Name at least one photo or folder.")
    folder = absolute(out)
    registry = load_plugins()
    name = method and registry.resolve_method(method)
    saved = open_saved(model, absolute(store), registry.methods)
    if name and name != saved.method:
        raise VesselbenchError(f"The model is one of {saved.method}. Give {name}'s as --model.")
    found, problems = find_photos(places, folder)
    targets = []
    for target in name_targets(found, folder, overlay):
        earlier = next((path for path in target.outputs if os.path.lexists(path)), None)
        if earlier and not overwrite:
            problems.append(f"{earlier} exists. Add --overwrite to replace it.")
        else:
            targets.append(target)
    if not targets:
        return Segmentation([], problems)

    for each in {folder, *(target.mask.parent for target in targets)}:
        note_training(each, saved.train)
    faults = run_in_process(
        Batch(saved, device, targets, registry.files),
        lambda stage, done, total: progress(Progress(stage, "the photos", done, total)),
    )
    written = [target for target, fault in zip(targets, faults, strict=True) if not fault]
    return Segmentation(written, [*problems, *filter(None, faults)])
