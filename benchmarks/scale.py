"""How a run grows with its database, what the harness itself costs, and how soon Ctrl-C stops it.

Usage: python benchmarks/scale.py growth|harness|interrupt
"""

import json
import signal
import subprocess
import sys
import time
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from made_up import IDLE_ADDRESS, write_database
from side_by_side import timed
from tabulate import tabulate

_RUN = [sys.executable, "-m", "vesselbench", "run", "--json"]
_FIVES_SIDE = 2048


@click.group(help=__doc__)
def main() -> None:
    """Take one of the three measurements."""


@main.command()
@click.option("--images", multiple=True, default=[200, 800])
def growth(images: tuple[int, ...]) -> None:
    """Run lean-unet under official on databases with images of FIVES's size."""
    rows = []
    for count in images:
        with TemporaryDirectory() as temporary:
            eyes = write_database(Path(temporary, "eyes"), count, _FIVES_SIDE)
            command = [*_RUN, "--method=lean-unet", "--protocol=official", f"--dataset={eyes}"]
            seconds, memory, output = timed(command, Path(temporary, "cache"))
        fit = json.loads(output)["results"][0]["fit_seconds"]
        rows.append([count, seconds, fit, (seconds - fit) / count, memory])
    header = ["images", "seconds", "of which the fit", "the rest, an image", "GiB"]
    click.echo(tabulate(rows, header, floatfmt=".2f"))


@main.command()
@click.option("--dataset", multiple=True, default=["drive", "stare", "chase", "hrf"])
def harness(dataset: tuple[str, ...]) -> None:
    """Run a method that does nothing, with nothing cached."""
    rows = []
    for name, protocol in product(dataset, ("official", "loo")):
        with TemporaryDirectory() as temporary:
            command = [
                *_RUN,
                f"--method={IDLE_ADDRESS}",
                f"--protocol={protocol}",
                f"--dataset={name}",
            ]
            seconds, _, output = timed([*command, "--region=image"], Path(temporary, "cache"))
        (result,) = json.loads(output)["results"]
        # A model also predicts its training images, for its threshold.
        maps = sum(len(fold["train"]) + len(fold["test"]) for fold in result["folds"])
        megapixels = maps * sum(next(iter(result["counts"].values()))[0]) / 1e6
        folds = len(result["folds"])
        rows.append([name, protocol, folds, megapixels, seconds, 0.3 * folds + 0.05 * megapixels])
    header = ["database", "protocol", "folds", "megapixels", "seconds", "allowed"]
    click.echo(tabulate(rows, header, floatfmt=".2f"))


@main.command()
def interrupt() -> None:
    """Press Ctrl-C at several moments of a run."""
    command = [*_RUN, "--method=unet", "--protocol=loo", "--dataset=synthetic-wide", "--jobs=2"]
    for moment in (0.5, 1, 2, 4, 8, 16):
        with (
            TemporaryDirectory() as temporary,
            subprocess.Popen(
                command,
                cwd=temporary,
                stderr=subprocess.PIPE,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            ) as run,
        ):
            time.sleep(moment)
            run.send_signal(signal.SIGINT)
            start = time.perf_counter()
            run.communicate()  # the workers share this pipe, so it closes when the last has ended
            click.echo(f"After {moment} s, all had stopped in {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    main()
