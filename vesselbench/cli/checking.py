"""The `compare` and `audit` commands."""

from typing import Any

import click

import vesselbench
from vesselbench.cli.options import (
    data_option,
    json_option,
    observer_option,
    scale_option,
    store_option,
)
from vesselbench.cli.output import show


@click.command("compare")
@click.argument("results", metavar="RESULT RESULT...", nargs=-1, required=True)
@click.option("--metric", metavar="KEY", multiple=True, help="Repeats; or `all`.  [default: f1]")
@store_option
@json_option
def compare_command(results: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Test whether results on the same images differ.

    Each RESULT is a result's file, its ID, or the start of its ID, such as unet-official-drive.
    """
    show(vesselbench.compare(results, **options), as_json)


@click.command("audit")
@click.option("--dataset", metavar="NAME", required=True, help="The database that was tested on.")
@click.option(
    "--split", metavar="NAME", default="default", show_default=True, help="`all` for leave-one-out."
)
@click.option(
    "--acc", metavar="A", required=True, help="Accuracy with every digit printed: 0.9550 or 95.50."
)
@click.option("--se", metavar="S", required=True, help="Sensitivity.")
@click.option("--sp", metavar="P", required=True, help="Specificity.")
@observer_option
@scale_option
@data_option
@json_option
def audit_command(as_json: bool, **options: Any) -> None:
    """Tell which region a paper's scores could have come from."""
    show(vesselbench.audit(**options), as_json)
