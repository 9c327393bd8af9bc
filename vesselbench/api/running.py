"""`run` and `demo`: from names to results."""

import logging
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from vesselbench.api.arguments import load_plugins, pick_metrics, several
from vesselbench.api.fitting import discard_damaged, make_jobs, run_jobs
from vesselbench.api.outcome import IncompleteRun, Progress, Run
from vesselbench.api.plan import make_plan
from vesselbench.api.scoring import Entry, Scorer
from vesselbench.cases.database import DEFAULT_DATASETS, data_root, open_databases
from vesselbench.contract.settings import SettingValue
from vesselbench.errors import (
    DamagedFileError,
    MetricError,
    StoreError,
    VesselbenchError,
    require_choice,
)
from vesselbench.executors.cluster import make_cluster
from vesselbench.executors.ledger import Ledger
from vesselbench.executors.slurm import require_slurm
from vesselbench.folds.protocols import PROTOCOLS
from vesselbench.models.fingerprint import source_hash
from vesselbench.models.recipe import Recipe, resolve_settings
from vesselbench.predictions.devices import choose_devices
from vesselbench.predictions.job import Job
from vesselbench.scores.convention import Convention
from vesselbench.scores.result import save_result
from vesselbench.scores.whereabouts import Whereabouts

logger = logging.getLogger(__name__)

MOST_FITS = 10_000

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
    jobs: int | None = None,
    executor: str = "local",
    partition: str | None = None,
    time: str | int | None = None,
    gpus: int | None = None,
    cpus: int | None = None,
    memory: str | None = None,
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
        method: One method's name, or several. "FILE.py:NAME" takes one from a file.
        protocol: official, loo, kfold, cross-db, hybrid, hybrid-loo or unseen-db.
        dataset: By default, those of drive, stare, chase and hrf that are present. One's own
            database is named by its path.
        split: "NAME" for every database, or "DATASET=NAME" for one. Develop on "val".
        budget: smoke, quick or full.
        settings: Changes to the budget's settings, by "key" or "method.key".
        seed: With several, each result is their mean.
        folds: The k of kfold, by default 5.
        device: auto, cpu, cuda or mps.
        jobs: The most fits at a time: by default 1 on this machine, and all on a cluster.
        executor: local or slurm. The next five are what each SLURM job asks for.
        partition: By default, the cluster's own default.
        time: Minutes, or one of SLURM's forms. A job that runs out is requeued, and goes on.
        gpus: By default 1 if `device` is cuda, and else none.
        cpus: By default 4, or this machine's cores if those are fewer.
        memory: Such as "8G". By default, the cluster's own default.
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
    given = [registry.resolve_method(each) for each in several(method)]
    methods = registry.methods.pick(given)
    seeds = several(seed)
    if not methods or not seeds or not all(0 <= each <= _LARGEST_SEED for each in seeds):
        raise VesselbenchError(f"A run needs a method, and seeds from 0 to {_LARGEST_SEED}.")
    require_choice("protocol", protocol, PROTOCOLS)
    values = resolve_settings(methods, budget, settings or {})
    metrics = pick_metrics(registry.metrics, several(metric))
    convention = Convention(region, aggregate, observer, float(scale))
    if jobs is not None and jobs < 1:
        raise VesselbenchError(f"--jobs must be at least 1, not {jobs}.")
    cluster = make_cluster(executor, device, partition, time, gpus, cpus, memory)
    if cluster:
        require_slurm()
    names, root, store = several(dataset), data_root(data), Path(out).expanduser().absolute()

    databases = open_databases(registry.datasets, names, root)
    if not names and len(databases) < len(DEFAULT_DATASETS):
        found = ", ".join(database.name for database in databases)
        logger.warning("Of the four default databases, %s holds only %s.", root, found)
    progress(Progress("checking", "files and devices", 0, 0))
    devices = choose_devices(methods, device, cluster.gpus if cluster else None, registry.files)
    plan = make_plan(protocol, databases, several(split), folds, observer)

    fits = len({fold.train for cell in plan.cells for fold in cell.folds})
    if (count := fits * len(methods) * len(seeds)) > MOST_FITS:
        raise VesselbenchError(
            f"This run has {count:,} fits, and the limit is {MOST_FITS:,}. "
            "Give fewer methods, databases or seeds at a time."
        )

    work, entries = [], []
    for each, kind in zip(methods, devices, strict=True):
        origin = registry.methods.origins[each.name]
        source = source_hash(origin)
        recipes = [
            Recipe(each.name, values[each.name], budget, int(n), kind, source) for n in seeds
        ]
        work += [
            job for recipe in recipes for job in make_jobs(plan, recipe, store, registry.files)
        ]
        entries += [
            Entry(c, each, origin, recipes) for c in plan.cells if c.dataset not in plan.unscorable
        ]
    scorer = Scorer(plan, store, convention, metrics, progress)
    outcome = _complete(work, entries, scorer, lambda some: run_jobs(some, progress, jobs, cluster))
    if outcome.problems:
        raise IncompleteRun(outcome)
    return outcome


def _complete(
    jobs: Sequence[Job],
    entries: Sequence[Entry],
    scorer: Scorer,
    execute: Callable[[Sequence[Job]], Ledger],
) -> Run:
    """Fit, score and store all that can be, and note why the rest cannot."""
    ledgers, problems = [execute(jobs)], list(scorer.plan.unscorable.values())
    while True:
        failures = {key: why for ledger in ledgers for key, why in ledger.failures.items()}
        try:
            results = scorer.score([e for e in entries if scorer.fit_keys(e).isdisjoint(failures)])
            break
        except MetricError as error:
            problems.append(str(error))
            scorer = replace(scorer, metrics=[m for m in scorer.metrics if m.name != error.metric])
            entries = entries if scorer.metrics else []
        except DamagedFileError:
            if len(ledgers) > 1:
                raise
            sound = [job for job in jobs if job.key not in failures]
            for job in sound:
                discard_damaged(job, maps=True)
            ledgers.append(execute(sound))
    try:
        for result in results:
            save_result(result, scorer.out)
            Whereabouts(str(scorer.plan.databases[result.dataset].folder)).write(result, scorer.out)
    except StoreError as error:
        problems.append(str(error))
    trained = sum(ledger.trained for ledger in ledgers)
    reused = max(0, len(jobs) - trained - len(failures))
    return Run(results, trained, reused, [*dict.fromkeys(failures.values()), *problems])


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
