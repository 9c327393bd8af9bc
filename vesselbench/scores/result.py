"""Results: as the Python API returns them, `--json` prints them and the store keeps them."""

import os
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from vesselbench.errors import VesselbenchError, bulleted, unknown_name
from vesselbench.files import read_json, reading, write_json
from vesselbench.folds.protocols import PROTOCOLS
from vesselbench.scores.convention import Convention

# Format 1 lacks `counts` and the fields from `parameters` on. Their defaults stand for unknown.
RESULT_FORMAT = 2

_AFTER_METHOD = re.compile(f"-(?:{'|'.join(PROTOCOLS)}|external)-")


@dataclass(frozen=True)
class Scores:
    """Scores on a set of images. None stands for undefined; a metric not given has no key.

    Attributes:
        images: How many images were scored.
        metrics: The aggregate of each metric.
        sd: Each metric's sample standard deviation over the images.
        interval: Each aggregate's 95% percentile bootstrap interval, resampling subjects.
        left_out: How many images a metric was undefined on, where there were any.
        per_image: Each image's scores, by ID.
    """

    images: int
    metrics: dict[str, float | None]
    sd: dict[str, float | None]
    interval: dict[str, list[float] | None]
    left_out: dict[str, int]
    per_image: dict[str, dict[str, float | None]]


@dataclass(frozen=True)
class FoldResult:
    """One model's part in a result.

    Attributes:
        seed: The seed of its fit. Like `fit` and the times, it is None for maps made elsewhere.
        fit: Its folder's name under `fits/` in the store.
        train: Its training images, as "dataset/ID", as far as they are known.
        test: The IDs of its test images.
        threshold: The score from which a pixel is vessel, or None if it gave its own masks.
        threshold_source: "training images", "method" (its own masks), "given" or "default".
        fit_seconds: How long fitting took, whenever that was.
        predict_seconds: How long predicting the test images took.
    """

    seed: int | None
    fit: str | None
    train: list[str]
    test: list[str]
    threshold: float | None
    threshold_source: str
    fit_seconds: float | None = None
    predict_seconds: float | None = None


@dataclass(frozen=True)
class Result(Scores):
    """One method's `Scores` for one training set and test database, averaged over seeds.

    Attributes:
        id: Its file's name under `results/` in the store, less the ending.
        method: The method's name.
        protocol: The protocol's name.
        trained_on: The databases that it was trained on.
        dataset: The database that it was tested on.
        splits: The split of each of those databases.
        region: "fov" or "image".
        aggregate: "mean" or "pooled".
        observer: Whose labels were the truth.
        scale: The size that it was scored at.
        identity: A hash of the protocol, the folds with their files, and the convention. Only
            results with the same identity may be ranked together.
        data_state: "verified", "unverified" or "altered": the worst among its images.
        synthetic: Whether any of its images is synthetic.
        second_observer: The other observer's scores, on those test images that have two labels.
        subjects: The subject of each test image.
        input_hashes: For each test image, a hash of its photo and field of view.
        label_hashes: For each test image, a hash of the label that was the truth.
        seeds: Each seed's own `metrics` and `per_image` scores.
        folds: Every fold of every seed.
        counts: For each test image, each seed's true and false positives, and its false and
            true negatives.
        reading: How maps made elsewhere were read: their `encoding`, `invert` and `geometry`.
            None for a run. The fields that follow are known for runs alone.
        budget: The budget that the settings began from.
        settings: Every setting's value.
        changed_settings: Those that differ from the budget's.
        device: The kind of device.
        source: The hash of the plugin's source.
        tuned_on: The databases that the method's settings were chosen on.
        fit_seconds: The time that all folds took to fit, for one seed.
        predict_seconds: The time that they took to predict the test images, for one seed.
        environments: The versions and hardware of the fits.
        parameters: How many numbers the largest of its models learnt, if they tell.
        plugin: The `distribution`, or file, that the method came from, and its `version`.
        citation: The method's paper.
    """

    id: str
    method: str
    protocol: str
    trained_on: list[str]
    dataset: str
    splits: dict[str, str]
    region: str
    aggregate: str
    observer: int
    scale: float
    identity: str
    data_state: str
    synthetic: bool
    second_observer: Scores | None
    subjects: dict[str, str]
    input_hashes: dict[str, str]
    label_hashes: dict[str, str]
    seeds: list[dict[str, Any]]
    folds: list[FoldResult]
    counts: dict[str, list[list[int]]] = field(default_factory=dict)
    reading: dict[str, Any] | None = None
    budget: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    device: str | None = None
    source: str | None = None
    tuned_on: list[str] = field(default_factory=list)
    fit_seconds: float | None = None
    predict_seconds: float | None = None
    environments: list[dict[str, Any]] = field(default_factory=list)
    parameters: int | None = None
    plugin: dict[str, str] = field(default_factory=dict)
    citation: str = ""
    changed_settings: dict[str, Any] | None = None

    @property
    def convention(self) -> Convention:
        """The region, aggregate, observer and scale together."""
        return Convention(self.region, self.aggregate, self.observer, self.scale)


