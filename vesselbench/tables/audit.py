"""An audit as plain text."""

from collections.abc import Mapping, Sequence

from vesselbench.scores.consistency import Figure, Finding
from vesselbench.tables.text import folded

_REGIONS = {"fov": "inside the field of view", "image": "whole image"}
_VERDICTS = {
    "fov": "field of view. The scores cannot have come from the whole image.",
    "image": "whole image. The scores cannot have come from the field of view.",
    "both": "both. These digits do not tell the regions apart.",
    "neither": "neither. The paper used other images, labels or masks, or has a misprint.",
    "cannot tell": "cannot tell.",
}


def render_audit(
    where: str, figures: Mapping[str, Figure], findings: Sequence[Finding], verdict: str
) -> str:
    """Return the answer for each region and aggregate, and the verdict."""
    scores = ", ".join(f"{name} {f.value:g} ± {f.tolerance:g}" for name, f in figures.items())
    rows = [
        [words, *(finding.answer for finding in findings if finding.region == region)]
        for region, words in _REGIONS.items()
    ]
    reasons = dict.fromkeys(f"Cannot tell where {each.reason}." for each in findings if each.reason)
    table = folded(["region", "mean over images", "pooled over pixels"], rows, 1)
    return "\n".join([f"{scores} on {where}", table, *reasons, f"Verdict: {_VERDICTS[verdict]}"])
