"""Turning a plan into jobs, and running those that the store lacks."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from shutil import rmtree

from vesselbench.api.outcome import Progress
from vesselbench.api.plan import Plan
from vesselbench.cases.cached import Reader
from vesselbench.errors import DamagedFileError, VesselbenchError
from vesselbench.executors.cluster import Cluster
from vesselbench.executors.ledger import Ledger
from vesselbench.executors.local import run_locally
from vesselbench.executors.shares import divide
from vesselbench.executors.slurm import run_on_slurm
from vesselbench.folds.splits import Image
from vesselbench.models.recipe import Recipe
from vesselbench.predictions.job import Job, without_labels
from vesselbench.predictions.maps import read_maps

logger = logging.getLogger(__name__)

# Writing a decoded photo costs about as much as decoding it again.
_USES_WORTH_KEEPING = 3


def make_jobs(plan: Plan, recipe: Recipe, out: Path, files: Sequence[str] = ()) -> list[Job]:
    """Return a job for each distinct training set, with all that it must predict."""
    tests: dict[tuple[Image, ...], list[Image]] = {}
    for cell in plan.cells:
        for fold in cell.folds:
            tests.setdefault(fold.train, []).extend(fold.test)
    leaves_out = any(len(cell.folds) > 1 for cell in plan.cells)
    names = {image: str(image) for image in plan.cases}
    jobs = []
    for train, test in tests.items():
        title = f"{recipe.method} on {'+'.join(sorted({image.dataset for image in train}))}"
        if leaves_out:
            title += f" without {test[0]}{'…' if len(test) > 1 else ''}"
        if recipe.seed:
            title += f", seed {recipe.seed}"
        cases = plan.cases_of(train)
        unlabelled = [without_labels(case) for case in plan.cases_of(test)]
        trained_on = [names[image] for image in train]
        key = recipe.key(cases)
        jobs.append(Job(title, recipe, out, key, trained_on, cases, unlabelled, files))
    return jobs


def run_jobs(
    jobs: Sequence[Job],
    progress: Callable[[Progress], None],
    at_once: int | None = None,
    cluster: Cluster | None = None,
) -> Ledger:
    """Run what is not yet done, here or on a cluster."""
    for job in jobs:
        discard_damaged(job, maps=not job.stored.threshold_file.exists())
    waiting = [job for job in jobs if not job.is_done()]
    ledger = Ledger(len(waiting), lambda *fields: progress(Progress(*fields)))
    if waiting and cluster:
        run_on_slurm(waiting, cluster, at_once, ledger)
    elif jobs:
        _run_here(jobs, waiting, at_once, ledger)
    return ledger


def _run_here(
    jobs: Sequence[Job], waiting: Sequence[Job], at_once: int | None, ledger: Ledger
) -> None:
    """Run the waiting jobs. The decoded photos then go, with any that a killed command left."""
    photos = jobs[0].out / "cache" / "photos"
    uses = Counter(case.photo_hash for job in waiting for case in (*job.train, *job.test))
    reader = Reader(photos if max(uses.values(), default=0) >= _USES_WORTH_KEEPING else None)
    try:
        for device in dict.fromkeys(job.recipe.device for job in waiting):
            # Finished jobs count too: a resumed fit must get as many threads, to round alike.
            shares = divide(min(at_once or 1, sum(j.recipe.device == device for j in jobs)), device)
            own = [replace(job, reader=reader) for job in waiting if job.recipe.device == device]
            run_locally(own, shares, ledger)
    finally:
        rmtree(photos, ignore_errors=True)


def discard_damaged(job: Job, maps: bool) -> None:
    """Remove a fit's damaged records and, if asked, maps, so that they are made again."""
    stored = job.stored
    readers: dict[Path, Callable[[Path], object]] = {
        stored.record_file: stored.read_record,
        stored.draft_file: stored.read_record,
        stored.threshold_file: lambda _: stored.read_threshold(),
    }
    readers |= {stored.prediction(case.input_hash): read_maps for case in job.test if maps}
    for path, read in readers.items():
        with suppress(VesselbenchError, OSError):  # what is absent or closed to us is not damaged
            try:
                read(path)
            except DamagedFileError:
                path.unlink()
                logger.warning("The stored %s was damaged, and is made again.", path)
