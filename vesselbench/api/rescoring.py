"""`score`: a result from maps that were made elsewhere."""

import logging
import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from vesselbench.api.arguments import absolute, load_plugins, pick_metrics, several
from vesselbench.api.claimed import claimed_plan, read_fovs, with_fovs
from vesselbench.api.outcome import Progress, Run
from vesselbench.api.plan import Plan
from vesselbench.cases.database import data_root, pick_datasets
from vesselbench.errors import VesselbenchError, require_choice
from vesselbench.models.store import Threshold
from vesselbench.predictions.maps import Maps
from vesselbench.scores.convention import Convention
from vesselbench.scores.interpreting import Interpreter
from vesselbench.scores.result import FoldResult, Result, save_result
from vesselbench.scores.submitted import Examiner, Measured
from vesselbench.scores.tally import summarise
from vesselbench.scores.whereabouts import Whereabouts
from vesselbench.submissions.encoding import RAW, Encoding
from vesselbench.submissions.exported import MANIFEST, Manifest, read_image
from vesselbench.submissions.geometry import GEOMETRIES, fitted
from vesselbench.submissions.provenance import noted_training
from vesselbench.submissions.source import Predictions, open_source

logger = logging.getLogger(__name__)

_LONGEST_NAME = 64


def score(
    predictions: Predictions,
    dataset: str,
    *,
    split: str | Iterable[str] = (),
    threshold: float | None = None,
    name: str | None = None,
    trained_on: str | Iterable[str] = (),
    pattern: str | None = None,
    pairs: str | os.PathLike[str] | None = None,
    encoding: str | None = None,
    invert: bool = False,
    geometry: str | None = None,
    fov: Mapping[str, Any] | None = None,
    metric: str | Iterable[str] = (),
    region: str = "fov",
    aggregate: str = "mean",
    observer: int = 1,
    scale: float = 1.0,
    data: str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] = "runs",
    progress: Callable[[Progress], None] = lambda _: None,
) -> Run:
    """Score maps or masks of a database's test images. The `Run` has one result.

    Args:
        predictions: A folder, or a dict from image IDs (or file names) to arrays.
        dataset: The database.
        split: Its split's name. "DATASET=NAME" gives that of a database in `trained_on`.
        threshold: A probability, or a score under the encoding "raw". By default it comes from
            the training images' maps if they are there, and is else 0.5.
        name: The method's name. With one, the result is stored under `out`.
        trained_on: The databases that the method was trained on.
        pattern: A shell glob that picks files by name.
        pairs: A CSV file of file names and image IDs.
        encoding: mask, probability, logit, raw or LOW:HIGH. By default the values tell.
        invert: Whether low values are vessel.
        geometry: For maps of another size: resize, crop-center, crop-corner or transpose.
        fov: Fields of view to use in place of the database's, as arrays or paths by image ID.
        metric: By default, the confusion and ranking metrics; "all" adds the rest.
        region: fov or image.
        aggregate: mean or pooled.
        observer: Whose labels are the truth.
        scale: Score at this share of the native size.
        data: The folder of databases: by default `VESSELBENCH_DATA`, else the user's cache.
        out: The store.
        progress: Called as the work goes on.

    Raises:
        VesselbenchError: If any map is missing, unreadable or in doubt. Nothing is then scored.
    """
    registry = load_plugins()
    metrics = pick_metrics(registry.metrics, several(metric))
    convention = Convention(region, aggregate, observer, float(scale))
    declared = Encoding.parse(encoding) if encoding else None
    _check_options(threshold, declared, geometry, name)
    folder = Path(predictions).expanduser() if isinstance(predictions, str | os.PathLike) else None
    manifest = None
    if (
        folder
        and (folder / MANIFEST).exists()
        and not any([pattern, pairs, encoding, invert, geometry])
    ):
        manifest = Manifest.read(folder)

    seen = noted_training(folder) if folder else set()
    noted = {image.partition("/")[0] for image in seen} & set(registry.datasets.records)
    root = data_root(data)
    named = pick_datasets(registry.datasets, several(trained_on), root)
    sources = several([*(each.name for each in named), *sorted(noted)])
    plan, train = claimed_plan(
        registry.datasets,
        root,
        dataset,
        several(split),
        several(trained_on),
        observer,
        manifest,
    )
    (cell,) = plan.cells
    database, test = plan.databases[cell.dataset], [image.id for image in cell.test]
    if leaked := [image.id for image in cell.test if str(image) in seen]:
        raise VesselbenchError(
            f"The model that made these maps was trained on {len(leaked)} of the {len(test)} test "
            f"images of {cell.dataset}, such as {leaked[0]}. Score it on another database."
        )
    if threshold is not None or (sources and cell.dataset not in sources):
        train = []

    def examiner(plan: Plan) -> Examiner:
        cases = {i.id: case for i, case in plan.cases.items() if i.dataset == cell.dataset}
        return Examiner(
            cases,
            fovs,
            convention,
            metrics,
            lambda done, total: progress(Progress("scoring", "the maps", done, total)),
        )

    fovs = read_fovs(fov or {}, database, test)
    if folder and manifest:
        measured, thresholds = _measure_export(folder, manifest, examiner(plan), test, threshold)
        found, sources, files = "export", sources or manifest.trained_on, {}
    else:
        table = Path(pairs).expanduser() if pairs else None
        source = open_source(predictions, database, test, [i.id for i in train], pattern, table)
        train = [image for image in train if image.id in source.pairing.names]
        interpreter = Interpreter(
            source, examiner(plan.including(train)), declared, invert, geometry, threshold
        )
        measured, settled, chosen = interpreter.measure(test, [image.id for image in train])
        found, thresholds = str(settled), dict.fromkeys(test, chosen)
        files = {id: source.pairing.names[id] for id in test}
        if threshold is not None and chosen.value is None:
            logger.warning("The files are masks, so --threshold changes nothing.")

    method = name or (
        manifest.method if manifest else folder.resolve().name if folder else "arrays"
    )
    reading = {"encoding": found, "invert": invert, "geometry": geometry}
    result = _result(with_fovs(plan, fovs), examiner(plan), measured, thresholds, method, reading)
    result = replace(result, trained_on=sorted(sources))
    if name:
        store, maps = absolute(out), str(absolute(folder)) if folder else None
        save_result(result, store)
        Whereabouts(str(database.folder), maps, files).write(result, store)
    return Run([result], trained=0, reused=0, problems=[])


