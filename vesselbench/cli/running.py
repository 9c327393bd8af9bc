"""The `run` and `demo` commands."""

from collections.abc import Callable, Iterable
from typing import Any

import click

import vesselbench
from vesselbench.api.outcome import IncompleteRun, Run
from vesselbench.cli.options import (
    choice_option,
    data_option,
    device_option,
    json_option,
    key_values,
    out_option,
    scoring_options,
)
from vesselbench.cli.output import progress_bars, show
from vesselbench.contract.settings import BUDGETS
from vesselbench.executors.cluster import DEFAULT_CPUS, DEFAULT_TIME, EXECUTORS
from vesselbench.folds.protocols import DEFAULT_FOLDS, PROTOCOLS


@click.command("run")
@click.option(
    "--method",
    metavar="NAME",
    multiple=True,
    required=True,
    help="Repeats. One that `vesselbench list` shows, or FILE.py:NAME.",
)
@click.option("--protocol", metavar="NAME", required=True, help=f"{', '.join(PROTOCOLS)}.")
@click.option(
    "--dataset",
    metavar="NAME",
    multiple=True,
    help="Repeats. A name, or the path of your own.  [default: drive, stare, chase and hrf]",
)
@click.option(
    "--split",
    metavar="[DATASET=]NAME",
    multiple=True,
    help="Repeats. Develop on `val`, which never touches the test images.",
)
@choice_option("--budget", BUDGETS, "quick", "Seconds, minutes, or the full recipe.")
@click.option(
    "--set",
    "changes",
    metavar="[METHOD.]KEY=VALUE",
    multiple=True,
    help="Change a setting. Repeats.",
)
@click.option(
    "--seed", type=int, multiple=True, default=[0], help="Repeats, for a mean.  [default: 0]"
)
@click.option("--folds", type=int, help=f"The k of kfold.  [default: {DEFAULT_FOLDS}]")
@device_option
@click.option("--jobs", type=int, help="The most fits at a time.  [default: 1; on SLURM, all]")
@choice_option("--executor", EXECUTORS, "local", "slurm submits the fits as a job array.")
@click.option("--partition", metavar="NAME", help="SLURM: the partition.")
@click.option("--time", help=f"SLURM: minutes or H:MM:SS for a job.  [default: {DEFAULT_TIME}]")
@click.option("--gpus", type=int, help="SLURM: GPUs for a job.  [default: 1 with --device cuda]")
@click.option("--cpus", type=int, help=f"SLURM: cores for a job.  [default: up to {DEFAULT_CPUS}]")
@click.option("--memory", metavar="SIZE", help="SLURM: memory for a job, such as 8G.")
@scoring_options
@data_option
@out_option
@json_option
def run_command(changes: Iterable[str], as_json: bool, **options: Any) -> None:
    """Fit methods under a protocol, and score them.

    Fits are kept, so a repeated command resumes, protocols share models, and another metric,
    region, aggregate, observer or scale trains nothing.
    """
    _execute(
        vesselbench.run, as_json, settings=key_values("--set", "steps=500", changes), **options
    )


@click.command("demo")
@out_option
@json_option
def demo_command(as_json: bool, out: str) -> None:
    """Try both networks on two synthetic databases. Needs no data."""
    _execute(vesselbench.demo, as_json, out=out)


def _execute(call: Callable[..., Run], as_json: bool, **options: Any) -> None:
    try:
        with progress_bars() as progress:
            outcome = call(**options, progress=progress)
    except IncompleteRun as error:
        _print(error.run, as_json, options["out"])
        raise
    _print(outcome, as_json, options["out"])


def _print(outcome: Run, as_json: bool, out: str) -> None:
    click.echo(
        f"Models trained: {outcome.trained}; reused: {outcome.reused}. Stored in {out}.", err=True
    )
    show(outcome, as_json)
