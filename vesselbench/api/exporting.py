"""`export`: a run's maps and masks as ordinary files."""

import os
from collections.abc import Sequence
from pathlib import Path

from vesselbench.api.arguments import stored_result
from vesselbench.errors import VesselbenchError
from vesselbench.files import written_whole
from vesselbench.models.store import StoredFit
from vesselbench.predictions.maps import read_maps
from vesselbench.scores.result import FoldResult, Result
from vesselbench.submissions.exported import ExportedImage, Manifest, write_image
from vesselbench.threads import in_threads


def export(
    result: Result | str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    store: str | os.PathLike[str] = "runs",
) -> list[Path]:
    """Write a run's maps and masks into a folder that `score` reads back to the same numbers.

    Args:
        result: A `Result`, its file, its ID, or a start that only its ID has.
        out: A folder that is new or empty. Several seeds get a folder each inside it.
        store: The run's `out`. A result's file tells it by itself.

    Returns:
        The folder of each seed.

    Raises:
        VesselbenchError: If `out` holds anything, or the store lacks the maps.
    """
    found, store = stored_result(result, store)
    folder = Path(out).expanduser().resolve()
    if found.reading:
        raise VesselbenchError(f"{found.id} was scored from your own maps, which were not copied.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise VesselbenchError(f"{folder} is not empty. Name a new folder: nothing is overwritten.")
    if folder == Path.cwd():
        raise VesselbenchError("Name a new folder, not the one that you are in.")
    seeds = [each["seed"] for each in found.seeds]
    places = {seed: f"seed-{seed}" if len(seeds) > 1 else "" for seed in seeds}
    with written_whole(folder) as draft:
        for seed, place in places.items():
            (draft / place).mkdir(parents=True)
            _write(found, [f for f in found.folds if f.seed == seed], store, draft / place)
        if folder.exists():
            folder.rmdir()
    return [folder / place for place in places.values()]


def _write(result: Result, folds: Sequence[FoldResult], store: Path, folder: Path) -> None:
    fold_of = dict(sorted(((id, fold) for fold in folds for id in fold.test), key=lambda p: p[0]))

    def write(id: str) -> ExportedImage:
        path = StoredFit.at(store, str(fold_of[id].fit)).prediction(result.input_hashes[id])
        if not path.exists():
            raise VesselbenchError(
                f"{store} has no map of {id} for {result.id}. Give the run's --out as --store, "
                "or run it again."
            )
        return write_image(folder, id, read_maps(path)[0], fold_of[id].threshold)

    images = dict(zip(fold_of, in_threads(write, fold_of), strict=True))
    split = result.splits[result.dataset]
    Manifest(result.method, result.trained_on, result.dataset, split, images).write(folder)
