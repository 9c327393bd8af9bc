"""Reading a database's files as bytes."""

import gzip
import zlib
from pathlib import Path

from vesselbench.errors import VesselbenchError

MOST_BYTES = 1 << 30


def read_bytes(path: Path) -> bytes:
    """Return a file's bytes, unpacked if its name ends in .gz."""
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            content: bytes = file.read(MOST_BYTES + 1)
    except FileNotFoundError:
        raise VesselbenchError(f"{path} is missing.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise VesselbenchError(f"{path} cannot be read: {error}.") from None
    if len(content) > MOST_BYTES:
        raise VesselbenchError(f"{path} is larger than the limit of 1 GiB a file.")
    if not content:
        raise VesselbenchError(f"{path} is empty.")
    return content
