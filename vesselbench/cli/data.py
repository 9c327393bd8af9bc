"""The `data` commands."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

import vesselbench
from vesselbench.cli.options import data_option, json_option
from vesselbench.cli.output import progress_bars
from vesselbench.errors import VesselbenchError

if TYPE_CHECKING:
    from vesselbench import Copy

_overwrite_option = click.option(
    "--overwrite", is_flag=True, help="Move a copy that is present aside, and replace it."
)


@click.group("data")
def data_commands() -> None:
    """List, fetch, import and check databases."""


@data_commands.command("list")
@data_option
@json_option
def list_command(data: str | None, as_json: bool) -> None:
    """Show each database's terms, and where it is or how to get it."""
    listed = vesselbench.list_data(data)
    blocks = [
        f"{each['name']}: {each['summary']}\n"
        f"  {'In ' + each['folder'] if each['folder'] else 'Absent. ' + each['how_to_get']}\n"
        f"  Terms: {each['terms'] or 'unknown'}. Cite {each['citation'] or 'its makers'}"
        for each in listed
    ]
    click.echo(json.dumps({"datasets": listed}) if as_json else "\n".join(blocks))


@data_commands.command("fetch")
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@click.option("--mirror", metavar="URL", help="A folder that has the makers' archives.")
@_overwrite_option
@data_option
@json_option
def fetch_command(names: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Download stare, chase, hrf or fives from its makers."""
    copies, failures = [], []
    with progress_bars() as progress:
        for name in names:
            try:
                copies.append(vesselbench.fetch_data(name, **options, progress=progress))
            except VesselbenchError as error:
                failures.append(str(error))
    _show(copies, as_json, failures)


@data_commands.command("import")
@click.argument("name")
@click.argument("sources", metavar="ARCHIVE_OR_FOLDER...", nargs=-1)
@_overwrite_option
@data_option
@json_option
def import_command(name: str, sources: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Copy a database into the data folder.

    NAME is a known database, as in `data import drive DRIVE.zip`, or a new name for your own.
    """
    with progress_bars() as progress:
        copy = vesselbench.import_data(name, sources, **options, progress=progress)
    _show([copy], as_json)


@data_commands.command("check")
@click.argument("names", metavar="[NAME_OR_PATH]...", nargs=-1)
@data_option
@json_option
def check_command(names: tuple[str, ...], data: str | None, as_json: bool) -> None:
    """Tell whether databases are whole, and are the makers'."""
    _show(vesselbench.check_data(names, data=data), as_json)


def _show(copies: Sequence["Copy"], as_json: bool, failures: Sequence[str] = ()) -> None:
    if as_json:
        click.echo(json.dumps({"datasets": [asdict(copy) for copy in copies]}))
    elif copies:
        click.echo("\n\n".join(map(str, copies)))
    bad = [f"{copy.dataset} is {copy.state}." for copy in copies if copy.problems]
    if failures or bad:
        raise VesselbenchError("\n".join([*failures, *bad]))
