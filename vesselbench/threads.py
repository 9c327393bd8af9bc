"""Working on several images at once. Decoders, OpenCV and NumPy release the interpreter's lock."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# Each thread holds a whole image and its masks.
_MOST_THREADS = 8


def usable_cores() -> int:
    """Return how many cores this process may run on, which a scheduler may have limited."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads(work: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
    """Yield each item's outcome in order. An error or Ctrl-C drops the items not yet begun."""
    pool = ThreadPoolExecutor(min(usable_cores(), _MOST_THREADS))
    try:
        yield from pool.map(work, items)
    finally:
        pool.shutdown(cancel_futures=True)
