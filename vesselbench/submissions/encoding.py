"""What a folder's numbers mean. That is decided for the whole folder, never for one file."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np

from vesselbench.contract.arrays import Array
from vesselbench.errors import VesselbenchError, unknown_name
from vesselbench.predictions.maps import Maps
from vesselbench.submissions.planes import Planes

ENCODINGS = ("mask", "probability", "logit", "raw", "LOW:HIGH")

# A bicubic or Lanczos resize overshoots by up to this share of the scale.
_OVERSHOOT = 0.35
_LEAST_LOGIT_REACH = 0.9
_LEAST_BACKGROUND_LOGIT = 0.25
_LEAST_FLOAT_BYTE = 200
_SAMPLE_STEP = 8


@dataclass(frozen=True)
class Summary:
    """What one map's numbers look like.

    Attributes:
        low: The smallest.
        high: The largest.
        middle: Their median, which is the background's level.
        binary: Whether there are no others.
        dtype: Their type.
    """

    low: float
    high: float
    middle: float
    binary: bool
    dtype: np.dtype

    @classmethod
    def of(cls, plane: Array, name: str) -> "Summary":
        """Summarise a plane, which must be finite."""
        low, high = plane.min(), plane.max()
        if not np.isfinite([low, high]).all():
            raise VesselbenchError(f"{name} holds NaN or infinity.")
        sample = plane[::_SAMPLE_STEP, ::_SAMPLE_STEP]
        binary = all(((part == low) | (part == high)).all() for part in (sample, plane))
        middle = np.median(sample[::2, ::2].astype(float))
        return cls(float(low), float(high), float(middle), binary, plane.dtype)

    @property
    def is_mask(self) -> bool:
        """Whether it is 0, or -1, and one value from 1 up."""
        ends = {self.low, self.high}
        return (
            self.binary
            and all(end in (0, -1) or end >= 1 for end in ends)
            and (len(ends) == 1 or self.low <= 0)
        )

    def within(self, top: float) -> bool:
        """Say whether the numbers are from 0 to `top`, give or take a resize's overshoot."""
        return -_OVERSHOOT * top <= self.low and self.high <= (1 + _OVERSHOOT) * top


@dataclass(frozen=True)
class Encoding:
    """A meaning of numbers: "mask", "logit", "raw", or "linear" from `zero` to `one`."""

    kind: str
    zero: float = 0
    one: float = 1

    def __str__(self) -> str:
        if self.kind != "linear":
            return self.kind
        return "probability" if (self.zero, self.one) == (0, 1) else f"{self.zero:g}:{self.one:g}"

    @classmethod
    def parse(cls, text: str) -> "Encoding":
        """Return the encoding that `--encoding` names."""
        name = text.strip().casefold()
        name = {"probabilities": "probability", "logits": "logit", "masks": "mask"}.get(name, name)
        if name in ("mask", "logit", "raw", "probability"):
            return cls("linear" if name == "probability" else name)
        ends = re.fullmatch(r"(-?\d+(?:\.\d+)?) *(?::|-|–|\.\.) *(-?\d+(?:\.\d+)?)", name)
        if not ends or not -math.inf < float(ends[1]) < float(ends[2]) < math.inf:
            raise unknown_name("encoding", text, ENCODINGS)
        return cls("linear", float(ends[1]), float(ends[2]))


RAW, MASK, LOGIT, PROBABILITY = (Encoding(kind) for kind in ("raw", "mask", "logit", "linear"))
BYTES, WORDS = Encoding("linear", 0, 255), Encoding("linear", 0, 65535)


