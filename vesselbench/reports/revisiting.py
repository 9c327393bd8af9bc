"""Reading a result's maps and truths again, for its curves and overlays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from vesselbench.cases.checked import CheckedCase
from vesselbench.cases.database import Database
from vesselbench.cases.images import read_photo
from vesselbench.cases.inspection import check_cases
from vesselbench.contract.arrays import Array, Mask, Photo
from vesselbench.contract.evidence import Ranking
from vesselbench.contract.resizing import resize
from vesselbench.errors import VesselbenchError
from vesselbench.models.store import StoredFit
from vesselbench.predictions.counting import RankingPool, count_confusion, count_ranking
from vesselbench.predictions.maps import Maps, read_maps
from vesselbench.scores.measure import shrink
from vesselbench.scores.result import Result
from vesselbench.scores.truths import read_truth
from vesselbench.scores.whereabouts import Whereabouts
from vesselbench.submissions.encoding import Decoder, Encoding
from vesselbench.submissions.exported import Manifest, read_image
from vesselbench.submissions.geometry import fitted
from vesselbench.submissions.planes import read_planes
from vesselbench.threads import in_threads

# Dense near 0, where a good method's ROC curve does all its rising.
FALSE_POSITIVE_RATES = np.linspace(0, 1, 401) ** 3
RECALLS = np.linspace(0, 1, 401)

# A threshold that is stored as a probability may move a few tied pixels.
_MOST_DRIFT = 0.02


@dataclass(frozen=True, eq=False)
class Errors:
    """One image, with its truth and prediction inside the region."""

    id: str
    photo: Photo
    truth: Mask
    predicted: Mask


@dataclass(frozen=True, eq=False)
class Revisit:
    """The first seed's sensitivity and precision along the curves, and its best and worst image."""

    curves: Array | None
    extremes: Sequence[Errors]


def revisit(result: Result, database: Database, store: Path, metric: str, rising: bool) -> Revisit:
    """Return what the figures show. `metric` picks the images; more is better if `rising`."""
    if not set(result.per_image) <= set(database.cases):
        raise VesselbenchError(f"{database.folder} lacks some of its images.")
    wanted = [(database, database.cases[id]) for id in result.per_image]
    cases = dict(zip(result.per_image, check_cases(wanted), strict=True))
    if any(
        _hashes(result, id) != (c.input_hash, *c.label_hashes[result.observer - 1 :][:1])
        for id, c in cases.items()
    ):
        raise VesselbenchError(f"{database.folder} has other files than it was scored on.")
    scores = result.seeds[0]["per_image"] if result.seeds else result.per_image
    defined = {id: own[metric] for id, own in scores.items() if own.get(metric) is not None}
    ids = sorted(defined, key=lambda id: defined[id] or 0, reverse=rising)
    extremes, read = dict.fromkeys(ids[:1] + ids[-1:]), _reader(result, store)

    def look(id: str) -> tuple[Ranking | None, Errors | None]:
        return _look(result, cases[id], read, id in extremes)

    pool, curves, errors = RankingPool(), [], {}
    for id, (ranking, error) in zip(cases, in_threads(look, cases), strict=True):
        errors[id] = error
        if ranking and ranking.vessel.any() and ranking.background.any():
            curves.append(_curves(ranking))
        if ranking and result.aggregate == "pooled":
            pool.add(ranking)
    if curves and result.aggregate == "pooled":
        curves = [_curves(pool.total())]
    shown = [error for id in extremes if (error := errors[id])]
    return Revisit(np.mean(curves, axis=0) if curves else None, shown)


def _hashes(result: Result, id: str) -> tuple[str, str]:
    return result.input_hashes[id], result.label_hashes[id]


_Read = Callable[[str, tuple[int, ...]], tuple[Maps, float | None]]


def _look(
    result: Result, case: CheckedCase, read: _Read, shown: bool
) -> tuple[Ranking | None, Errors | None]:
    id, truth = case.case.id, read_truth(case, result.convention)
    maps, level = read(id, truth.native_shape)
    maps = maps.changed(lambda plane: shrink(plane, result.scale))
    region = np.ones_like(truth.fov) if truth.region is None else truth.region
    predicted = maps.decide(level) & (region if result.reading else region & truth.fov)
    if result.reading and id in result.counts:
        now, then = count_confusion(truth.label, predicted, region), result.counts[id][0]
        if abs(now.tp - then[0]) + abs(now.fp - then[1]) > _MOST_DRIFT * (then[0] + then[1]):
            raise VesselbenchError(f"The map of {id} has changed since it was scored.")
    ranking = None if maps.scores is None else count_ranking(truth.label, maps.scores, region)
    if not shown:
        return ranking, None
    photo = resize(read_photo(case.case.photo), truth.fov.shape)
    return ranking, Errors(id, photo, truth.label & region, predicted)


def _reader(result: Result, store: Path) -> _Read:
    fold_of = {id: fold for fold in reversed(result.folds) for id in fold.test}
    where = Whereabouts.read(result, store)

    def read(id: str, shape: tuple[int, ...]) -> tuple[Maps, float | None]:
        threshold = fold_of[id].threshold
        if not result.reading:
            path = StoredFit.at(store, str(fold_of[id].fit)).prediction(result.input_hashes[id])
            if not path.exists():
                raise VesselbenchError(f"{store} does not have its maps.")
            return read_maps(path)[0], threshold
        if not where.maps:
            raise VesselbenchError("It is not known where its maps are.")
        folder = Path(where.maps)
        if not where.files:
            image = replace(Manifest.read(folder).images[id], threshold=threshold)
            return read_image(folder, id, image), threshold
        decoder = Decoder(Encoding.parse(result.reading["encoding"]), result.reading["invert"])
        maps = decoder.maps(read_planes(folder / where.files[id]))
        level = None if threshold is None else decoder.level(threshold)
        return fitted(maps, shape, result.reading["geometry"], where.files[id]), level

    return read


def _curves(ranking: Ranking) -> Array:
    """Return the sensitivity at each false positive rate, and the precision at each recall."""
    tp, fp = (counts[::-1] for counts in ranking.condensed().at_or_above())
    recall = tp / tp[-1]
    sensitivity = np.interp(FALSE_POSITIVE_RATES, [0, *fp / fp[-1]], [0, *recall])
    return np.stack([sensitivity, (tp / (tp + fp))[recall.searchsorted(RECALLS.clip(min=1e-12))]])
