"""Results as plain text. Every table carries its convention and the second observer."""

import shutil
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean

from tabulate import tabulate

from vesselbench.scores.result import Result, Scores

_NONE = "–"
_PIPED_WIDTH = 200


def render(results: Sequence[Result]) -> str:
    """Return one run's results: a table for each test database, then cross-db's matrices."""
    if not results:
        return ""
    names = list(dict.fromkeys(name for result in results for name in result.metrics))
    names.sort(key=lambda name: name != "f1")
    blocks = [_table(group, names) for group in _grouped(results, lambda r: r.dataset).values()]
    if results[0].protocol == "cross-db" and names and not results[0].reading:
        by_method = _grouped(results, lambda r: r.method).values()
        blocks += [_matrix(group, names[0]) for group in by_method]
    return "\n\n".join(blocks)


def _table(results: Sequence[Result], names: Sequence[str]) -> str:
    first = results[0]
    rows = [
        [r.method, "+".join(r.trained_on) or _NONE, _threshold(r), *_cells(r, names)]
        for r in results
    ]
    observer = first.second_observer or Scores(0, {}, {}, {}, {}, {})
    rows.append([observer_name(first), "", "", *_cells(observer, names)])
    spread = ["SD", "95% CI"] if names else []
    header = ["method", "trained on", "threshold", *names[:1], *spread, *names[1:]]
    title = (
        f"Tested on {first.dataset} (split {first.splits[first.dataset]}, {first.images} images)"
    )
    notes = [*_threshold_notes(results), *left_out_notes(results), *_reading_notes(first)]
    return _block(title, folded(header, rows, keys=2), results, notes)


def _matrix(results: Sequence[Result], name: str) -> str:
    cells = {(r.trained_on[0], r.dataset): r.metrics.get(name) for r in results}
    columns = {result.dataset: result for result in results}
    order = list(dict.fromkeys([*(source for source, _ in cells), *columns]))
    targets = [target for target in order if target in columns]
    rows = [
        [source, *(number(cells.get((source, target))) for target in targets)]
        for source in dict.fromkeys(source for source, _ in cells)
    ]
    observers = [columns[target].second_observer for target in targets]
    observed = (number(scores.metrics.get(name) if scores else None) for scores in observers)
    rows.append([observer_name(results[0], counted=False), *observed])
    away = [value for (a, b), value in cells.items() if a != b and value is not None]
    notes = [f"Off the diagonal: mean {number(fmean(away))}."] if away else []
    title = f"{results[0].method}: {name} across databases"
    return _block(title, folded(["trained on ↓  tested on →", *targets], rows, 1), results, notes)


def folded(header: Sequence[str], rows: Sequence[Sequence[str]], keys: int) -> str:
    """Lay a table out in as many parts as the terminal needs. Each repeats the key columns."""
    room = shutil.get_terminal_size((_PIPED_WIDTH, 0)).columns

    def layout(columns: Sequence[int]) -> str:
        head, *body = ([row[i] for i in (*range(keys), *columns)] for row in (header, *rows))
        return tabulate(body, head, disable_numparse=True)

    parts: list[list[int]] = [[]]
    for column in range(keys, len(header)):
        if parts[-1] and max(map(len, layout([*parts[-1], column]).splitlines())) > room:
            parts.append([])
        parts[-1].append(column)
    return "\n\n".join(map(layout, parts))


def _block(title: str, table: str, results: Sequence[Result], notes: Sequence[str]) -> str:
    first = results[0]
    seeds = ", ".join(str(each["seed"]) for each in first.seeds)
    seeds = f"mean of seeds {seeds}" if len(first.seeds) > 1 else f"seed {seeds}"
    how = (
        "scored from maps" if first.reading else f"{first.protocol}, budget {first.budget}, {seeds}"
    )
    marks = " [SYNTHETIC]" if any(result.synthetic for result in results) else ""
    convention = f"Convention: {first.convention}."
    return "\n".join([f"{title}; {how}{marks}", table, convention, *notes, *data_notes(results)])


def _cells(scores: Scores, names: Sequence[str]) -> list[str]:
    values = [number(scores.metrics.get(name)) for name in names]
    if names:
        interval = scores.interval.get(names[0])
        span = "–".join(number(end, 3) for end in interval) if interval else _NONE
        values[1:1] = [number(scores.sd.get(names[0]), 3), span]
    return values


def number(value: float | None, digits: int = 4) -> str:
    """Return a score as tables show it."""
    return _NONE if value is None else f"{value:.{digits}f}"


def _threshold(result: Result) -> str:
    values = sorted(fold.threshold for fold in result.folds if fold.threshold is not None)
    ends = dict.fromkeys(f"{value:.3g}" for value in values[:1] + values[-1:])
    return "–".join(ends) or "own"


def _threshold_notes(results: Sequence[Result]) -> list[str]:
    sources = {fold.threshold_source for result in results for fold in result.folds}
    notes = {
        "training images": "Thresholds come from the training images.",
        "method": '"own" means that the method gave its own masks.',
        "given": "The threshold was given.",
        "default": "The threshold is the default, since none was given or came from training maps.",
    }
    return [note for source, note in notes.items() if source in sources]


def _reading_notes(result: Result) -> list[str]:
    if not result.reading:
        return []
    declared = [", inverted"] if result.reading["invert"] else []
    declared += [f", geometry {result.reading['geometry']}"] if result.reading["geometry"] else []
    return [f"Maps read with the encoding {result.reading['encoding']}{''.join(declared)}."]


def left_out_notes(results: Sequence[Result]) -> list[str]:
    """Say on how many images a metric was undefined, if on any."""
    counts = {name: count for result in results for name, count in result.left_out.items()}
    listed = ", ".join(f"{name} on {count}" for name, count in counts.items())
    return [f"Left out as undefined, of {results[0].images} images: {listed}."] if counts else []


def data_notes(results: Sequence[Result]) -> list[str]:
    """Return what a reader must know of the images behind these results."""
    states = {result.data_state for result in results if not result.synthetic}
    notes = {
        "altered": "ALTERED DATA: a label differs from the makers', so this compares with nothing.",
        "unverified": "Unverified data: some files are not known to be the makers' own.",
    }
    found = [note for state, note in notes.items() if state in states]
    if any(result.synthetic for result in results):
        found.append("Synthetic images say nothing about real ones.")
    return found


def observer_name(result: Result, counted: bool = True) -> str:
    """Return what to call the observer who is not the truth."""
    name = "second observer" if result.observer == 1 else "first observer"
    images = result.second_observer.images if result.second_observer else 0
    return f"{name} ({images or 'no'} images)" if counted and images < result.images else name


def _grouped[Key](
    results: Iterable[Result], key: Callable[[Result], Key]
) -> dict[Key, list[Result]]:
    groups: dict[Key, list[Result]] = {}
    for result in results:
        groups.setdefault(key(result), []).append(result)
    return groups
