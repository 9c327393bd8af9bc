"""`run` and `demo`: from names to results."""

import logging
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from vesselbench.api.arguments import load_plugins, pick_metrics, several
from vesselbench.api.fitting import make_jobs, run_jobs
from vesselbench.api.outcome import IncompleteRun, Progress, Run
from vesselbench.api.plan import make_plan
from vesselbench.api.scoring import Entry, Scorer
from vesselbench.cases.database import DEFAULT_DATASETS, data_root, open_databases
from vesselbench.contract.settings import SettingValue
from vesselbench.errors import VesselbenchError, require_choice
from vesselbench.folds.protocols import PROTOCOLS
from vesselbench.models.fingerprint import source_hash
from vesselbench.models.recipe import Recipe, resolve_settings
from vesselbench.predictions.devices import choose_devices
from vesselbench.predictions.job import Job
from vesselbench.scores.convention import Convention
from vesselbench.scores.result import save_result

logger = logging.getLogger(__name__)

_LARGEST_SEED = 2**32 - 1


def run(
    method: str | Iterable[str],
    protocol: str,
    *,
    dataset: str | Iterable[str] = (),
    split: str | Iterable[str] = (),
    budget: str = "quick",
    settings: Mapping[str, SettingValue] | None = None,
    seed: int | Iterable[int] = 0,
    folds: int | None = None,
    device: str = "auto",
    metric: str | Iterable[str] = (),
    region: str = "fov",
    aggregate: str = "mean",
    observer: int = 1,
    scale: float = 1.0,
    data: str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] = "runs",
    progress: Callable[[Progress], None] = lambda _: None,
) -> Run:
    """Fit methods under a protocol and score them. What the store already has is not redone.

    Args:
        method: One method's name, or several.
        protocol: official, loo, kfold, cross-db, hybrid, hybrid-loo or unseen-db.
        dataset: By default, those of drive, stare, chase and hrf that are present.
        split: "NAME" for every database, or "DATASET=NAME" for one. Develop on "val".
        budget: smoke, quick or full.
        settings: Changes to the budget's settings, by "key" or "method.key".
        seed: With several, each result is their mean.
        folds: The k of kfold, by default 5.
        device: auto, cpu, cuda or mps.
        metric: By default, the confusion and ranking metrics; "all" adds the rest.
        region: fov or image.
        aggregate: mean or pooled.
        observer: Whose labels are the truth when scoring.
        scale: Score at this share of the native size.
        data: The folder of databases: by default `VESSELBENCH_DATA`, else the user's cache.
        out: The store.
        progress: Called as the work goes on.

    Raises:
        VesselbenchError: For a mistake in the arguments or the data, before any training.
        IncompleteRun: If a fit failed or a database could not be scored, once all else is done.
    """
    registry = load_plugins()
    methods = registry.methods.pick(several(method))
    seeds = several(seed)
    if not methods or not seeds or not all(0 <= each <= _LARGEST_SEED for each in seeds):
        raise VesselbenchError(f"A run needs a method, and seeds from 0 to {_LARGEST_SEED}.")
    require_choice("protocol", protocol, PROTOCOLS)
    values = resolve_settings(methods, budget, settings or {})
    metrics = pick_metrics(registry.metrics, several(metric))
    convention = Convention(region, aggregate, observer, float(scale))
    names, root, store = several(dataset), data_root(data), Path(out).expanduser().absolute()

    databases = open_databases(registry.datasets, names, root)
    if not names and len(databases) < len(DEFAULT_DATASETS):
        found = ", ".join(database.name for database in databases)
        logger.warning("Of the four default databases, %s holds only %s.", root, found)
    progress(Progress("checking", "files and devices", 0, 0))
    devices = choose_devices(methods, device)
    plan = make_plan(protocol, databases, several(split), folds, observer)

    jobs: dict[str, Job] = {}
    entries = []
    for each, (kind, accelerator) in zip(methods, devices, strict=True):
        source = source_hash(registry.methods.origins[each.name])
        recipes = [
            Recipe(each.name, values[each.name], budget, int(n), kind, source) for n in seeds
        ]
        for recipe in recipes:
            jobs |= make_jobs(plan, recipe, accelerator, store)
        entries += [Entry(c, each, recipes) for c in plan.cells if c.dataset not in plan.unscorable]
    trained, failures = run_jobs(jobs, progress)

    scorer = Scorer(plan, store, convention, metrics, progress)
    results = scorer.score([e for e in entries if scorer.fit_keys(e).isdisjoint(failures)])
    for result in results:
        save_result(result, store)
    problems = [*failures.values(), *plan.unscorable.values()]
    outcome = Run(results, trained, len(jobs) - trained - len(failures), problems)
    if problems:
        raise IncompleteRun(outcome)
    return outcome


def demo(
    *, out: str | os.PathLike[str] = "runs", progress: Callable[[Progress], None] = lambda _: None
) -> Run:
    """Run both networks briefly across the synthetic databases. It needs no download.

    Args:
        out: The store.
        progress: Called as the work goes on.
    """
    datasets = ["synthetic-wide", "synthetic-narrow"]
    return run(
        ["unet", "tcddunet"],
        "cross-db",
        dataset=datasets,
        budget="smoke",
        out=out,
        progress=progress,
    )
