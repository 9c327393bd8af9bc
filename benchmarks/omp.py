"""Batch OMP: ours beside SPAMS and scikit-learn, on the same signals and the same cores.

Each is timed from the dictionary and signals to sparse codes, in the memory order that it prefers
and in a process of its own. SPAMS is order-recursive, so it picks other atoms and leaves a
slightly smaller residual.

Usage: python benchmarks/omp.py [--size D] [--atoms K] [--sparsity T] [--signals N]
"""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import click
import numpy as np
from side_by_side import in_new_process, speed_up
from tabulate import tabulate

from vesselbench import Array
from vesselbench.threads import usable_cores

_SLOW_PEER_SIGNALS = 2000


def _coder(name: str, dictionary: Array, sparsity: int) -> Callable[[Array], Any]:
    if name == "ours":
        from vesselbench_lcksvd.omp import Pursuit

        return lambda signals: Pursuit(dictionary, sparsity).codes(signals)
    if name == "SPAMS":
        import spams

        omp = partial(spams.omp, D=dictionary.T, L=sparsity, numThreads=usable_cores())
        return lambda signals: omp(signals.T).T
    from sklearn.linear_model import orthogonal_mp

    omp = partial(orthogonal_mp, dictionary.T, n_nonzero_coefs=sparsity, precompute=True)
    return lambda signals: omp(signals.T).T


def time_coder(name: str, size: int, atoms: int, sparsity: int, count: int) -> list[float]:
    """Return one library's signals a second, and the share of their energy that is left."""
    random = np.random.default_rng(0)
    dictionary = random.standard_normal((atoms, size), dtype=np.float32)
    dictionary /= np.linalg.norm(dictionary, axis=1, keepdims=True)
    count = min(count, _SLOW_PEER_SIGNALS) if name == "scikit-learn" else count
    signals = random.standard_normal((count, size), dtype=np.float32)
    code = _coder(name, dictionary, sparsity)
    code(signals[:100])
    start = time.perf_counter()
    codes = code(signals)
    seconds = time.perf_counter() - start
    return [count / seconds, float(np.mean((signals - codes @ dictionary) ** 2))]


@click.command(help=__doc__)
@click.option("--size", default=600)
@click.option("--atoms", default=1024)
@click.option("--sparsity", default=10)
@click.option("--signals", default=100_000)
@click.option("--rounds", default=5)
def main(size: int, atoms: int, sparsity: int, signals: int, rounds: int) -> None:
    """Print each library's speed."""
    run = partial(in_new_process, "omp", "time_coder")
    shape = (size, atoms, sparsity, signals)
    timings = [{name: run(name, *shape) for name in ("SPAMS", "ours")} for _ in range(rounds)]
    rows = [["scikit-learn", *run("scikit-learn", *shape)]]
    rows += [[name, *np.median([each[name] for each in timings], axis=0)] for name in timings[0]]
    click.echo(f"{size}×{atoms}, sparsity {sparsity}, float32, {usable_cores()} cores")
    click.echo(tabulate(rows, ["", "signals a second", "residual"], floatfmt=("", ".0f", ".4f")))
    click.echo(speed_up([each["ours"][0] / each["SPAMS"][0] for each in timings]))


if __name__ == "__main__":
    main()
