"""Ranking one board's entries, and laying them out as tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from vesselbench.boards.entries import Claim, Entry
from vesselbench.boards.rules import from_counts
from vesselbench.contract.metric import Metric
from vesselbench.scores.consistency import parse_figures
from vesselbench.scores.paired import holm, mean_interval, wilcoxon_p
from vesselbench.scores.tally import bootstrap_weights
from vesselbench.tables.formats import Link, Table, metric_title
from vesselbench.tables.text import number

_LEVEL = 0.05
_SECTIONS = {
    ("run", "f1"): "Run by the harness",
    ("rescored", "f1"): "Rescored from the authors' maps",
    ("rescored", "auc"): "Rescored from the authors' maps, whose threshold is unknown",
}
_SHOWN = {"f1": ("auc", "ap", "mcc", "se", "sp"), "auc": ("ap",)}
_CLAIMED = ("f1", "auc", "mcc", "acc", "se", "sp")
_VERDICTS = {
    "fov": "field of view",
    "image": "whole image",
    "both": "either region",
    "neither": "neither region",
}
_THRESHOLDS = {"training images": "training", "method": "own masks"}


@dataclass(frozen=True)
class Section:
    """The rows of one class, and under them the second observer's."""

    kind: str
    title: str
    table: Table
    reference: Sequence[Sequence[str]] = ()


@dataclass(frozen=True)
class Board:
    """One protocol, set of folds and convention; or a database's claims."""

    name: str
    protocol: str
    title: str
    caption: str
    sections: Sequence[Section]


def make_board(entries: Sequence[Entry], counted: Mapping[str, Metric[Any]]) -> Board:
    """Rank each class of a board's entries by itself."""
    first = entries[0]
    sections = [
        _section(title, own, counted)
        for key, title in _SECTIONS.items()
        if (own := [entry for entry in entries if (entry.kind, entry.ranked_by) == key])
    ]
    images = f"{len(first.train)} training and {len(first.subjects)} test images"
    if len(first.folds) > 1:
        images = f"{len(first.folds)} folds over {len(first.train)} images"
    elif first.protocol == "external":
        images = f"{len(first.subjects)} test images; unranked, as the training images are unknown"
    title = " ".join([_setting(first), first.convention.options()]).strip()
    return Board(first.board, first.protocol, title, f"{images}; {first.convention}.", sections)


def claims_board(claims: Sequence[Claim]) -> Board:
    """List a database's claims by name."""
    rows = []
    for claim in sorted(claims, key=lambda claim: (claim.method.casefold(), claim.file)):
        shares = {name: f"{f.value:.4f}" for name, f in parse_figures(claim.figures).items()}
        figures = [shares.get(name, number(None)) for name in _CLAIMED]
        verdict = _VERDICTS.get(claim.verdict, claim.verdict)
        rows.append(
            [
                Link(claim.method, claim.file),
                _setting(claim),
                *figures,
                verdict,
                _remarks(claim),
                _source(claim),
            ]
        )
    header = ["Method", "Setting", *map(metric_title, _CLAIMED), "Audit", "Note", "Source"]
    section = Section(
        "claimed", "Claimed in a paper", Table(header, rows, range(2, 2 + len(_CLAIMED)))
    )
    caption = "The papers' own figures, under their own conventions. They are never ranked."
    return Board(f"claims-{claims[0].dataset}", "", "Claims", caption, [section])


