"""What a method is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from vesselbench.contract.arrays import Array, Mask, Photo, diameter
from vesselbench.contract.resizing import resize, zoomed_shape
from vesselbench.contract.settings import Setting, Settings

DEVICES = ("auto", "cpu", "cuda", "mps")


@dataclass(frozen=True, eq=False)
class Fundus:
    """A photo and its field of view. It has no label, name or path, so that none can leak.

    Attributes:
        rgb: H×W×3, uint8.
        fov: H×W, true inside the field of view.
    """

    rgb: Photo
    fov: Mask

    @property
    def fov_diameter(self) -> int:
        """The field of view's longer extent, in pixels."""
        return diameter(self.fov)

    def zoomed(self, zoom: float) -> "Fundus":
        """Return the fundus at this multiple of its size."""
        shape = zoomed_shape(self.fov.shape, zoom)
        fov = resize(self.fov.view("uint8") * 255, shape) >= 128
        return Fundus(resize(self.rgb, shape), fov)


@dataclass(frozen=True, eq=False)
class Example:
    """A training image.

    Attributes:
        fundus: The photo and its field of view.
        label: H×W, true where the first observer drew a vessel.
        ignored: H×W, true where nobody labelled, if the database has such pixels. Keep them out
            of the loss; `label` is false there.
    """

    fundus: Fundus
    label: Mask
    ignored: Mask | None = None

    @property
    def counted(self) -> Mask:
        """The labelled pixels inside the field of view."""
        return self.fundus.fov if self.ignored is None else self.fundus.fov & ~self.ignored


@dataclass(frozen=True, eq=False)
class Prediction:
    """What `predict` returns when a plain probability map will not do.

    Attributes:
        scores: H×W finite numbers on any scale, higher for vessel. None for a method that has
            only a mask, which then gets no ranking metrics.
        mask: H×W, the method's own decision. With None, the harness chooses a threshold on the
            training images.
    """

    scores: Array | None = None
    mask: Mask | None = None


class Model(Protocol):
    """A fitted method.

    It may also have `save(folder)`, if its `Method` has `load`, and `parameter_count`, which is
    how many numbers it learnt.
    """

    def predict(self, fundus: Fundus, /) -> Array | Prediction:
        """Return H×W vessel probabilities from 0 to 1 at the photo's size, or a `Prediction`."""


@dataclass(frozen=True)
class Context:
    """What the harness tells a fit.

    Attributes:
        seed: The source of all of the fit's randomness.
        device: "cpu", or one that the method's `accelerators` offered.
        settings: Every declared setting, after the budget and `--set`.
        progress: Call it with the steps done and the steps in all.
        checkpoints: A folder of this fit's own. It outlives an interrupted fit, and is removed
            once the fit is done.
        cache: `cache(name, fundus, compute)` returns `compute(fundus)`, stored once for each
            name, photo and version of the plugin's source. Put the settings that it depends on
            into the name.
    """

    seed: int
    device: str
    settings: Settings
    progress: Callable[[int, int], None]
    checkpoints: Path
    cache: Callable[[str, Fundus, Callable[[Fundus], Array]], Array]

    @classmethod
    def alone(
        cls, settings: Settings, folder: Path, seed: int = 0, device: str = "cpu"
    ) -> "Context":
        """Return a context for use outside a run, with no progress and no cache."""
        return cls(seed, device, settings, lambda *_: None, folder, lambda _, x, work: work(x))


@dataclass(frozen=True)
class Method:
    """A way to segment vessels, as `vesselbench_methods` returns it.

    Attributes:
        name: What `--method` takes.
        summary: One line for `vesselbench list`.
        fit: Makes a model from training examples, which are read from disk as they are indexed.
        load: Reads back what the model's `save(folder)` wrote, never by pickle. Without it, the
            method is fitted again whenever new images need predicting.
        settings: What `--set` and `--budget` can change.
        accelerators: Returns the usable devices other than the CPU, best first, as
            `{"cuda": "its name"}`. It is called in a separate process, so it may import heavy
            libraries. None means the CPU alone.
        tuned_on: The databases that the default settings were chosen on.
        citation: The paper to credit.
    """

    name: str
    summary: str
    fit: Callable[[Sequence[Example], Context], Model]
    load: Callable[[Path, Context], Model] | None = None
    settings: Sequence[Setting] = ()
    accelerators: Callable[[], Mapping[str, str]] | None = None
    tuned_on: Sequence[str] = ()
    citation: str = ""
