"""How a plugin describes a database."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Case:
    """Where one image's files are. Nothing is read until it is needed.

    Attributes:
        id: Unique within the database.
        photo: The fundus photo.
        labels: One vessel mask for each observer, the first observer's first.
        fov: The makers' field-of-view mask. With None, it is derived from the photo.
        subject: Shared by the images of one person. Empty means a person of its own.
        group: A diagnosis or the like. The `val` split draws from each group evenly.
        ignore: The value in its labels of pixels that nobody labelled. They count in neither
            training nor scores.
    """

    id: str
    photo: Path
    labels: tuple[Path, ...]
    fov: Path | None = None
    subject: str = ""
    group: str = ""
    ignore: int | None = None

    @property
    def files(self) -> tuple[Path, ...]:
        """Every file of this case."""
        return (self.photo, *self.labels, *([self.fov] if self.fov else []))


@dataclass(frozen=True)
class Split:
    """Image IDs to train on and to test on. The `hybrid` pool takes `train` in this order."""

    train: Sequence[str]
    test: Sequence[str]


@dataclass(frozen=True)
class Contents:
    """A database as found on disk.

    Attributes:
        cases: Every image that the database should have. List one whose files are missing all
            the same, so that the harness can name them.
        splits: Named splits, "default" among them. The harness adds "all", and "val" unless
            there is one within the default training part.
    """

    cases: Sequence[Case]
    splits: Mapping[str, Split]


@dataclass(frozen=True)
class Dataset:
    """A database, as `vesselbench_datasets` returns it.

    Attributes:
        name: What `--dataset` takes.
        summary: One line for `vesselbench list`.
        read: Lists the contents of the database's folder, without opening any image.
        folders: Other names than `name` that the folder may have under `--data`. Letter case and
            punctuation do not count.
        images: How many images a whole copy has, if `read` can only list those that it finds.
        official_split: Whether the makers fixed the default split, which `--split all` then keeps.
        checksums: A CSV file of known hashes, with the columns `image`, `role`, `sha256` and
            `pixels`. docs/plugins.md has the details.
        withheld_labels: Why a whole copy may have no test labels, if it may.
        synthetic: Whether `read` makes the images up, in a cache folder that it is given.
            Results on it are always marked so.
        source: Where to get the database.
        terms: What its licence allows.
        citation: Who made and labelled it.
        downloads: The addresses of its archives, if its terms let `data fetch` download them.
        megabytes: About how much they hold, unpacked. Ten times as much is refused.
    """

    name: str
    summary: str
    read: Callable[[Path], Contents]
    folders: Sequence[str] = ()
    images: int | None = None
    official_split: bool = False
    checksums: Path | None = None
    withheld_labels: str = ""
    synthetic: bool = False
    source: str = ""
    terms: str = ""
    citation: str = ""
    downloads: Sequence[str] = ()
    megabytes: int | None = None
