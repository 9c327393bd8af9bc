"""The paragraph that states exactly how a table's scores came about."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from importlib.metadata import version

from vesselbench.reports.rows import full_names
from vesselbench.scores.result import Result
from vesselbench.scores.tally import RESAMPLES
from vesselbench.tables.text import data_notes, left_out_notes

_MOST_LISTED = 30
_THRESHOLDS = {
    "training images": "the threshold is the one that maximises pooled F1 inside the field of view "
    "on the training images",
    "method": "the masks are the method's own",
    "given": "the threshold was given as {}",
    "default": "the authors' threshold is unknown, and {} stands in for it",
}


def state_protocol(results: Sequence[Result], own_masks: bool | None) -> str:
    """Return the paragraph. `own_masks` says whether the database has fields of view, if known."""
    first = results[0]
    ids = sorted(first.per_image)
    listed = f": {', '.join(ids)}" if len(ids) <= _MOST_LISTED else ""
    source = {True: " (the database's masks)", False: " (derived from each photo)", None: ""}
    region = f"inside the field of view{source[own_masks]}"
    sentences = [
        f"Scores are from vesselbench {version('vesselbench')}, on {first.images} images of "
        f"{len(set(first.subjects.values()))} subjects of {first.dataset} (split "
        f"{first.splits[first.dataset]}{listed}).",
        f"They are taken {region if first.region == 'fov' else 'over the whole image'}, against "
        f"observer {first.observer}, at "
        f"{'native size' if first.scale == 1 else f'{first.scale:g} of the native size'}, and "
        f"{'averaged over images' if first.aggregate == 'mean' else 'pooled over all pixels'}.",
    ]
    names = full_names(results)
    for describe in (_training, _fitting, _threshold, _tuning):
        sentences += _for_whom(names, map(describe, results))
    sentences.append(
        f"The SD is over images, and the interval is a percentile bootstrap of {RESAMPLES:,} "
        "resamples of subjects."
    )
    return " ".join([*sentences, *left_out_notes(results), *data_notes(results)])


def _for_whom(names: Sequence[str], clauses: Iterable[str]) -> list[str]:
    by_clause = defaultdict(list)
    for name, clause in zip(names, clauses, strict=True):
        by_clause[clause].append(name)
    return [
        f"For {', '.join(own)}, {clause}."
        if len(by_clause) > 1
        else f"{clause[0].upper()}{clause[1:]}."
        for clause, own in by_clause.items()
        if clause
    ]


def _training(result: Result) -> str:
    pool = Counter(image.partition("/")[0] for image in {i for f in result.folds for i in f.train})
    if not pool:
        return "the training images are unknown"
    images = " and ".join(
        f"{count} images of {name} (split {result.splits[name]})"
        for name, count in sorted(pool.items())
    )
    if result.reading:
        return f"training is declared to have used {images}"
    folds = len(result.folds) // len(result.seeds)
    if result.protocol == "kfold":
        return f"{images} are cross-validated in {folds} folds, by subject"
    if folds > 1:
        return f"each of {folds} subjects is left out in turn from {images}"
    return f"training used {images}"


def _fitting(result: Result) -> str:
    if result.reading:
        changes = ["inverted"] * result.reading["invert"]
        changes += [f"brought to size by {result.reading['geometry']}"] * bool(
            result.reading["geometry"]
        )
        return ", ".join(["the maps were made elsewhere", *changes])
    seeds = ", ".join(str(each["seed"]) for each in result.seeds)
    seeds = f"the mean of seeds {seeds}" if len(result.seeds) > 1 else f"seed {seeds}"
    changes = [f"{key}={value}" for key, value in (result.changed_settings or {}).items()]
    return f"the budget is {result.budget}, with {' and '.join([*changes, seeds])}"


def _threshold(result: Result) -> str:
    fold = result.folds[0]
    return _THRESHOLDS[fold.threshold_source].format(f"{fold.threshold or 0:.4g}")


def _tuning(result: Result) -> str:
    return f"the settings were chosen on {', '.join(result.tuned_on)}" * bool(result.tuned_on)
