"""Settling a submission's encoding and threshold, and refusing scores that a misreading made."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from vesselbench.errors import VesselbenchError
from vesselbench.models.store import Threshold
from vesselbench.predictions.maps import Maps
from vesselbench.scores.submitted import Examiner, Measured
from vesselbench.submissions.alignment import SUSPECT_BELOW, diagnose, informedness
from vesselbench.submissions.encoding import MASK, RAW, Decoder, Encoding, Summary, decide, guess
from vesselbench.submissions.geometry import fitted
from vesselbench.submissions.source import Source

DEFAULT_THRESHOLD = 0.5

_MOST_DIAGNOSED = 3


@dataclass(frozen=True)
class Interpreter:
    """Reads a source as the user declared it, and works out the rest.

    Attributes:
        source: The maps.
        examiner: The truths.
        encoding: The declared one, if any.
        invert: Whether low is vessel.
        geometry: How a map of another size relates to its photo.
        threshold: The given one, if any.
    """

    source: Source
    examiner: Examiner
    encoding: Encoding | None
    invert: bool
    geometry: str | None
    threshold: float | None
    _summaries: dict[str, Summary] = field(default_factory=dict)

    def measure(
        self, test: Sequence[str], train: Sequence[str]
    ) -> tuple[Measured, Encoding, Threshold]:
        """Measure the test images' maps. Those of the training images may set the threshold.

        The first map nearly always tells the encoding of all, so files are decoded once, and
        again only if the whole folder tells otherwise.
        """
        names = self.source.pairing.names
        test, train = ([id for id in ids if id in names] for ids in (test, train))
        self.examiner.faults.extend(self.source.pairing.faults)
        settled, tried = self.encoding or self._guess(test), None
        while settled != tried:
            tried, decoder = settled, Decoder(settled, self.invert)
            measured, threshold = self._attempt(decoder, test, train)
            settled = decide(dict(sorted(self._summaries.items())), self.encoding)
        self._check_threshold(settled, threshold)
        self._check_alignment(decoder, measured)
        if threshold.source == "default":
            self._check_default(measured)
        return measured, settled, threshold

    def _guess(self, test: Sequence[str]) -> Encoding:
        with suppress(VesselbenchError, IndexError):  # named with the other faults, later
            return guess([Summary.of(self.source.planes(test[0]).vessel, "")]) or RAW
        return RAW

    def _attempt(
        self, decoder: Decoder, test: Sequence[str], train: Sequence[str]
    ) -> tuple[Measured, Threshold]:
        def read(id: str, shape: tuple[int, ...]) -> Maps:
            name, planes = self.source.pairing.names[id], self.source.planes(id)
            self._summaries[name] = Summary.of(planes.vessel, name)
            return fitted(decoder.maps(planes), shape, self.geometry, name)

        level = None
        if decoder.encoding == MASK:
            threshold = Threshold(None, "method")
        elif self.threshold is None and train:
            level = self.examiner.choose_level(train, read)
            threshold = Threshold(decoder.threshold(level), "training images")
        else:
            value = DEFAULT_THRESHOLD if self.threshold is None else self.threshold
            level = decoder.level(value)
            threshold = Threshold(value, "default" if self.threshold is None else "given")
        return self.examiner.measure(dict.fromkeys(test, level), read), threshold

    def _check_threshold(self, encoding: Encoding, threshold: Threshold) -> None:
        if encoding == RAW and threshold.source == "default":
            raise VesselbenchError(
                "Raw scores have no default threshold. Give --threshold on their own scale, or "
                "add the training images' maps."
            )

    def _check_alignment(self, decoder: Decoder, measured: Measured) -> None:
        merit = {id: informedness(counts) for id, counts in measured.counts.items()}
        for id in sorted(merit, key=merit.__getitem__)[:_MOST_DIAGNOSED]:
            if merit[id] >= SUSPECT_BELOW:
                return
            maps, name = decoder.maps(self.source.planes(id)), self.source.pairing.names[id]
            if fault := diagnose(maps, self.examiner.truths(id), self.geometry, self.invert, name):
                raise VesselbenchError(f"Nothing was scored. {fault}")

    def _check_default(self, measured: Measured) -> None:
        """Refuse a threshold that nobody chose and that all scores lie to one side of."""
        every = measured.counts.values()
        none, all_ = not any(c.tp + c.fp for c in every), not any(c.tn + c.fn for c in every)
        if (none or all_) and any(each.low < each.high for each in self._summaries.values()):
            raise VesselbenchError(
                f"At the default threshold of {DEFAULT_THRESHOLD}, {'no' if none else 'every'} "
                "pixel would be vessel. Give --threshold, or --encoding LOW:HIGH, or add the "
                "training images' maps."
            )
