"""Running jobs on this machine, one or several at a time."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from queue import SimpleQueue
from threading import Lock

from vesselbench.errors import StoreError, VesselbenchError
from vesselbench.executors.ledger import Ledger
from vesselbench.executors.shares import Share
from vesselbench.predictions.job import Job
from vesselbench.predictions.process import Launcher


def run_locally(jobs: Sequence[Job], shares: Sequence[Share], ledger: Ledger) -> None:
    """Run the jobs, one at a time in each share of the machine. No process outlives the call."""
    crew = _Crew(jobs, ledger)
    with ThreadPoolExecutor(len(shares)) as threads:
        try:
            working = [threads.submit(crew.work, share) for share in shares[: len(jobs)]]
            for _ in working:
                for tell in iter(crew.news.get, None):
                    tell()
        finally:
            crew.stop()
    for each in working:
        each.result()


class _Crew:
    """A thread for each share waits on its processes, and leaves news for the caller's thread."""

    def __init__(self, jobs: Sequence[Job], ledger: Ledger) -> None:
        self.news: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._ledger = ledger
        # A fit that another command is making goes to the back, so both commands get on.
        self._waiting = deque(replace(job, patient=False) for job in jobs)
        self._launchers: list[Launcher] = []
        self._starting = Lock()

    def work(self, share: Share) -> None:
        """Take jobs until there are none."""
        try:
            share.confine()
            while launcher := self._start(share):
                # A failure may leave processes behind, which end with their launcher.
                with launcher:
                    while (job := self._next()) and self._attempt(job, launcher):
                        pass
        finally:
            self.news.put(None)

    def stop(self) -> None:
        """End every process, and start no more."""
        with self._starting:
            self._waiting = deque(maxlen=0)
            for launcher in self._launchers:
                launcher.kill()

    def _start(self, share: Share) -> Launcher | None:
        with self._starting:
            if not self._waiting:
                return None
            self._launchers.append(Launcher(share.variables()))
            return self._launchers[-1]

    def _next(self) -> Job | None:
        with suppress(IndexError):
            return self._waiting.popleft()
        return None

    def _attempt(self, job: Job, launcher: Launcher) -> bool:
        def report(stage: str, done: int, total: int) -> None:
            self.news.put(partial(self._ledger.progress, job.title, stage, done, total))

        try:
            status = launcher.run(job, report)
        except VesselbenchError as error:
            self.news.put(partial(self._ledger.failed, job, str(error)))
            # The other fits would take their hours, and then have nowhere to go either.
            while isinstance(error, StoreError) and (other := self._next()):
                self.news.put(partial(self._ledger.skipped, other))
            return False
        if status == "busy":
            self._waiting.append(replace(job, patient=True))
        else:
            self.news.put(partial(self._ledger.succeeded, status == "trained"))
        return True
