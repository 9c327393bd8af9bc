"""The `vesselbench` command."""

import io
import logging
import sys
import warnings
from typing import Any

import click

from vesselbench.cli.authoring import plugin_commands
from vesselbench.cli.checking import audit_command, compare_command
from vesselbench.cli.data import data_commands
from vesselbench.cli.listing import list_command
from vesselbench.cli.publishing import leaderboard_commands, report_command
from vesselbench.cli.running import demo_command, run_command
from vesselbench.cli.scoring import export_command, score_command
from vesselbench.cli.segmenting import segment_command
from vesselbench.errors import VesselbenchError


class _Notes(logging.Handler):
    """Prints warnings on whatever standard error is now, which progress bars redirect."""

    def emit(self, record: logging.LogRecord) -> None:
        print(f"Note: {record.getMessage()}", file=sys.stderr)


class _Commands(click.Group):
    """Shows a user's mistake as one message, with no traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        logger, notes = logging.getLogger("vesselbench"), _Notes()
        logger.addHandler(notes)
        if isinstance(sys.stdout, io.TextIOWrapper):
            # An arrow that the console's encoding lacks must not cost a finished run its table.
            sys.stdout.reconfigure(errors="replace")
        # Our own errors name a damaged or oversized image; Pillow's warnings would only add noise.
        warnings.filterwarnings("ignore", module=r"PIL\.")
        try:
            return super().invoke(ctx)
        except VesselbenchError as error:
            raise click.ClickException(str(error)) from error
        finally:
            logger.removeHandler(notes)


@click.group(
    cls=_Commands,
    commands=[
        run_command,
        score_command,
        export_command,
        compare_command,
        audit_command,
        segment_command,
        report_command,
        leaderboard_commands,
        data_commands,
        plugin_commands,
        list_command,
        demo_command,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="vesselbench")
def main() -> None:
    """Benchmark retinal vessel segmentation under fixed, comparable protocols.

    Start with `vesselbench demo`, which needs no data.
    """