def _section(title: str, entries: Sequence[Entry], counted: Mapping[str, Metric[Any]]) -> Section:
    metric, is_run = entries[0].ranked_by, entries[0].kind == "run"
    ranked = entries[0].protocol != "external"
    entries = sorted(entries, key=lambda e: (-(e.scores.means[metric] or 0) * ranked, e.file))
    scores = [entry.scores.means[metric] for entry in entries]
    p_values = holm([_p_value(entries[0], entry) for entry in entries[1:]])
    verdicts = ["leader", *(f"{'yes' if p < _LEVEL else 'no'} (p={p:.2g})" for p in p_values)]
    rows: list[dict[str, str | Link]] = []
    for entry, score, verdict in zip(entries, scores, verdicts, strict=True):
        ends = _interval(entry, counted)
        row: dict[str, str | Link] = {
            "Method": Link(entry.variant, entry.file),
            "Rank": str(scores.index(score) + 1) if ranked else number(None),
            metric_title(metric): number(score),
            "95% interval": "–".join(number(end, 3) for end in ends) if ends else number(None),
            "Differs": verdict if ranked else number(None),
            **{metric_title(name): number(entry.scores.means.get(name)) for name in _SHOWN[metric]},
            "Threshold": _THRESHOLDS.get(entry.threshold_source, entry.threshold_source),
            "Tuned on": "unknown" if entry.tuned_on is None else " ".join(entry.tuned_on) or "none",
        }
        rows.append(
            row
            | (_costs(entry) if is_run else {})
            | {"Note": _remarks(entry), "Source": _source(entry)}
        )
    header = [name for name in rows[0] if any(row[name] for row in rows)]
    observers = [
        e.second_observer for e in sorted(entries, key=lambda e: e.data_state != "verified")
    ]
    reference = [
        {metric_title(name): number(score) for name, score in observer.means.items()}
        | {"Method": f"{'Second' if entries[0].observer == 1 else 'First'} observer"}
        for observer in [each for each in observers if each][:1]
    ]
    counts = (
        "Rank",
        "Seeds",
        "Parameters",
        "Fit, s",
        "Predict, s",
        *map(metric_title, (metric, *_SHOWN[metric])),
    )
    table = Table(
        header,
        [[row[name] for name in header] for row in rows],
        [n for n, name in enumerate(header) if name in counts],
    )
    return Section(
        entries[0].kind, title, table, [[row.get(name, "") for name in header] for row in reference]
    )


def _costs(entry: Entry) -> dict[str, str]:
    fit, predict = entry.fit_seconds, entry.predict_seconds
    return {
        "Budget": str(entry.budget),
        "Seeds": str(len(entry.seeds)),
        "Parameters": number(None) if entry.parameters is None else f"{entry.parameters:,}",
        "Fit, s": number(fit and fit / len(entry.folds), 0),
        "Predict, s": number(predict and predict / len(entry.subjects), 2),
        "Hardware": entry.hardware,
    }


def _setting(entry: Entry | Claim) -> str:
    words = [entry.protocol]
    if entry.trained_on not in ([entry.dataset], []):
        words.append(f"trained on {' + '.join(entry.trained_on)}")
    words += [f"{d} split {name}" for d, name in sorted(entry.splits.items()) if name != "default"]
    return ", ".join(words)


def _remarks(entry: Entry | Claim) -> str:
    unverified = isinstance(entry, Entry) and entry.data_state != "verified"
    return f"{'Unverified data. ' * unverified}{entry.note}".strip()


def _source(entry: Entry | Claim) -> str | Link:
    brief = entry.citation.partition(",")[0]
    return Link(brief or "link", entry.url) if entry.url else brief


def _column(entry: Entry) -> dict[str, float]:
    images = sorted(entry.scores.per_image.items())
    return {id: value for id, own in images if (value := own[entry.ranked_by]) is not None}


def _p_value(leader: Entry, entry: Entry) -> float:
    best, own = _column(leader), _column(entry)
    ids = [id for id in own if id in best]
    return wilcoxon_p(
        np.array([own[id] - best[id] for id in ids]), [entry.subjects[id] for id in ids]
    )


def _interval(entry: Entry, counted: Mapping[str, Metric[Any]]) -> list[float] | None:
    column = _column(entry)
    subjects = [entry.subjects[id] for id in column]
    if entry.aggregate == "mean" or len(set(subjects)) < 2:
        return mean_interval(np.array(list(column.values())), subjects)
    resamples = np.tensordot(
        bootstrap_weights(subjects)[1:], [entry.counts[id] for id in column], 1
    )
    scores = [from_counts({"f1": counted["f1"]}, by_seed)["f1"] for by_seed in resamples.tolist()]
    return [float(end) for end in np.percentile(np.array(scores), [2.5, 97.5])]
