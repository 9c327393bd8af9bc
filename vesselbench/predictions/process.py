"""Running each task in a process of its own, and hearing from it. `server.py` is the other end."""

import json
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, Self

from vesselbench.errors import StoreError, VesselbenchError

type Report = Callable[[str, int, int], None]

# glibc would hand each large array back to the system, and fault its pages in again on every
# training step. These keep freed memory in the process, on huge pages. A user's own values win.
_TUNING = {
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": str(1 << 30),
    "MALLOC_TOP_PAD_": str(1 << 26),
    # Aligned arrays leave splinters in the threads' caches, so freed neighbours cannot join.
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1:glibc.malloc.tcache_count=0",
    # A thread that waits by spinning takes the core from the one that it waits for.
    "GOMP_SPINCOUNT": "1000",
    "PYTHONHASHSEED": "0",
}


class Launcher:
    """A new interpreter that starts a process for each task that it is given.

    multiprocessing would import the caller's script again, and so demand a `__main__` guard.
    """

    def __init__(self, variables: Mapping[str, str] | None = None) -> None:
        """Start the interpreter, with these environment variables too."""
        paths = os.pathsep.join(os.path.abspath(path) for path in sys.path)
        self._server = subprocess.Popen(
            [sys.executable, "-P", "-m", "vesselbench.predictions.server"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**_TUNING, **os.environ, **(variables or {}), "PYTHONPATH": paths},
            start_new_session=True,  # so that one signal ends whatever a plugin has started too
        )

    def run(self, task: Callable[[Report], Any], report: Report) -> Any:
        """Return `task(report)`, which must be fit for JSON."""
        assert self._server.stdin
        assert self._server.stdout
        with suppress(BrokenPipeError):
            pickle.dump(pickle.dumps(task), self._server.stdin)
            self._server.stdin.flush()
        last: list[Any] = []
        for line in filter(bytes.strip, self._server.stdout):
            with suppress(json.JSONDecodeError):  # a process may be killed in mid-line
                last = [*last[-1:], json.loads(line)]
            match last:
                case [*_, ["progress", stage, done, total]]:
                    report(stage, done, total)
                case [["done", outcome], ["ended", _]]:
                    return outcome
                case [["failed", message, by_store], ["ended", _]]:
                    raise (StoreError if by_store else VesselbenchError)(message)
                case [*_, ["ended", code]]:
                    raise VesselbenchError(_cause_of_death(code))
        raise VesselbenchError(_cause_of_death(self._server.wait()))

    def kill(self) -> None:
        """End all of its processes. Any thread may call this."""
        if self._server.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                kill_tree(self._server.pid)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        with suppress(BrokenPipeError):
            self._server.__exit__(None, None, None)


def run_in_process(task: Callable[[Report], Any], report: Report = lambda *_: None) -> Any:
    """Return `task(report)`, computed in a new interpreter."""
    with Launcher() as launcher:
        return launcher.run(task, report)


def kill_tree(leader: int) -> None:
    """End a launcher's interpreter, and every process that has come from it."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/f", "/t", "/pid", str(leader)], capture_output=True)
    else:
        os.killpg(leader, signal.SIGKILL)


def _cause_of_death(code: int) -> str:
    if code == -9:
        return "Its process was killed, most likely for lack of memory."
    how = f"signal {-code}" if code < 0 else f"exit code {code}"
    return f"Its process ended early, with {how}."
