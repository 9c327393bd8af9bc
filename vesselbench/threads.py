"""Working on several images at once. Decoders, OpenCV and NumPy release the interpreter's lock."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

# Each thread holds a whole image and its masks.
_MOST_THREADS = 8


def core_numbers() -> list[int]:
    """Return the cores that this process may run on, which a scheduler may have limited."""
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def usable_cores() -> int:
    """Return how many cores this process may run on."""
    return len(core_numbers())


def in_threads[Item, Outcome](
    work: Callable[[Item], Outcome], items: Iterable[Item]
) -> Iterator[Outcome]:
    """Yield each item's outcome in order. An error or Ctrl-C drops the items not yet begun.

    The threads stay only a little ahead of the caller, so outcomes do not pile up in memory.
    """
    threads = min(usable_cores(), _MOST_THREADS)
    pool, ahead = ThreadPoolExecutor(threads), deque[Future[Outcome]]()
    try:
        for item in items:
            ahead.append(pool.submit(work, item))
            if len(ahead) > 2 * threads:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
