"""What the benchmarks share: a process for each timing, and the ratio over several rounds."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any


def in_new_process(module: str, function: str, *arguments: object) -> Any:
    """Call a benchmark's function in a new interpreter with the environment as it is."""
    code = f"import json, {module}; print(json.dumps({module}.{function}(*{arguments!r})))"
    output = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parent)
    return json.loads(output.splitlines()[-1])


def timed(command: Sequence[str], cache: Path) -> tuple[float, float, str]:
    """Return a command's seconds, its largest process's GiB, and its last line of output."""
    # A child's peak counts its parent's memory, so a small process in between launches it.
    launcher = (
        "import resource, subprocess, sys, time; start = time.perf_counter(); "
        "subprocess.run(sys.argv[1:], check=True); "
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    environment = os.environ | {"XDG_CACHE_HOME": str(cache)}
    output = subprocess.check_output(
        [sys.executable, "-c", launcher, *command], env=environment, text=True, cwd=cache.parent
    )
    *lines, figures = output.splitlines()
    seconds, kibibytes = map(float, figures.split())
    return seconds, kibibytes / 2**20, "".join(lines[-1:])


def speed_up(ratios: Sequence[float]) -> str:
    """Return the median of the rounds' ratios, with their range."""
    rounds = f"{min(ratios):.2f} to {max(ratios):.2f} in {len(ratios)} rounds"
    return f"Speed-up: {median(ratios):.2f}× ({rounds})"
