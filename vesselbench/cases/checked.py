"""A case with the hashes that stand for its files in keys and identities."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from vesselbench.cases.files import read_bytes
from vesselbench.contract.dataset import Case


@dataclass(frozen=True)
class CheckedCase:
    """A case whose files are readable, with their SHA-256 hashes and its state."""

    case: Case
    photo_hash: str
    fov_hash: str
    label_hashes: tuple[str, ...]
    state: str

    @property
    def input_hash(self) -> str:
        """Stands for all that a model sees of a test image."""
        return hashlib.sha256(f"{self.photo_hash} {self.fov_hash}".encode()).hexdigest()[:32]


def file_hash(path: Path) -> str:
    """Return the SHA-256 hash of a file's unpacked bytes."""
    return hashlib.sha256(read_bytes(path)).hexdigest()
