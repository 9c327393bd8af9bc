"""A folder of maps, or arrays by name, as each image's planes."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vesselbench.cases.database import Database
from vesselbench.errors import VesselbenchError
from vesselbench.submissions.pairing import Pairing, list_maps, pair
from vesselbench.submissions.planes import Planes, read_planes, to_planes

Predictions = str | os.PathLike[str] | Mapping[Any, Any]


@dataclass(frozen=True)
class Source:
    """Somebody's maps, paired with a database's images."""

    pairing: Pairing
    read: Callable[[str], Planes]

    def planes(self, id: str) -> Planes:
        """Read one image's map."""
        return self.read(self.pairing.names[id])


def open_source(
    predictions: Predictions,
    database: Database,
    test: Sequence[str],
    train: Sequence[str],
    pattern: str | None,
    pairs: Path | None,
) -> Source:
    """Pair the files of a folder, or the keys of a mapping, with images. No map is read yet."""
    if isinstance(predictions, str | os.PathLike):
        folder = Path(predictions).expanduser()
        pairing = pair(list_maps(folder, pattern), database, test, train, pairs, pattern)
        return Source(pairing, lambda name: read_planes(folder / name))
    if not isinstance(predictions, Mapping) or not predictions:
        raise VesselbenchError(
            "Give a folder, or a dict from image IDs to arrays. The order of a list says nothing "
            "certain about which image is which."
        )
    keys = {str(key): key for key in predictions}
    pairing = pair(list(keys), database, test, train, pairs)
    return Source(pairing, lambda name: to_planes(predictions[keys[name]], f"The map {name}"))
