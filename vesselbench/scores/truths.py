"""A test image's truth."""

from collections.abc import Sequence
from typing import Any

from vesselbench.cases.cached import cached_fov, cached_label
from vesselbench.cases.checked import CheckedCase
from vesselbench.contract.arrays import Mask
from vesselbench.contract.metric import Metric
from vesselbench.errors import VesselbenchError
from vesselbench.predictions.maps import Maps
from vesselbench.scores.convention import Convention
from vesselbench.scores.measure import Measurement, Truth


def read_truth(checked: CheckedCase, convention: Convention, fov: Mask | None = None) -> Truth:
    """Return an image's truth, inside its own field of view unless another is given."""
    own = cached_fov(checked)
    if fov is not None and (fov.shape != own.shape or not fov.any()):
        raise VesselbenchError(
            f"The field of view given for {checked.case.id} is empty, or not of shape {own.shape}."
        )
    label, *ignored = cached_label(checked, convention.observer - 1, own.shape)
    return Truth(label, own if fov is None else fov, convention, *ignored)


def measure_other_observer(
    checked: CheckedCase, truth: Truth, convention: Convention, metrics: Sequence[Metric[Any]]
) -> Measurement | None:
    """Score the first observer who is not the truth, if there is one."""
    other = 1 if convention.observer == 1 else 0
    if other >= len(checked.case.labels):
        return None
    label = cached_label(checked, other, truth.native_shape)[0]
    return truth.measure(Maps(None, label), None, metrics)
