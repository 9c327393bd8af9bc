"""Running jobs as a SLURM job array, through submitit.

Each job keeps a small JSON file up to date, and `squeue` tells when it has left the queue.
submitit's own results are pickles, and its states need an accounting database.
"""

import logging
import shutil
import subprocess
import time
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vesselbench.errors import StoreError, VesselbenchError
from vesselbench.executors.cluster import Cluster
from vesselbench.executors.ledger import Ledger
from vesselbench.files import read_json, write_json
from vesselbench.predictions.job import Job
from vesselbench.predictions.process import run_in_process

logger = logging.getLogger(__name__)

_STATE_FORMAT = 1
# SLURM's default MaxArraySize is 1001.
_MOST_IN_AN_ARRAY = 1000
_MOST_REQUEUES = 20
_MOST_WARNING_SECONDS = 90
_SECONDS_A_STATE = 2
_SECONDS_A_LOOK = (1, 15)


@dataclass(frozen=True)
class _Task:
    """What runs on a node."""

    job: Job
    state_file: Path

    def __call__(self) -> None:
        written = 0.0

        def report(stage: str, done: int, total: int) -> None:
            nonlocal written
            if time.monotonic() - written > _SECONDS_A_STATE:
                written = time.monotonic()
                write_json(self.state_file, _STATE_FORMAT, {"progress": [stage, done, total]})

        try:
            state = {"status": run_in_process(self.job, report)}
        except VesselbenchError as error:
            state = {"failure": str(error)}
        write_json(self.state_file, _STATE_FORMAT, state)

    def checkpoint(self) -> Any:
        """Have submitit requeue the task when it is preempted or out of time. The fit resumes."""
        from submitit.helpers import DelayedSubmission

        return DelayedSubmission(self)

    def state(self) -> dict[str, Any]:
        """Return what the task last wrote."""
        with suppress(VesselbenchError):
            return read_json(self.state_file, _STATE_FORMAT)
        return {}


def require_slurm() -> None:
    """Say what this machine lacks to submit jobs."""
    try:
        import submitit  # noqa: F401
    except ImportError:
        raise VesselbenchError("--executor slurm needs the extra: pip install '.[slurm]'") from None
    if not all(map(shutil.which, ("sbatch", "srun", "squeue", "scancel"))):
        raise VesselbenchError(
            "--executor slurm finds no sbatch here. Run it on the cluster's login node, "
            "or use --jobs on this machine."
        )


def run_on_slurm(jobs: Sequence[Job], cluster: Cluster, most: int | None, ledger: Ledger) -> None:
    """Submit the jobs, and wait for them all. An error or Ctrl-C cancels those that are left."""
    folder = jobs[0].out / "slurm" / uuid.uuid4().hex[:12]
    queued: dict[str, _Task] = {}
    try:
        for gpus in {cluster.gpus if job.recipe.device == "cuda" else 0 for job in jobs}:
            tasks = [
                _Task(job, folder / f"{job.key}.json")
                for job in jobs
                if (job.recipe.device == "cuda") == bool(gpus)
            ]
            for start in range(0, len(tasks), _MOST_IN_AN_ARRAY):
                array = tasks[start : start + _MOST_IN_AN_ARRAY]
                queued |= _submit(array, folder, cluster, gpus, most)
        _watch(queued, ledger)
    finally:
        if queued:
            subprocess.run(["scancel", *_arrays(queued)], capture_output=True)


def _submit(
    tasks: Sequence[_Task], folder: Path, cluster: Cluster, gpus: int, most: int | None
) -> dict[str, _Task]:
    from submitit import SlurmExecutor
    from submitit.core.utils import FailedJobError

    try:
        executor = SlurmExecutor(folder, max_num_timeout=_MOST_REQUEUES)
        executor.update_parameters(
            job_name="vesselbench",
            partition=cluster.partition,
            time=cluster.minutes,
            signal_delay_s=min(_MOST_WARNING_SECONDS, cluster.minutes * 10),
            cpus_per_task=cluster.cpus,
            srun_args=[f"--cpus-per-task={cluster.cpus}"],  # srun 22.05 does not inherit it
            gres=f"gpu:{gpus}" if gpus else None,
            mem=cluster.memory,
            array_parallelism=most or len(tasks),
            stderr_to_stdout=True,
            additional_parameters={"requeue": True},
        )
        submitted = executor.submit_array(list(tasks))
    except FailedJobError as error:
        raise VesselbenchError(f"SLURM refused the jobs. {str(error).strip()}") from error
    except OSError as error:
        raise StoreError(f"{folder} cannot be written: {error.strerror}.") from error
    queued = {job.job_id: task for job, task in zip(submitted, tasks, strict=True)}
    logger.warning("Submitted SLURM job %s. Its logs are in %s.", *_arrays(queued), folder)
    return queued


def _watch(queued: dict[str, _Task], ledger: Ledger) -> None:
    """Take each task out of `queued` once it has left SLURM's queue."""
    pause, longest = _SECONDS_A_LOOK
    began = time.monotonic()
    while queued:
        time.sleep(min(longest, pause + (time.monotonic() - began) / 60))
        if (states := _queue()) is None:
            continue
        for id in [id for id in queued if id not in states]:
            _conclude(id, queued.pop(id), ledger)
        running = (task for id, task in queued.items() if states[id] == "RUNNING")
        if task := next(running, None):
            ledger.progress(task.job.title, *task.state().get("progress", ["training", 0, 0]))
        elif queued:
            ledger.progress(f"SLURM ({states[next(iter(queued))]})", "waiting", 0, 0)


def _queue() -> dict[str, str] | None:
    """Return "RUNNING", or why not, for each of our jobs; None if the controller is silent."""
    command = ["squeue", "--me", "--all", "--array", "--noheader", "--format=%i %T %r"]
    answer = subprocess.run(command, capture_output=True, text=True)
    rows = (line.split(maxsplit=2) for line in answer.stdout.splitlines())
    states = {id: why[0] if state == "PENDING" and why else state for id, state, *why in rows}
    return None if answer.returncode else states


def _conclude(id: str, task: _Task, ledger: Ledger) -> None:
    for folder in (task.state_file.parent, task.job.stored.folder, task.job.stored.predictions):
        with suppress(OSError):  # listing a folder makes NFS forget that its files were absent
            list(folder.iterdir())
    state = task.state()
    if "status" in state:
        ledger.succeeded(state["status"] == "trained")
    else:
        cause = state.get("failure", "SLURM ended it early. The same command goes on from there.")
        ledger.failed(task.job, f"{cause} Its log is {task.state_file.parent / id}_0_log.out.")


def _arrays(queued: Mapping[str, _Task]) -> list[str]:
    return sorted({id.partition("_")[0] for id in queued})
