"""Reading a database's files as bytes."""

import gzip
import zlib
from functools import partial
from itertools import islice
from pathlib import Path

from vesselbench.errors import VesselbenchError

MOST_BYTES = 1 << 29

PICTURE_ENDINGS = (
    *(".png", ".tif", ".tiff", ".gif", ".bmp", ".jpg", ".jpeg", ".webp", ".pbm", ".pgm", ".ppm"),
)

_PIECE = 1 << 22


def ending(path: Path) -> str:
    """Return the ending that tells a file's format, packed or not."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_bytes(path: Path) -> bytes:
    """Return a file's bytes, unpacked if its name ends in .gz."""
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            # In pieces, since asking for the limit at once would reserve that much memory.
            pieces = iter(partial(file.read, _PIECE), b"")
            content = b"".join(islice(pieces, MOST_BYTES // _PIECE + 1))
    except FileNotFoundError:
        raise VesselbenchError(f"{path} is missing.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise VesselbenchError(f"{path} cannot be read: {error}.") from None
    if len(content) > MOST_BYTES:
        raise VesselbenchError(f"{path} is larger than the limit of 512 MiB a file.")
    if not content:
        raise VesselbenchError(f"{path} is empty.")
    return content
