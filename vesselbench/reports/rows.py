"""A table for each set of results that may stand side by side."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from vesselbench.scores.result import Result, Scores
from vesselbench.tables.formats import Table, metric_title
from vesselbench.tables.text import number, observer_name


def side_by_side(results: Sequence[Result]) -> list[list[Result]]:
    """Group results by protocol, convention and test images, with their labels."""
    groups = defaultdict(list)
    for result in results:
        one_split = result.protocol in ("official", "cross-db", "external")
        family = "" if one_split else result.protocol
        truth = sorted(result.label_hashes.items()), sorted(result.input_hashes.items())
        groups[family, result.dataset, result.convention, repr(truth)].append(result)
    return list(groups.values())


def row_names(results: Sequence[Result]) -> list[str]:
    """Return each result's method, with whatever tells it from a namesake of the same training."""
    names = [result.method for result in results]
    details: tuple[Callable[[Result], str], ...] = (
        lambda r: r.budget or "maps",
        lambda r: " ".join(f"{k}={v}" for k, v in (r.changed_settings or {}).items()) or "default",
        lambda r: f"seed {'+'.join(str(each['seed']) for each in r.seeds)}",
        lambda r: r.id[-10:],
    )
    for detail in details:
        found: dict[tuple[str, ...], set[str]] = defaultdict(set)
        keys = [(name, *r.trained_on) for name, r in zip(names, results, strict=True)]
        texts = [detail(result) for result in results]
        for key, text in zip(keys, texts, strict=True):
            found[key].add(text)
        names = [
            f"{k[0]}, {t}" if len(found[k]) > 1 else k[0] for k, t in zip(keys, texts, strict=True)
        ]
    return names


def full_names(results: Sequence[Result]) -> list[str]:
    """Return the rows' names for where no column tells their training."""
    names = row_names(results)
    return [
        f"{name} from {'+'.join(result.trained_on) or 'elsewhere'}"
        if names.count(name) > 1
        else name
        for name, result in zip(names, results, strict=True)
    ]


def title(results: Sequence[Result]) -> str:
    """Return a table's heading."""
    first, protocols = results[0], dict.fromkeys(result.protocol for result in results)
    words = f"Tested on {first.dataset} ({', '.join(protocols)}) {first.convention.options()}"
    return words.strip() + " [SYNTHETIC]" * any(result.synthetic for result in results)


def make_table(results: Sequence[Result], metrics: Sequence[str]) -> Table:
    """Return a row for each result and the second observer. The first metric has its spread."""

    def cells(scores: Scores) -> list[str]:
        first, *others = (number(scores.metrics.get(name)) for name in metrics)
        sd, ends = scores.sd.get(metrics[0]), scores.interval.get(metrics[0])
        interval = "–".join(number(end, 3) for end in ends) if ends else number(None)
        return [first if sd is None else f"{first} ± {number(sd, 3)}", interval, *others]

    rows = [
        [name, " + ".join(result.trained_on) or "unknown", *cells(result)]
        for name, result in zip(row_names(results), results, strict=True)
    ]
    for result in [each for each in results if each.second_observer][:1]:
        assert result.second_observer
        rows.append([observer_name(result), "", *cells(result.second_observer)])
    first, *others = map(metric_title, metrics)
    header = ["Method", "Trained on", f"{first} ± SD", "95% interval", *others]
    return Table(header, rows, range(2, len(header)))


def csv_rows(results: Sequence[Result], metrics: Sequence[str]) -> list[list[object]]:
    """Return a header, and each result's setting and unrounded scores."""
    facts = ["method", "protocol", "dataset", "images", "region", "aggregate", "observer", "scale"]
    facts += ["budget", "data_state", "synthetic", "parameters", "fit_seconds", "id"]
    ends = ("", "_sd", "_low", "_high")
    header = [*facts, "trained_on", "split", "threshold_source"]
    rows: list[list[object]] = [[*header, *(name + end for name in metrics for end in ends)]]
    for result in results:
        row = [getattr(result, name) for name in facts]
        row += ["+".join(result.trained_on), result.splits[result.dataset]]
        row.append("+".join(sorted({fold.threshold_source for fold in result.folds})))
        for name in metrics:
            row += [result.metrics.get(name), result.sd.get(name)]
            row += result.interval.get(name) or [None, None]
        rows.append(row)
    return rows
