"""Progress on standard error: bars in a terminal, and a line now and then in a log."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from rich import progress as bars
from rich.console import Console

from vesselbench.api.outcome import Progress

_SECONDS_A_LINE = 30
# Roughly where each stage begins and ends within a fit, for the time left of the whole run.
_STAGE_SPANS = {"training": (0.0, 0.8), "predicting": (0.8, 0.95), "threshold": (0.95, 1.0)}
_VERBS = {
    "threshold": "Choosing the threshold of",
    "predicting": "Predicting with",
    "waiting": "Waiting for",
}


@contextmanager
def progress_display() -> Iterator[Callable[[Progress], None]]:
    """Yield a callback that shows a run's progress, with the time left."""
    console = Console(stderr=True)
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
        bars.TextColumn("{task.fields[left]}"),
    )
    with bars.Progress(
        *columns,
        console=console,
        transient=True,
        refresh_per_second=4,
        disable=not console.is_interactive,
    ) as display:
        yield _Display(display)


@dataclass
class _Bar:
    """The stage that one subject is in."""

    stage: str
    task: bars.TaskID
    began: float
    share_of_fit: float = 0
    logged: float = -math.inf


class _Display:
    def __init__(self, display: bars.Progress) -> None:
        self._display = display
        self._overall = display.add_task("", visible=False, left="")
        self._bars: dict[str, _Bar] = {}
        self._fits_began, self._fits_done = 0.0, 0

    def __call__(self, progress: Progress) -> None:
        now = time.monotonic()
        title = f"{_VERBS.get(progress.stage, progress.stage.capitalize())} {progress.subject}"
        bar = self._bar(progress, title, now)
        share = progress.done / progress.total if progress.total else 0
        left = _time_left(now - bar.began, share)
        start, end = _STAGE_SPANS.get(progress.stage, (0, 0))
        bar.share_of_fit = start + share * (end - start)
        self._display.update(
            bar.task, completed=progress.done, total=progress.total or None, left=left
        )
        whole_run = self._update_overall(progress, now)
        if self._display.disable and now - bar.logged >= _SECONDS_A_LINE:
            bar.logged = now
            count = f": {progress.done}/{progress.total}, {left}" * bool(now > bar.began and left)
            self._display.console.out(f"{title}{count}{whole_run}", highlight=False)

    def _bar(self, progress: Progress, title: str, now: float) -> _Bar:
        """Return a subject's bar, and drop those whose work is over."""
        # Fits may run side by side. Those that have ended are the furthest on.
        others = [subject for subject in self._bars if subject != progress.subject]
        others.sort(key=lambda subject: -self._bars[subject].share_of_fit)
        ended = others[: max(0, progress.fits_done - self._fits_done)] if progress.fits else others
        self._fits_done = progress.fits_done
        for subject, bar in list(self._bars.items()):
            if subject == progress.subject:
                over = bar.stage != progress.stage
            else:
                over = subject in ended or bar.stage not in _STAGE_SPANS
            if over:
                self._display.remove_task(self._bars.pop(subject).task)
        if progress.subject not in self._bars:
            task = self._display.add_task(title, total=None, left="")
            self._bars[progress.subject] = _Bar(progress.stage, task, now)
        return self._bars[progress.subject]

    def _update_overall(self, progress: Progress, now: float) -> str:
        """Move the bar of all fits, and return its words for a log."""
        self._display.update(self._overall, visible=progress.fits > 1)
        if not progress.fits:
            return ""
        self._fits_began = self._fits_began or now
        under_way = sum(bar.share_of_fit for bar in self._bars.values())
        share = (progress.fits_done + under_way) / progress.fits
        fit = f"Fit {progress.fits_done + 1} of {progress.fits}"
        left = _time_left(now - self._fits_began, share)
        self._display.update(self._overall, description=fit, completed=100 * share, left=left)
        return f" ({', '.join(filter(None, [fit.lower(), left]))})"


def _time_left(elapsed: float, share_done: float) -> str:
    if share_done <= 0:
        return ""
    return f"{timedelta(seconds=round(elapsed * max(0, 1 - share_done) / share_done))} left"