def save_result(result: Result, out: Path) -> None:
    """Write a result into a store."""
    write_json(out / "results" / f"{result.id}.json", RESULT_FORMAT, asdict(result))


def load_result(path: str | os.PathLike[str]) -> Result:
    """Read a result from its file under `results/` in a store.

    Raises:
        VesselbenchError: If the file is missing, damaged or from a later release.
    """
    path = Path(path)
    if not path.is_file():
        raise VesselbenchError(f"{path} is no file. Results lie under results/ in a run's --out.")
    with reading(path):
        fields = read_json(path, RESULT_FORMAT)
        fields["folds"] = [FoldResult(**fold) for fold in fields["folds"]]
        if fields["second_observer"]:
            fields["second_observer"] = Scores(**fields["second_observer"])
        return Result(**fields)


def find_results(name: str | os.PathLike[str], store: Path) -> list[Path]:
    """Return the files that a name stands for: a result's file, a store, or the start of IDs."""
    if os.path.isfile(name):
        return [Path(name)]
    whole = os.path.isdir(Path(name) / "results")
    store = Path(name) if whole else store
    stored = {path.stem: path for path in sorted((store / "results").glob("[!.]*.json"))}
    if not stored:
        raise VesselbenchError(
            f"{name} is no file, and {store} holds no results. Give the --out of the `run` or "
            "`score --name` as --store."
        )
    start = "" if whole else id_words(str(name).removesuffix(".json")).casefold() or "?"
    found = [id for id in stored if id.casefold().startswith(start)]
    if not found:
        raise unknown_name("result", str(name), stored)
    # The name "lcksvd" must not bring in lcksvd-overlap's results, nor "net" those of net2.
    own = [id for id in found if _AFTER_METHOD.match(id, len(start))]
    return [stored[id] for id in own or found]


def find_result(name: str | os.PathLike[str], store: Path) -> Path:
    """Return the file of a result, given by its path, its ID, or a start that only its ID has."""
    found = find_results(name, store)
    if len(found) > 1:
        lines = [_in_brief(load_result(path)) for path in found]
        raise VesselbenchError(f"{name!r} could be any of these results:\n{bulleted(lines)}")
    return found[0]


def id_words(text: str) -> str:
    """Return text as it stands in an ID, which is a file's name."""
    return re.sub(r"[^\w+]+", "-", text).strip("-")


def _in_brief(result: Result) -> str:
    how = f"budget {result.budget}, seeds {[each['seed'] for each in result.seeds]}"
    return (
        f"{result.id}: split {result.splits[result.dataset]}, {'maps' if result.reading else how}, "
        f"{len(result.metrics)} metrics {result.convention.options()}"
    ).strip()
