"""Options that several commands share. Their values are checked by the Python API."""

from collections.abc import Callable, Iterable
from typing import Any

import click

from vesselbench.contract.method import DEVICES
from vesselbench.errors import VesselbenchError
from vesselbench.scores.convention import AGGREGATES, REGIONS


def choice_option[Command: Callable[..., Any]](
    name: str, choices: Iterable[str], default: str, help: str
) -> Callable[[Command], Command]:
    """Return an option whose wrong values get the API's message, with the nearest right one."""
    return click.option(
        name, default=default, metavar=f"[{'|'.join(choices)}]", show_default=True, help=help
    )


def key_values(option: str, example: str, texts: Iterable[str]) -> dict[str, str]:
    """Return the values of a repeated KEY=VALUE option."""
    values = {}
    for text in texts:
        key, equals, value = text.partition("=")
        if not equals or not key.strip():
            raise VesselbenchError(f"{option} takes KEY=VALUE, such as {example}, not {text!r}.")
        values[key.strip()] = value
    return values


data_option = click.option(
    "--data",
    metavar="DIR",
    help="The folder of databases.  [default: VESSELBENCH_DATA, else the user's cache folder]",
)
out_option = click.option(
    "--out",
    metavar="DIR",
    default="runs",
    show_default=True,
    help="Where fits and results are kept.",
)
store_option = click.option(
    "--store",
    metavar="DIR",
    default="runs",
    show_default=True,
    help="The --out of the run.",
)
device_option = choice_option("--device", DEVICES, "auto", "auto takes a GPU where there is one.")
observer_option = click.option(
    "--observer", default=1, show_default=True, help="Whose labels are the truth."
)
scale_option = click.option(
    "--scale", default=1.0, show_default=True, help="Score at this share of the size."
)
json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object, not tables."
)


def scoring_options[Command: Callable[..., Any]](command: Command) -> Command:
    """Add the options that change how predictions are scored, and never cause training."""
    options = [
        click.option(
            "--metric",
            metavar="KEY",
            multiple=True,
            help="Repeats; `all` for every one.  [default: the confusion and ranking metrics]",
        ),
        choice_option("--region", REGIONS, "fov", "Which pixels count."),
        choice_option("--aggregate", AGGREGATES, "mean", "Average over images, or pool pixels."),
        observer_option,
        scale_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command
