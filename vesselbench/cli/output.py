"""Printing what a call returned."""

import json
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Protocol

import click

from vesselbench.api.outcome import Progress


class Printable(Protocol):
    """Something whose `str` is its tables."""

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""


def show(outcome: Printable, as_json: bool) -> None:
    """Print the tables, if there are any, or the JSON."""
    if text := json.dumps(outcome.to_dict(), allow_nan=False) if as_json else str(outcome):
        click.echo(text)


def progress_bars() -> AbstractContextManager[Callable[[Progress], None]]:
    """Return `progress_display()`, which is imported late since rich would slow `--help` down."""
    from vesselbench.cli.progress import progress_display

    return progress_display()
