"""What to ask of a SLURM cluster for each fit."""

import re
from dataclasses import dataclass

from vesselbench.errors import VesselbenchError, require_choice
from vesselbench.threads import usable_cores

EXECUTORS = ("local", "slurm")
DEFAULT_TIME = "60"
DEFAULT_CPUS = 4

# These become lines of a batch script.
_PARTITION = re.compile(r"[\w.,-]+")
_MEMORY = re.compile(r"\d{1,9}[KMGT]?", re.IGNORECASE)
_TIME = re.compile(r"(?:(\d{1,4})-)?(\d{1,7}(?::\d{1,2}){0,2})")


@dataclass(frozen=True)
class Cluster:
    """The resources of one job."""

    partition: str | None
    minutes: int
    gpus: int
    cpus: int
    memory: str | None


def make_cluster(
    executor: str,
    device: str,
    partition: str | None,
    time: str | int | None,
    gpus: int | None,
    cpus: int | None,
    memory: str | None,
) -> Cluster | None:
    """Check the options and fill in the defaults. None stands for this machine."""
    require_choice("executor", executor, EXECUTORS)
    if executor == "local":
        if any(each is not None for each in (partition, time, gpus, cpus, memory)):
            raise VesselbenchError(
                "--partition, --time, --gpus, --cpus and --memory belong to --executor slurm."
            )
        return None
    gpus = int(device == "cuda") if gpus is None else gpus
    if partition is not None and not _PARTITION.fullmatch(partition):
        raise VesselbenchError(f"--partition takes a name that sinfo shows, not {partition!r}.")
    memory = None if memory is None else memory.upper().removesuffix("B").removesuffix("I")
    if memory is not None and not _MEMORY.fullmatch(memory):
        raise VesselbenchError("--memory takes a size such as 8G or 1500M.")
    if gpus < 0 or (cpus is not None and cpus < 1):
        raise VesselbenchError("--gpus must be at least 0, and --cpus at least 1.")
    minutes = _minutes(DEFAULT_TIME if time is None else str(time).strip())
    return Cluster(partition, minutes, gpus, cpus or min(DEFAULT_CPUS, usable_cores()), memory)


def _minutes(time: str) -> int:
    """Read sbatch's forms: M, M:S, H:M:S, D-H, D-H:M and D-H:M:S."""
    seconds = 0
    if found := _TIME.fullmatch(time):
        days, parts = found[1], [int(part) for part in found[2].split(":")]
        units = (3600, 60, 1) if days or len(parts) == 3 else (60, 1)
        seconds = int(days or 0) * 86400 + sum(map(int.__mul__, parts, units))
    if not seconds:
        raise VesselbenchError(
            f"--time takes minutes, or SLURM's forms such as 4:00:00 and 1-12, not {time!r}."
        )
    return -(-seconds // 60)
