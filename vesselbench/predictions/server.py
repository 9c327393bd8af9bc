"""A `Launcher`'s interpreter. It imports the core once, and forks for each task.

Importing NumPy and OpenCV takes longer than all else that the harness does for a fold.
"""

import atexit
import errno
import json
import logging
import multiprocessing
import os
import pickle
import sys
import threading
import traceback
from multiprocessing.connection import wait
from queue import SimpleQueue

import vesselbench.predictions.job  # noqa: F401
from vesselbench.errors import StoreError, VesselbenchError, describe
from vesselbench.predictions.process import kill_tree

# For a plugin's exit handlers, such as a logger's.
_SECONDS_TO_EXIT = 5


def _serve() -> None:
    """Never load a plugin here: one that has touched CUDA or a thread pool cannot be forked."""
    tasks: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=[os.dup(0), tasks], daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    # Other systems' own libraries do not survive a fork.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    while True:
        worker = context.Process(target=_work, args=[tasks.get()])  # type: ignore[attr-defined]
        worker.start()
        # A plugin's own children keep the sentinel open.
        while not wait([worker.sentinel], timeout=0.2) and worker.is_alive():
            pass
        worker.join()
        os.write(1, f"\n{json.dumps(['ended', worker.exitcode])}\n".encode())


def _listen(pipe: int, tasks: SimpleQueue[bytes]) -> None:
    try:
        with open(pipe, "rb") as stream:
            while True:
                tasks.put(pickle.load(stream))  # written by our own parent, a moment ago
    finally:  # the parent's end has closed, however the parent ended
        kill_tree(os.getpid())


def _work(task: bytes) -> None:
    # Messages get standard output to themselves; what a plugin prints goes to standard error.
    channel = os.dup(1)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    notes = logging.StreamHandler()
    notes.setFormatter(logging.Formatter("Note: %(message)s"))
    logging.getLogger("vesselbench").addHandler(notes)

    def send(*message: object) -> None:
        with open(channel, "w", encoding="utf-8", closefd=False) as stream:
            print(json.dumps(message), file=stream)

    def report(stage: str, done: int, total: int) -> None:
        send("progress", stage, int(done), int(total))

    try:
        send("done", pickle.loads(task)(report))
    except Exception as error:
        full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        send("failed", describe(error) + _whereabouts(error), full or isinstance(error, StoreError))
    deadline = threading.Timer(_SECONDS_TO_EXIT, os._exit, [0])
    deadline.daemon = True
    deadline.start()
    atexit._run_exitfuncs()


def _whereabouts(error: Exception) -> str:
    """Point a plugin's author to the line at fault, or show it all under VESSELBENCH_DEBUG."""
    if os.environ.get("VESSELBENCH_DEBUG"):
        return "\n" + "".join(traceback.format_exception(error))
    if isinstance(error, VesselbenchError):
        return ""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f" ({frame.filename}, line {frame.lineno}; VESSELBENCH_DEBUG=1 shows more)"


if __name__ == "__main__":
    _serve()
