"""From a result to its entry."""

import shlex
from collections.abc import Collection, Mapping
from importlib.metadata import version
from typing import Any

from vesselbench.boards.entries import Entry, parse_entry
from vesselbench.contract.evidence import Confusion, Ranking
from vesselbench.errors import VesselbenchError
from vesselbench.registry import Registry
from vesselbench.scores.result import Result, Scores

_DECIMALS = 7


def make_entry(result: Result, registry: Registry, extras: Mapping[str, Any]) -> Entry:
    """Return a result's entry, with the fields that only its submitter knows."""
    if result.synthetic:
        raise VesselbenchError("Synthetic images say nothing about real ones.")
    sources = {fold.threshold_source for fold in result.folds}
    threshold = "unknown" if "default" in sources else min(sources)
    metrics = _checkable(result, registry, threshold)
    changed = _changed_settings(result, registry)
    # The diagonal of cross-db has the folds of official, and so belongs on that board.
    home = result.protocol == "cross-db" and result.trained_on == [result.dataset]
    folds = list(dict.fromkeys(tuple(fold.test) for fold in result.folds))
    tuned_on = sorted({*result.tuned_on, *extras.get("tuned_on", ())})
    observer = result.second_observer if threshold != "unknown" else None
    same = ("method", "dataset", "trained_on", "splits", "data_state", "budget", "parameters")
    entry = parse_entry(
        {name: getattr(result, name) for name in (*same, "citation", "subjects")}
        | {name: value for name, value in extras.items() if value}
        | vars(result.convention)
        | _environment(result)
        | {
            "kind": "rescored" if result.reading else "run",
            "protocol": "official" if home else result.protocol,
            "command": _command(result, "official" if home else result.protocol, changed),
            "changed_settings": changed,
            "seeds": [each["seed"] for each in result.seeds],
            "source": result.source or "",
            "tuned_on": None if result.reading and not tuned_on else tuned_on,
            "threshold_source": threshold,
            "fit_seconds": result.fit_seconds and round(result.fit_seconds, 2),
            "predict_seconds": result.predict_seconds and round(result.predict_seconds, 2),
            "scores": _scored(result, metrics),
            "counts": {} if threshold == "unknown" else result.counts,
            "second_observer": observer and _scored(observer, metrics)
            if result.aggregate == "mean"
            else None,
            "train": sorted({image for fold in result.folds for image in fold.train}),
            "folds": [list(test) for test in folds]
            if not result.reading
            else [sorted(result.per_image)],
        }
    )
    assert isinstance(entry, Entry)
    return entry


def _checkable(result: Result, registry: Registry, threshold: str) -> list[str]:
    """Return the metrics that an entry may hold: not those of a threshold that nobody chose."""
    takes = {name: metric.takes for name, metric in registry.metrics.records.items()}
    if result.aggregate == "pooled":
        # A pooled AUC cannot be recomputed from what an entry holds of each image.
        usable = threshold != "unknown"
        return [name for name in result.metrics if takes.get(name) is Confusion and usable]
    return [name for name in result.metrics if threshold != "unknown" or takes.get(name) is Ranking]


def _scored(scores: Scores, metrics: Collection[str]) -> dict[str, Any]:
    def kept(values: Mapping[str, float | None]) -> dict[str, float | None]:
        return {name: v and round(v, _DECIMALS) for name, v in values.items() if name in metrics}

    per_image = {id: kept(values) for id, values in sorted(scores.per_image.items())}
    return {"means": kept(scores.metrics), "per_image": per_image}


def _changed_settings(result: Result, registry: Registry) -> dict[str, Any]:
    if result.changed_settings is not None:
        return result.changed_settings
    method = registry.methods.records.get(result.method)
    usual = {s.name: s.under(str(result.budget)) for s in method.settings} if method else {}
    return {name: value for name, value in result.settings.items() if usual.get(name) != value}


def _environment(result: Result) -> dict[str, Any]:
    versions, machines = {"vesselbench": version("vesselbench")}, []
    for each in result.environments:
        versions |= {key: each[key] for key in ("vesselbench", "python")} | each["libraries"]
        cores = f"{each['cores']} {'core' if each['cores'] == 1 else 'cores'}"
        machines.append(each["accelerator"] or f"{cores} of {each['processor']}")
    if result.plugin.get("version"):
        versions[result.plugin["distribution"]] = result.plugin["version"]
    return {"versions": versions, "hardware": "; ".join(dict.fromkeys(machines))}


def _command(result: Result, protocol: str, changed: Mapping[str, Any]) -> str:
    """Return the command that gives this result."""
    options: list[tuple[str, object]] = []
    if result.reading:
        start = ["score", "MAPS", *["--invert"] * result.reading["invert"]]
        options += [("dataset", result.dataset), ("name", result.method)]
        options += [("trained-on", name) for name in result.trained_on]
        options += [(key, result.reading[key]) for key in ("encoding", "geometry")]
        options += {
            ("threshold", f.threshold) for f in result.folds if f.threshold_source == "given"
        }
    else:
        start, file = ["run"], result.plugin.get("distribution", "")
        method = f"{file}:{result.method}" if file.lower().endswith(".py") else result.method
        options += [("method", method), ("protocol", protocol), ("budget", result.budget)]
        options += [("dataset", name) for name in result.splits]
        options += [("set", f"{key}={value}") for key, value in changed.items()]
        options += [("seed", each["seed"]) for each in result.seeds]
        if protocol == "kfold":
            options.append(("folds", len(result.folds) // len(result.seeds)))
    options += [("split", f"{d}={name}") for d, name in result.splits.items() if name != "default"]
    words = [
        w
        for key, value in options
        if value not in (None, "export")
        for w in (f"--{key}", str(value))
    ]
    return shlex.join(["vesselbench", *start, *words, *result.convention.options().split()])
