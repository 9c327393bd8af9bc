"""Whether any prediction could have given a paper's scores (Kovács and Fazekas 2022)."""

import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from importlib.util import find_spec

from vesselbench.errors import VesselbenchError

POSSIBLE, IMPOSSIBLE, UNDECIDED = "possible", "impossible", "cannot tell"

_SECONDS = 20
_MOST_DECIMALS = 6
# How far a field of view that somebody else derived may differ from ours, by area.
_FOV_DOUBT = 0.05
_LIBRARY_NAMES = {"acc": "acc", "se": "sens", "sp": "spec"}


@dataclass(frozen=True)
class Figure:
    """A published score, and how far from it the true one may be."""

    value: float
    tolerance: float


@dataclass(frozen=True)
class Finding:
    """The answer for one region and aggregate, and why there is none if there is none."""

    region: str
    aggregate: str
    answer: str
    reason: str = ""


def parse_figures(typed: Mapping[str, str | float]) -> dict[str, Figure]:
    """Read shares or percentages. Each may be off by its last digit, since some papers truncate."""
    figures = {}
    for name, text in typed.items():
        parts = re.fullmatch(r"\s*([0-9]*[.,]?[0-9]+)\s*(%?)\s*", str(text))
        digits = Decimal(parts[1].replace(",", ".")) if parts else None
        if parts is None or digits is None or digits > 100:
            raise VesselbenchError(
                f"--{name} takes a score as printed, such as 0.9550 or 95.50, not {text!r}."
            )
        whole = 100 if parts[2] or digits > 1 else 1
        last_digit = 10.0 ** int(digits.as_tuple().exponent) / whole
        figures[name] = Figure(float(digits / whole), max(last_digit, 10.0**-_MOST_DECIMALS))
    return figures


def require_solver() -> None:
    """Raise an error unless the optional library is installed."""
    if not find_spec("mlscorecheck"):
        raise VesselbenchError("audit needs mlscorecheck. In a clone, run: pip install '.[audit]'")


def examine(
    figures: Mapping[str, Figure],
    counts: Sequence[tuple[int, int]],
    region: str,
    aggregate: str,
    region_is_ours: bool,
) -> Finding:
    """Test the figures against each image's counts of vessel and background pixels."""
    vessel, background = map(sum, zip(*counts, strict=True))
    if aggregate == "pooled":
        counts = [(vessel, background)]
    if not all(p and n for p, n in counts):
        reason = "an image has one class only, and papers differ in how they average it"
        return Finding(region, aggregate, UNDECIDED, reason)
    answer = _solve(figures, counts)
    if answer == IMPOSSIBLE and region_is_ours:
        # acc = sp - share of vessel × (sp - se), and another mask would change that share.
        gap = abs(figures["sp"].value - figures["se"].value)
        doubt = _FOV_DOUBT * gap * vessel / (vessel + background)
        looser = replace(figures["acc"], tolerance=figures["acc"].tolerance + doubt)
        if _solve({**figures, "acc": looser}, counts) != IMPOSSIBLE:
            reason = "the database has no masks, and one a little unlike ours would allow it"
            return Finding(region, aggregate, UNDECIDED, reason)
    return Finding(
        region, aggregate, answer, "the solver ran out of time" if answer == UNDECIDED else ""
    )


def _solve(figures: Mapping[str, Figure], counts: Sequence[tuple[int, int]]) -> str:
    """Run mlscorecheck's integer program. Its `check_` calls take only one tolerance."""
    with warnings.catch_warnings(action="ignore"):  # PuLP's notices about mlscorecheck's calls
        import pulp
        from mlscorecheck.aggregated import Evaluation, solve

        folds = [{"p": p, "n": n, "identifier": f"image{i}"} for i, (p, n) in enumerate(counts)]
        totals = {key: sum(pair[i] for pair in counts) for i, key in enumerate("pn")}
        problem = solve(
            Evaluation(totals, {"folds": folds}, "mos"),
            {_LIBRARY_NAMES[name]: figure.value for name, figure in figures.items()},
            {_LIBRARY_NAMES[name]: figure.tolerance for name, figure in figures.items()},
            pulp.PULP_CBC_CMD(msg=False, timeLimit=_SECONDS),
        )
    return {pulp.LpStatusOptimal: POSSIBLE, pulp.LpStatusInfeasible: IMPOSSIBLE}.get(
        problem.status, UNDECIDED
    )


def verdict(findings: Sequence[Finding]) -> str:
    """Return "fov", "image", "both", "neither" or "cannot tell"."""
    fits = []
    for region in ("fov", "image"):
        answers = {finding.answer for finding in findings if finding.region == region}
        if POSSIBLE in answers:
            fits.append(region)
        elif UNDECIDED in answers:
            return UNDECIDED
    return "both" if len(fits) == 2 else fits[0] if fits else "neither"
