"""Downloading a database's archives."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import pooch

from vesselbench.errors import VesselbenchError

_CHUNK = 1 << 16
_SECONDS_OF_SILENCE = 60

# It would print each archive's hash, with advice for programmers.
pooch.get_logger().setLevel("WARNING")


def download(url: str, folder: Path, most_bytes: int, progress: Callable[[int, int], None]) -> Path:
    """Return the downloaded file, which takes its name only once it is whole."""
    path = folder / file_name(url)
    downloader = pooch.HTTPDownloader(
        _Meter(url, most_bytes, progress), _CHUNK, timeout=_SECONDS_OF_SILENCE
    )
    try:
        path.unlink(missing_ok=True)
        # The makers publish no hashes of their archives, so the files inside are checked.
        pooch.retrieve(url, None, path.name, folder, downloader=downloader)
    except OSError as error:  # those of requests too
        raise VesselbenchError(f"{url} could not be downloaded: {_cause(error)}.") from error
    return path


def file_name(url: str) -> str:
    """Return the last part of an address."""
    return urlsplit(url).path.rpartition("/")[2]


def _cause(error: OSError) -> str:
    from requests import exceptions

    if isinstance(error, exceptions.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code} {error.response.reason}"
    causes = {
        exceptions.ChunkedEncodingError: "the connection was cut",
        exceptions.Timeout: "the server fell silent",
        exceptions.SSLError: "the server's certificate is not trusted",
        exceptions.ConnectionError: "there is no connection to the server",
    }
    known = (cause for kind, cause in causes.items() if isinstance(error, kind))
    return next(known, error.strerror or str(error))


@dataclass
class _Meter:
    """What pooch takes for a progress bar."""

    url: str
    most_bytes: int
    progress: Callable[[int, int], None]
    total: int = 0
    done: int = 0

    def update(self, count: int) -> None:
        self.done += count
        if max(self.done, self.total) > self.most_bytes:
            raise VesselbenchError(f"{self.url} is far larger than the database.")
        self.progress(min(self.done, self.total or self.done), self.total)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        """There is nothing to release."""