@dataclass(frozen=True)
class Decoder:
    """Turns planes into `Maps`, and thresholds into levels of those, without losing a bit."""

    encoding: Encoding
    invert: bool = False

    def maps(self, planes: Planes) -> Maps:
        """Return a mask, or scores in the same order as the numbers."""
        plane = planes.vessel
        if self.encoding == MASK:
            return Maps(None, np.ascontiguousarray((plane > 0) != self.invert))
        if self._levels_type is not None:
            # Whole numbers are counted by level, and floats sorted, but both as shares of 1.
            if plane.dtype == self._levels_type:
                return Maps(~plane if self.invert else plane, None)
            shares = plane / np.float64(self.encoding.one)
            return Maps(1 - shares if self.invert else shares, None)
        scores = plane.astype(np.promote_types(plane.dtype, np.float32), copy=False)
        if self.encoding == LOGIT and planes.background is not None:
            scores = scores - planes.background  # the logit of their softmax
        return Maps(-scores if self.invert else scores, None)

    def level(self, threshold: float) -> float:
        """Return the score of `maps` that has this probability."""
        if self.encoding == LOGIT:
            with np.errstate(divide="ignore"):
                return float(np.log(threshold) - np.log1p(-threshold))
        zero, span = self._line
        return zero + threshold * span

    def threshold(self, level: float) -> float:
        """Return the probability of a score of `maps`. Raw scores stay as they are."""
        if self.encoding == LOGIT:
            return (1 + math.tanh(level / 2)) / 2
        zero, span = self._line
        return (level - zero) / span

    @property
    def _levels_type(self) -> type | None:
        return {BYTES: np.uint8, WORDS: np.uint16}.get(self.encoding)

    @property
    def _line(self) -> tuple[float, float]:
        zero, one = self.encoding.zero, self.encoding.one
        if self._levels_type is not None or self.encoding == RAW:
            return 0, 1
        return -one if self.invert else zero, one - zero


def guess(summaries: Sequence[Summary]) -> Encoding | None:
    """Return the one encoding that these maps' numbers suggest, if there is one."""
    low, high = min(each.low for each in summaries), max(each.high for each in summaries)
    middle = median(each.middle for each in summaries)
    whole = all(each.dtype.kind != "f" for each in summaries)

    def all_within(top: float) -> bool:
        return all(each.within(top) for each in summaries)

    if all(each.is_mask for each in summaries):
        return MASK
    if all_within(1):
        return PROBABILITY
    # Below half of a scale nothing would be vessel, so such numbers have another: percent, say.
    if whole and low >= 0:
        return BYTES if 128 <= high <= 255 else WORDS if 32768 <= high <= 65535 else None
    if all_within(255) and high >= _LEAST_FLOAT_BYTE and middle > -_LEAST_BACKGROUND_LOGIT:
        return BYTES
    far_from_zero = abs(middle) >= _LEAST_BACKGROUND_LOGIT and (middle < 0 or -low > high / 4)
    return LOGIT if min(-low, high) >= _LEAST_LOGIT_REACH and far_from_zero else None


def decide(summaries: Mapping[str, Summary], declared: Encoding | None) -> Encoding:
    """Return the folder's encoding, or raise an error if it has none or some files lack it."""
    every = list(summaries.values())
    span = f"from {min(e.low for e in every):.4g} to {max(e.high for e in every):.4g}"
    encoding = declared or guess(every)
    if encoding is None:
        raise VesselbenchError(
            f"The maps' values run {span}, which could mean several things. Say which with "
            "--encoding: LOW:HIGH for the values of probability 0 and 1 (such as 0:100), logit, "
            "or raw for scores with no scale."
        )
    if declared and not all(_can_be(declared, each) for each in every):
        raise VesselbenchError(f"The maps' values run {span}, unlike --encoding {declared}.")
    if not declared and (odd := _on_another_scale(summaries, encoding)):
        other = max(summaries, key=lambda name: summaries[name].high)
        raise VesselbenchError(
            f"The maps are not on one scale: {odd[0]} reaches {summaries[odd[0]].high:.4g} and "
            f"{other} reaches {summaries[other].high:.4g}. Save them alike, or give --encoding."
        )
    return encoding


def _can_be(encoding: Encoding, summary: Summary) -> bool:
    if encoding == MASK:
        return summary.is_mask
    slack = _OVERSHOOT * (encoding.one - encoding.zero)
    inside = encoding.zero - slack <= summary.low and summary.high <= encoding.one + slack
    return inside or encoding.kind != "linear"


def _on_another_scale(summaries: Mapping[str, Summary], encoding: Encoding) -> list[str]:
    """Return the maps that the folder's encoding would read as blank, though they are not."""
    if encoding in (MASK, PROBABILITY):
        return []
    varied = {name: each for name, each in summaries.items() if each.low < each.high}
    small = [name for name, each in varied.items() if each.within(1)]
    # An 8-bit map may really be so faint, though hardly half of a folder.
    faint = [name for name in small if varied[name].dtype.kind in "iu"]
    odd = small if 2 * len(small) >= len(summaries) else [n for n in small if n not in faint]
    return odd + [n for n, each in varied.items() if encoding == WORDS and each.dtype == np.uint8]
