"""The `leaderboard` and `report` commands."""

from typing import Any

import click

import vesselbench
from vesselbench.cli.options import data_option, json_option, key_values, store_option
from vesselbench.cli.output import show
from vesselbench.errors import VesselbenchError

_CLAIM_OPTIONS = ("dataset", "protocol", "split", "trained_on", "scale", "data")

_boards_option = click.option(
    "--boards", metavar="DIR", default="leaderboards", show_default=True, help="The boards' folder."
)


@click.group("leaderboard")
def leaderboard_commands() -> None:
    """Add to, build and check leaderboards."""


@leaderboard_commands.command("add")
@click.argument("results", metavar="[RESULT]...", nargs=-1)
@click.option("--citation", default="", help="The paper, if the method does not name it.")
@click.option("--url", default="", help="The code or the paper.")
@click.option("--note", default="", help="What a reader of the row must know.")
@click.option("--tuned-on", metavar="NAME", multiple=True, help="Where settings were chosen.")
@click.option("--claim", metavar="METHOD", help="Enter a paper's own figures, and not a result.")
@click.option("--figure", metavar="KEY=VALUE", multiple=True, help="Claim: as printed. Repeats.")
@click.option("--dataset", metavar="NAME", help="Claim: the test database.")
@click.option("--protocol", metavar="NAME", help="Claim: the nearest.  [default: official]")
@click.option("--split", metavar="NAME", help="Claim: the test database's split.")
@click.option("--trained-on", metavar="NAME", multiple=True, help="Claim: if not --dataset.")
@click.option("--scale", type=float, help="Claim: the share of the size that it scored at.")
@click.option("--overwrite", is_flag=True, help="Replace this method's earlier entry.")
@data_option
@store_option
@_boards_option
@json_option
def add_command(
    results: tuple[str, ...],
    claim: str | None,
    figure: tuple[str, ...],
    as_json: bool,
    **options: Any,
) -> None:
    """Write entries, and rebuild the pages.

    Each RESULT is a result's file, a store, or the start of any number of IDs, such as my-net.
    """
    claimed = {name: value for name in _CLAIM_OPTIONS if (value := options.pop(name))}
    if results and not (claim or figure or claimed.keys() - {"data"}):
        show(vesselbench.add_entries(results, **options), as_json)
    elif claim and figure and "dataset" in claimed and not (results or options.pop("tuned_on")):
        del options["store"]
        figures = key_values("--figure", "f1=82.65", figure)
        show(vesselbench.add_claim(claim, figures=figures, **claimed, **options), as_json)
    else:
        raise VesselbenchError("Give either results, or --claim with --dataset and --figure.")


@leaderboard_commands.command("build")
@_boards_option
@json_option
def build_command(boards: str, as_json: bool) -> None:
    """Write README.md and index.html from the entries."""
    show(vesselbench.build_boards(boards), as_json)


@leaderboard_commands.command("check")
@_boards_option
@json_option
def check_command(boards: str, as_json: bool) -> None:
    """Recompute every mean, and catch bad entries and stale pages. Needs no data."""
    show(vesselbench.check_boards(boards), as_json)


@click.command("report")
@click.argument("results", metavar="RESULT...", nargs=-1, required=True)
@click.option(
    "--format",
    metavar="F",
    multiple=True,
    help="markdown, csv, latex, html or bibtex. Repeats.  [default: all, or markdown if printed]",
)
@click.option("--out", metavar="PATH", help="A folder, or one file.  [default: print it]")
@click.option("--metric", metavar="KEY", multiple=True, help="The columns. Repeats; or `all`.")
@click.option("--overwrite", is_flag=True, help="Replace an earlier report.")
@store_option
@data_option
def report_command(
    results: tuple[str, ...], out: str | None, overwrite: bool, **options: Any
) -> None:
    """Make tables, figures, a statement of the protocol and references for a paper.

    Each RESULT is a result's file, a store, or the start of any number of IDs, such as my-net.
    """
    formats = options.pop("format")
    made = vesselbench.report(results, **options)
    if out:
        click.echo("\n".join(f"Wrote {path}" for path in made.write(out, formats, overwrite)))
    else:
        click.echo(
            "\n".join(made.text(each) for each in formats or ["markdown"]).encode(), nl=False
        )
