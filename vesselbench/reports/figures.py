"""ROC and precision-recall curves, and overlays of a prediction's errors."""

import base64
import io
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vesselbench.contract.arrays import Array
from vesselbench.contract.resizing import resize, zoomed_shape
from vesselbench.reports.revisiting import FALSE_POSITIVE_RATES, RECALLS, Errors
from vesselbench.scores.result import Scores

OVERLAY_KEY = "White is found, orange missed, and blue false."

# Okabe and Ito's colours, which stay apart under colour blindness.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_DASHES = ("-", "--", ":", "-.")
_FOUND, _MISSED, _FALSE = (255, 255, 255), (255, 140, 0), (60, 170, 255)
_LONGEST_SIDE = 1000


@dataclass(frozen=True)
class Figure:
    """A picture by file ending, the one for screens first, and its width there in pixels."""

    files: dict[str, bytes]
    caption: str
    width: int

    @property
    def embedded(self) -> str:
        """An address that holds the picture itself."""
        ending, content = next(iter(self.files.items()))
        return f"data:image/{ending};base64,{base64.b64encode(content).decode()}"


def draw_curves(
    curves: Sequence[tuple[str, Array]], observer: Scores | None, caption: str
) -> Figure:
    """Draw each named pair of curves, and the other observer as a point."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure as Canvas

    # Names stay text, and publishers refuse Type 3 fonts. A letter that the font lacks is a box.
    style = {"text.parse_math": False, "text.usetex": False, "pdf.fonttype": 42, "font.size": 9}
    with rc_context(style), warnings.catch_warnings(action="ignore", category=UserWarning):  # type: ignore[arg-type]
        canvas = Canvas((8, 3.7 + 0.07 * len(curves)), layout="constrained")
        roc, precision = canvas.subplots(1, 2)
        handles, names = [], [name for name, _ in curves]
        for n, (_, (sensitivities, precisions)) in enumerate(curves):
            line = {"color": _COLOURS[n % 7], "linestyle": _DASHES[n // 7 % 4], "linewidth": 1.3}
            handles += roc.plot(FALSE_POSITIVE_RATES, sensitivities, **line)
            precision.plot(RECALLS, precisions, **line)
        se, sp, ppv = (observer.metrics.get(k) if observer else None for k in ("se", "sp", "ppv"))
        if se and sp and ppv:
            handles += roc.plot(1 - sp, se, "k*")
            precision.plot(se, ppv, "k*")
            names.append("other observer")
        roc.set(title="ROC", xlabel="1 – specificity", ylabel="Sensitivity", xlim=(-0.01, 1))
        precision.set(
            title="Precision and recall", xlabel="Recall", ylabel="Precision", xlim=(0, 1)
        )
        for axes in (roc, precision):
            axes.set_ylim(0, 1.01)
            axes.grid(alpha=0.3)
        legend = canvas.legend(
            handles, ["?"] * len(names), loc="outside lower center", ncols=3, frameon=False
        )
        for text, name in zip(legend.get_texts(), names, strict=True):
            text.set_text(name)  # as a label, a name that starts with _ would be left out
        files = {}
        for ending in ("png", "pdf"):
            canvas.savefig(buffer := io.BytesIO(), format=ending, dpi=170)
            files[ending] = buffer.getvalue()
    return Figure(files, caption, 820)


def draw_errors(errors: Errors, caption: str) -> Figure:
    """Draw the found, missed and false pixels on a dimmed, grey photo."""
    picture = np.repeat(errors.photo[..., 1:2] // 2, 3, axis=2)
    picture[errors.truth] = _MISSED
    picture[errors.predicted] = _FALSE
    picture[errors.truth & errors.predicted] = _FOUND
    shape = picture.shape[:2]
    picture = resize(picture, zoomed_shape(shape, min(1, _LONGEST_SIDE / max(shape))))
    return Figure({"png": cv2.imencode(".png", picture[..., ::-1])[1].tobytes()}, caption, 394)
