"""The `score` and `export` commands."""

import shlex
from typing import Any

import click

import vesselbench
from vesselbench.cli.options import (
    data_option,
    json_option,
    out_option,
    scoring_options,
    store_option,
)
from vesselbench.cli.output import progress_bars, show


@click.command("score")
@click.argument("folder")
@click.option("--dataset", metavar="NAME", required=True, help="The database that the maps are of.")
@click.option(
    "--split",
    metavar="[DATASET=]NAME",
    multiple=True,
    help="Whose test part to score.  [default: default]",
)
@click.option(
    "--threshold",
    type=float,
    help="A probability.  [default: from training images' maps in the folder, else 0.5]",
)
@click.option("--name", metavar="NAME", help="The method's name. With it, the result is stored.")
@click.option("--trained-on", metavar="NAME", multiple=True, help="A training database. Repeats.")
@click.option("--pattern", metavar="GLOB", help="Picks files by name, such as '*_prob.png'.")
@click.option("--pairs", metavar="CSV", help="A table of file names and image IDs.")
@click.option(
    "--encoding",
    metavar="E",
    help="mask, probability, logit, raw or LOW:HIGH.  [default: from the values]",
)
@click.option("--invert", is_flag=True, help="Vessels are dark.")
@click.option(
    "--geometry",
    metavar="G",
    help="For maps of another size: resize, crop-center, crop-corner or transpose.",
)
@scoring_options
@data_option
@out_option
@json_option
def score_command(folder: str, as_json: bool, **options: Any) -> None:
    """Score a folder of maps or masks that your own code made."""
    with progress_bars() as progress:
        outcome = vesselbench.score(folder, **options, progress=progress)
    if options["name"]:
        click.echo(f"Stored in {options['out']} as {outcome.results[0].id}.", err=True)
    show(outcome, as_json)


@click.command("export")
@click.argument("result")
@click.option("--out", metavar="DIR", required=True, help="A new or empty folder for the files.")
@store_option
def export_command(result: str, out: str, store: str) -> None:
    """Write a run's maps and masks as a folder that `score` reads.

    RESULT is a result's file, its ID, or the start of its ID, such as unet-official-drive.
    """
    from vesselbench.api.arguments import stored_result

    found, place = stored_result(result, store)
    for folder in vesselbench.export(found, out, store=place):
        command = shlex.join(["vesselbench", "score", str(folder), "--dataset", found.dataset])
        command = f"{command} {found.convention.options()}".strip()
        click.echo(f"Wrote {found.images} images. To score them: {command}")
