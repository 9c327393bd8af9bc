"""A comparison as plain text."""

from collections.abc import Sequence
from dataclasses import replace

from vesselbench.scores.comparison import Difference, Spread
from vesselbench.scores.result import Result
from vesselbench.tables.text import data_notes, folded, number

_LEVEL = 0.05


def render_comparison(
    results: Sequence[Result], spreads: Sequence[Spread], differences: Sequence[Difference]
) -> str:
    """Return a table of the results and one of their differences."""
    first = results[0]
    unique = len({result.method for result in results}) == len(results)
    names = {result.id: result.method if unique else result.id for result in results}
    training = {result.id: "+".join(result.trained_on) or number(None) for result in results}
    own = [
        [
            s.metric,
            names[s.result],
            training[s.result],
            number(s.mean),
            str(len(s.seeds) or number(None)),
            number(s.sd),
            _span(sorted(s.seeds) if s.sd is not None else None),
        ]
        for s in spreads
    ]
    paired = [
        [
            d.metric,
            f"{names[d.first]} - {names[d.second]}",
            f"{d.difference:+.4f}",
            _span(d.interval, "+"),
            f"{d.p:.2g}",
            f"{d.p_holm:.2g}",
            "yes" if d.p_holm < _LEVEL else "not shown",
        ]
        for d in differences
    ]
    notes = [
        f"Convention: {replace(first.convention, aggregate='mean')}.",
        f"Wilcoxon's signed-rank test by subject, with Holm's correction over {len(paired)} "
        f"{'tests' if len(paired) > 1 else 'test'}, at {_LEVEL}. It covers images, not seeds.",
    ]
    if first.aggregate == "pooled":
        notes.append("Pooled scores cannot be paired, so these are the results' means over images.")
    if len({frozenset(frozenset(fold.train) for fold in r.folds) for r in results}) > 1:
        notes.append("The results are not known to have the same training images.")
    title = (
        f"Compared on {first.dataset} (split {first.splits[first.dataset]}, {first.images} images "
        f"of {len(set(first.subjects.values()))} subjects)"
        f"{' [SYNTHETIC]' if any(result.synthetic for result in results) else ''}"
    )
    return "\n".join(
        [
            title,
            folded(
                ["metric", "result", "trained on", "mean", "seeds", "SD of seeds", "range"], own, 2
            ),
            "",
            folded(
                ["metric", "pair", "difference", "95% CI", "p", "p (Holm)", "differ"], paired, 2
            ),
            *notes,
            *data_notes(results),
        ]
    )


def _span(values: Sequence[float] | None, sign: str = "") -> str:
    return f"{values[0]:{sign}.4f} to {values[-1]:{sign}.4f}" if values else number(None)
