"""The exception that stands for a user's mistake, its kinds, and helpers that word it."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

_MOST_LISTED = 50


class VesselbenchError(Exception):
    """Something that the user can put right. The message gives the cause and the cure."""


class StoreError(VesselbenchError):
    """A file cannot be written, as on a full disk."""


class DamagedFileError(VesselbenchError):
    """A stored file can be opened, but does not hold what was written."""


class MetricError(VesselbenchError):
    """A metric's plugin has failed."""

    def __init__(self, metric: str, cause: str) -> None:
        super().__init__(f"The metric {metric} failed. {cause}")
        self.metric = metric


def describe(error: BaseException) -> str:
    """Word an exception for a user: ours as it is, any other with its type."""
    return str(error) if isinstance(error, VesselbenchError) else f"{type(error).__name__}: {error}"


def unknown_name(kind: str, name: str, valid: Iterable[str]) -> VesselbenchError:
    """Return the error for a name that does not exist, with the nearest one that does."""
    by_folded = {choice.casefold(): choice for choice in valid}
    if not by_folded:
        return VesselbenchError(f"Unknown {kind} {name!r}. There are none to choose from.")
    nearest = get_close_matches(name.casefold(), by_folded, n=1, cutoff=0)[0]
    choices = f" Choose from: {', '.join(by_folded.values())}." * (len(by_folded) <= _MOST_LISTED)
    return VesselbenchError(
        f"Unknown {kind} {name!r}. Did you mean {by_folded[nearest]!r}?{choices}"
    )


def require_choice(kind: str, name: str, valid: Iterable[str]) -> None:
    """Raise `unknown_name` unless the name is one of the valid ones."""
    choices = list(valid)
    if name not in choices:
        raise unknown_name(kind, name, choices)


def bulleted(lines: Sequence[str], most: int | None = _MOST_LISTED) -> str:
    """Indent lines under a heading, and count the rest of a very long list."""
    shown = [f"  - {line}" for line in lines[:most]]
    if rest := len(lines) - len(shown):
        shown.append(f"  - and {rest} more")
    return "\n".join(shown)


def listed(names: Sequence[str], most: int = _MOST_LISTED) -> str:
    """Join names with commas, and count the rest of a very long list."""
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
