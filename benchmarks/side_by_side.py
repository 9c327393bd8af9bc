"""What the benchmarks share: a process for each timing, and the ratio over several rounds."""

import json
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


def speed_up(ratios: Sequence[float]) -> str:
    """Return the median of the rounds' ratios, with their range."""
    rounds = f"{min(ratios):.2f} to {max(ratios):.2f} in {len(ratios)} rounds"
    return f"Speed-up: {median(ratios):.2f}× ({rounds})"
