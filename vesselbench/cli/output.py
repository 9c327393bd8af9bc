"""Printing what a call returned."""

import json
from typing import Any, Protocol

import click


class Printable(Protocol):
    """Something whose `str` is its tables."""

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""


def show(outcome: Printable, as_json: bool) -> None:
    """Print the tables, if there are any, or the JSON."""
    if text := json.dumps(outcome.to_dict(), allow_nan=False) if as_json else str(outcome):
        click.echo(text)
