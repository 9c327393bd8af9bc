"""Turning a plan into jobs, and running those that the store lacks."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from vesselbench.api.outcome import Progress
from vesselbench.api.plan import Plan
from vesselbench.errors import VesselbenchError
from vesselbench.folds.splits import Image
from vesselbench.models.recipe import Recipe
from vesselbench.predictions.job import Job, without_labels
from vesselbench.predictions.process import run_in_process

logger = logging.getLogger(__name__)


def make_jobs(plan: Plan, recipe: Recipe, accelerator: str, out: Path) -> dict[str, Job]:
    """Return a job for each distinct training set, with all that it must predict, by its title."""
    tests: dict[tuple[Image, ...], list[Image]] = {}
    for cell in plan.cells:
        for fold in cell.folds:
            tests.setdefault(fold.train, []).extend(fold.test)
    jobs = {}
    for train, test in tests.items():
        title = f"{recipe.method} on {'+'.join(sorted({image.dataset for image in train}))}"
        if any(len(cell.folds) > 1 for cell in plan.cells):
            title += f" without {test[0]}{'…' if len(test) > 1 else ''}"
        if recipe.seed:
            title += f", seed {recipe.seed}"
        cases = plan.cases_of(train)
        unlabelled = [without_labels(case) for case in plan.cases_of(test)]
        names = [str(image) for image in train]
        jobs[title] = Job(recipe, accelerator, out, recipe.key(cases), names, cases, unlabelled)
    return jobs


def run_jobs(
    jobs: Mapping[str, Job], progress: Callable[[Progress], None]
) -> tuple[int, dict[str, str]]:
    """Run what is not yet done. Return how many models were trained, and the failures by key."""
    waiting: Sequence[str] = [title for title, job in jobs.items() if not job.is_done()]
    trained, failures = 0, {}
    for index, title in enumerate(waiting):
        job = jobs[title]

        def report(
            stage: str, done: int, total: int, title: str = title, index: int = index
        ) -> None:
            progress(Progress(stage, title, done, total, index, len(waiting)))

        with _locked(job, title):
            try:
                trained += not job.is_done() and run_in_process(job, report)
            except VesselbenchError as error:
                failures[job.key] = f"{title} failed. {error}"
                if index + 1 < len(waiting):
                    logger.warning("%s failed; going on with the other fits.", title)
    return trained, failures


@contextmanager
def _locked(job: Job, title: str) -> Iterator[None]:
    """Keep another command that shares the store from making the same fit at the same time."""
    lock = FileLock(job.stored.folder / ".lock")
    try:
        job.stored.folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0)
    except Timeout:
        logger.warning("Waiting for another command that is working on %s.", title)
        lock.acquire()
    except OSError as error:
        raise VesselbenchError(
            f"{job.out} cannot be written to: {error.strerror}. Name another folder with --out."
        ) from error
    try:
        yield
    finally:
        lock.release()
