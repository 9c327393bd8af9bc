"""Reading a CSV file as people and spreadsheets save it."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

from vesselbench.cases.files import read_bytes
from vesselbench.errors import VesselbenchError

_MOST_BYTES = 1 << 23
_SEPARATORS = ",;\t| "


def sheets(path: Path) -> Iterator[list[list[str]]]:
    """Yield the file's rows under each separator that it could have."""
    import charset_normalizer  # `--help` imports this module

    content = read_bytes(path)
    text = charset_normalizer.from_bytes(content).best() if len(content) <= _MOST_BYTES else None
    if text is None:
        raise VesselbenchError(f"{path} is not text of at most 8 MiB. Save the table as CSV.")
    for separator in _SEPARATORS:
        lines = io.StringIO(str(text), newline=None)
        try:
            rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        except csv.Error:  # an overlong cell: this is not the table's separator
            continue
        yield [[cell.strip().strip("\ufeff\u200b'") for cell in row] for row in rows]
