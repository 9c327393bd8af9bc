"""Running a task in a process of its own, and hearing from it."""

import json
import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias

from vesselbench.errors import VesselbenchError
from vesselbench.registry import describe

Report: TypeAlias = Callable[[str, int, int], None]

# glibc would hand each large array back to the system, and fault its pages in again on every
# training step. These keep freed memory in the process, on huge pages. A user's own values win.
_TUNING = {
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": str(1 << 30),
    "MALLOC_TOP_PAD_": str(1 << 26),
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1:glibc.malloc.tcache_count=256",
    "PYTHONHASHSEED": "0",
}


def run_in_process(task: Callable[[Report], Any], report: Report = lambda *_: None) -> Any:
    """Return `task(report)`, computed in a new interpreter. It must be fit for JSON.

    multiprocessing would import the caller's script again, and so demand a `__main__` guard.
    """
    paths = os.pathsep.join(os.path.abspath(path) for path in sys.path)
    command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
    environment = {**_TUNING, **os.environ, "PYTHONPATH": paths}
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment) as worker:
        assert worker.stdin
        assert worker.stdout
        try:
            with suppress(BrokenPipeError):
                pickle.dump(task, worker.stdin)
                worker.stdin.flush()
            for line in worker.stdout:
                match json.loads(line):
                    case ["progress", stage, done, total]:
                        report(stage, done, total)
                    case ["failed", message]:
                        raise VesselbenchError(message)
                    case ["done", outcome]:
                        # A moment for the plugin's exit handlers, such as a logger's.
                        with suppress(subprocess.TimeoutExpired):
                            worker.wait(timeout=5)
                        return outcome
            raise VesselbenchError(_cause_of_death(worker.wait()))
        finally:
            worker.kill()


def serve() -> None:
    """Be the other end of `run_in_process`."""
    # Messages get standard output to themselves; what a plugin prints goes to standard error.
    channel = os.fdopen(os.dup(1), "w", buffering=1, encoding="utf-8")
    os.dup2(2, 1)
    sys.stdout = sys.stderr

    def send(*message: object) -> None:
        channel.write(json.dumps(message) + "\n")

    try:
        task = pickle.load(sys.stdin.buffer)  # written by our own parent, a moment ago
        threading.Thread(target=_exit_with_parent, args=[os.dup(0)], daemon=True).start()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        send(
            "done", task(lambda stage, done, total: send("progress", stage, int(done), int(total)))
        )
    except KeyboardInterrupt:
        os._exit(130)
    except Exception as error:
        send("failed", describe(error) + _whereabouts(error))


def _exit_with_parent(pipe: int) -> None:
    os.read(pipe, 1)  # returns when the parent's end closes, however the parent ended
    os._exit(1)


def _whereabouts(error: Exception) -> str:
    """Point a plugin's author to the line at fault, or show it all under VESSELBENCH_DEBUG."""
    if os.environ.get("VESSELBENCH_DEBUG"):
        return "\n" + "".join(traceback.format_exception(error))
    if isinstance(error, VesselbenchError):
        return ""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f" ({frame.filename}, line {frame.lineno}; VESSELBENCH_DEBUG=1 shows more)"


def _cause_of_death(code: int) -> str:
    if code == -9:
        return "Its process was killed, most likely for lack of memory."
    how = f"signal {-code}" if code < 0 else f"exit code {code}"
    return f"Its process ended early, with {how}."
