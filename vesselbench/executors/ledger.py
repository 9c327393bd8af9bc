"""What has become of a run's jobs."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field

from vesselbench.predictions.job import Job

logger = logging.getLogger(__name__)


@dataclass
class Ledger:
    """Hears from an executor, always on the caller's thread.

    Attributes:
        fits: How many jobs the store lacked.
        show: Takes a stage, a job's title, its units done and in all, the fits done and in all.
        trained: How many models were trained.
        failures: Why jobs failed, by their fits' keys.
        ended: How many jobs have succeeded or failed.
    """

    fits: int
    show: Callable[[str, str, int, int, int, int], None]
    trained: int = 0
    failures: dict[str, str] = field(default_factory=dict)
    ended: int = 0

    def progress(self, title: str, stage: str, done: int, total: int) -> None:
        """Pass on how far a job has come."""
        self.show(stage, title, done, total, self.ended, self.fits)

    def succeeded(self, trained: bool) -> None:
        """Count a finished job."""
        self.ended += 1
        self.trained += trained

    def failed(self, job: Job, cause: str) -> None:
        """Note a failure."""
        self.ended += 1
        self.failures[job.key] = f"{job.title} failed. {cause}"
        if self.ended < self.fits:
            logger.warning("%s failed.", job.title)

    def skipped(self, job: Job) -> None:
        """Note a job that was not begun."""
        self.ended += 1
        self.failures[job.key] = "Other fits were not begun, as the store could not take them."
