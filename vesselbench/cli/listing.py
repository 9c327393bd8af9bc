"""The `list` command."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import click

from vesselbench.api.listing import available
from vesselbench.cli.options import data_option, json_option
from vesselbench.contract.settings import BUDGETS


@click.command("list")
@click.option(
    "--settings", is_flag=True, help="Also show each method's settings under each budget."
)
@data_option
@json_option
def list_command(settings: bool, data: str | None, as_json: bool) -> None:
    """Show the methods, datasets, metrics and protocols."""
    listing = available(data)
    if as_json:
        click.echo(json.dumps(listing))
    else:
        tables = [
            _summaries("method", listing["methods"]),
            _table(
                ["dataset", "", f"in {listing['data']}"], map(_dataset_row, listing["datasets"])
            ),
            _summaries("metric", listing["metrics"]),
            _summaries("protocol", listing["protocols"]),
        ]
        tables += [
            _settings(method) for method in listing["methods"] if settings and method["settings"]
        ]
        click.echo("\n\n".join(tables))
    for problem in listing["problems"]:
        click.echo(f"Note: {problem}", err=True)


def _summaries(kind: str, records: Iterable[dict[str, Any]]) -> str:
    return _table([kind, ""], ([record["name"], record["summary"]] for record in records))


def _dataset_row(dataset: dict[str, Any]) -> list[str]:
    state = f"present; splits: {', '.join(dataset['splits'])}" if dataset["present"] else "absent"
    return [dataset["name"], dataset["summary"], "built in" if dataset["synthetic"] else state]


def _settings(method: dict[str, Any]) -> str:
    rows = ([s["name"], *(str(s[b]) for b in BUDGETS), s["help"]] for s in method["settings"])
    return _table([f"{method['name']} setting", *BUDGETS, ""], rows)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    from tabulate import tabulate  # --help has no use for it

    return tabulate(list(rows), header, disable_numparse=True)