def _check_options(
    threshold: float | None, encoding: Encoding | None, geometry: str | None, name: str | None
) -> None:
    if threshold is not None and not (
        0 <= threshold <= 1 or (encoding == RAW and math.isfinite(threshold))
    ):
        raise VesselbenchError(
            f"--threshold is a probability from 0 to 1, not {threshold:g}: a grey level of 128 is "
            "128/255 = 0.5. For scores on their own scale, add --encoding raw."
        )
    if geometry is not None:
        require_choice("geometry", geometry, GEOMETRIES)
    if name is not None and not (
        name.strip() and name.isprintable() and len(name) <= _LONGEST_NAME
    ):
        raise VesselbenchError(f"--name must be one line of 1 to {_LONGEST_NAME} characters.")


def _measure_export(
    folder: Path, manifest: Manifest, examiner: Examiner, test: Sequence[str], given: float | None
) -> tuple[Measured, dict[str, Threshold]]:
    if missing := [id for id in test if id not in manifest.images]:
        raise VesselbenchError(
            f"{folder} lacks {', '.join(missing)}. It was exported from --split {manifest.split}."
        )
    images = {id: manifest.images[id] for id in test}
    if given is not None:
        images = {id: replace(i, threshold=given) if i.scores else i for id, i in images.items()}

    def read(id: str, shape: tuple[int, ...]) -> Maps:
        return fitted(read_image(folder, id, images[id]), shape, None, f"The map of {id}")

    levels = {id: image.threshold for id, image in images.items()}
    source = "training images" if given is None else "given"
    thresholds = {id: Threshold(v, "method" if v is None else source) for id, v in levels.items()}
    return examiner.measure(levels, read, confined=True), thresholds


def _result(
    plan: Plan,
    examiner: Examiner,
    measured: Measured,
    thresholds: Mapping[str, Threshold],
    method: str,
    reading: dict[str, Any],
) -> Result:
    (cell,) = plan.cells
    subjects = {image.id: image.subject for image in cell.test}
    scores, _ = summarise([measured.tally], subjects, examiner.metrics)
    observer = measured.observer
    train = [str(image) for image in cell.folds[0].train]
    folds = [
        FoldResult(None, None, train, list(ids), threshold.value, threshold.source)
        for threshold, ids in groupby(thresholds, thresholds.__getitem__)
    ]
    return Result(
        **vars(scores),
        **plan.describe(cell, examiner.convention, method, [scores.per_image, reading]),
        second_observer=summarise([observer], subjects, examiner.metrics)[0]
        if observer.values
        else None,
        seeds=[],
        folds=folds,
        counts={id: [counts] for id, counts in measured.tally.counts.items()},
        reading=reading,
    )
