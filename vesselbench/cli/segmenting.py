"""The `segment` command."""

from typing import Any

import click

import vesselbench
from vesselbench.cli.options import device_option, json_option, store_option
from vesselbench.cli.output import progress_bars, show
from vesselbench.errors import VesselbenchError, bulleted


@click.command("segment")
@click.argument("photos", metavar="PHOTO_OR_FOLDER...", nargs=-1, required=True)
@click.option("--out", metavar="DIR", required=True, help="The folder for the masks and maps.")
@click.option("--model", metavar="FIT", help="A fit's folder or key.  [default: the shipped model]")
@click.option("--method", metavar="FILE.py:NAME", help="If the fit's method lies in a file.")
@store_option
@click.option("--overlay", is_flag=True, help="Also draw the vessels on each photo.")
@click.option("--overwrite", is_flag=True, help="Replace earlier outputs.")
@device_option
@json_option
def segment_command(photos: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Find the vessels in your own fundus photos.

    Writes NAME.png, the mask, and NAME.prob.png, the probabilities at 16 bits.
    """
    with progress_bars() as progress:
        outcome = vesselbench.segment(photos, **options, progress=progress)
    show(outcome, as_json)
    if outcome.problems:
        raise VesselbenchError(f"Not all was segmented:\n{bulleted(outcome.problems, most=None)}")
