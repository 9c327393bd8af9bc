"""The `plugin` commands."""

import json
import shlex
from dataclasses import asdict

import click

import vesselbench
from vesselbench.authoring.scaffold import KINDS
from vesselbench.cli.options import choice_option, data_option, json_option
from vesselbench.errors import VesselbenchError


@click.group("plugin")
def plugin_commands() -> None:
    """Start a plugin, or hold one to the contract."""


@plugin_commands.command("new")
@click.argument("name")
@choice_option("--kind", KINDS, "network", "A network is a method from a torch nn.Module.")
@click.option("--out", metavar="DIR", help="A new or empty folder.  [default: NAME]")
def new_command(name: str, kind: str, out: str | None) -> None:
    """Write an installable package with a passing test."""
    folder = vesselbench.new_plugin(name, kind=kind, out=out)
    (module,) = folder.glob("*/__init__.py")
    click.echo(f"Edit {module}, and run:")
    click.echo(f"  pip install -e {shlex.quote(str(folder))}\n  vesselbench plugin check {name}")


@plugin_commands.command("check")
@click.argument("names", metavar="[NAME]...", nargs=-1)
@data_option
@json_option
def check_command(names: tuple[str, ...], data: str | None, as_json: bool) -> None:
    """Try shapes, ranges, seeds, saving and loading, and odd sizes.

    NAME is a method, dataset or metric, a distribution, or FILE.py:NAME. By default, every plugin
    that is not built in is checked.
    """
    try:
        checks = vesselbench.check_plugin(names, data=data)
    except vesselbench.BrokenContract as error:
        checks = error.checks
    rows = [asdict(check) for check in checks]
    click.echo(json.dumps({"checks": rows}) if as_json else "\n".join(map(str, checks)))
    if failed := sum(not check.passed for check in checks):
        raise VesselbenchError(f"{failed} of {len(checks)} checks failed.")
