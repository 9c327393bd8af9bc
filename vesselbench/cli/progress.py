"""Progress on standard error: bars in a terminal, and a line now and then in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich import progress as bars
from rich.console import Console

from vesselbench.api.outcome import Progress

_SECONDS_A_LINE = 30
# Roughly where each stage begins and ends within a fit, for the time left of the whole run.
_STAGE_SPANS = {"training": (0.0, 0.8), "predicting": (0.8, 0.95), "threshold": (0.95, 1.0)}
_VERBS = {"threshold": "Choosing the threshold of", "predicting": "Predicting with"}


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


class _Display:
    def __init__(self, display: bars.Progress) -> None:
        self._display = display
        self._overall = display.add_task("", visible=False, left="")
        self._stage = display.add_task("", visible=False, left="")
        self._title = ""
        self._run_began = self._stage_began = self._last_line = 0.0

    def __call__(self, progress: Progress) -> None:
        now = time.monotonic()
        title = f"{_VERBS.get(progress.stage, progress.stage.capitalize())} {progress.subject}"
        if title != self._title:
            self._title, self._stage_began, self._last_line = title, now, -_SECONDS_A_LINE
            self._display.remove_task(self._stage)
            self._stage = self._display.add_task(title, total=None, left="")
        share = progress.done / progress.total if progress.total else 0
        left = _time_left(now - self._stage_began, share)
        self._display.update(
            self._stage, completed=progress.done, total=progress.total or None, left=left
        )

        fit = overall_left = ""
        if progress.fits:
            self._run_began = self._run_began or now
            start, end = _STAGE_SPANS[progress.stage]
            overall = (progress.fits_done + start + share * (end - start)) / progress.fits
            fit = f"Fit {progress.fits_done + 1} of {progress.fits}"
            overall_left = _time_left(now - self._run_began, overall)
            self._display.update(
                self._overall, description=fit, completed=100 * overall, left=overall_left
            )
        self._display.update(self._overall, visible=progress.fits > 1)

        if self._display.disable and now - self._last_line >= _SECONDS_A_LINE:
            self._last_line = now
            count = (
                f": {progress.done}/{progress.total}, {left}"
                if now > self._stage_began and left
                else ""
            )
            whole_run = f" ({', '.join(filter(None, [fit.lower(), overall_left]))})" if fit else ""
            self._display.console.out(f"{title}{count}{whole_run}", highlight=False)


def _time_left(elapsed: float, share_done: float) -> str:
    if share_done <= 0:
        return ""
    return f"{timedelta(seconds=round(elapsed * max(0, 1 - share_done) / share_done))} left"
