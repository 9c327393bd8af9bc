"""Dividing this machine's cores and GPUs among jobs that run side by side."""

import logging
import os
import subprocess
from contextlib import suppress
from dataclasses import dataclass

from vesselbench.threads import core_numbers

logger = logging.getLogger(__name__)

_THREAD_COUNTS = (
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)


@dataclass(frozen=True)
class Share:
    """One job's part of the machine. With no cores, it has the whole."""

    cores: tuple[int, ...] = ()
    gpu: str | None = None

    def variables(self) -> dict[str, str]:
        """Return the environment that keeps libraries within this share."""
        variables = dict.fromkeys(_THREAD_COUNTS, str(len(self.cores))) if self.cores else {}
        return variables | ({"CUDA_VISIBLE_DEVICES": self.gpu} if self.gpu else {})

    def confine(self) -> None:
        """Keep the calling thread, and the processes that it starts, on these cores."""
        if self.cores and hasattr(os, "sched_setaffinity"):
            os.sched_setaffinity(0, self.cores)


def divide(wanted: int, device: str) -> list[Share]:
    """Return at most so many equal shares, each with a core and, if it is to use one, a GPU."""
    if wanted == 1:
        return [Share()]
    gpus = _cuda_devices() if device == "cuda" else []
    most = len(core_numbers()) if device == "cpu" else min(len(core_numbers()), len(gpus) or 1)
    count = min(wanted, most)
    if count < wanted:
        each = "a core" if device == "cpu" else "a GPU"
        logger.warning("Fits run %d at a time, since each needs %s of its own.", count, each)
    cores = core_numbers()
    size = len(core_numbers()) // count
    return [
        Share(tuple(cores[n * size : (n + 1) * size]), gpus[n] if gpus else None)
        for n in range(count)
    ]


def _cuda_devices() -> list[str]:
    if visible := os.environ.get("CUDA_VISIBLE_DEVICES"):
        return visible.replace(",", " ").split()
    with suppress(OSError, subprocess.CalledProcessError):
        query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
        return subprocess.check_output(query, text=True).split()
    return []
