"""One table of a report, with its paragraph and its figures. Each is made when it is wanted."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from vesselbench.cases.database import Database, open_databases
from vesselbench.cases.inspection import without_absent_observers
from vesselbench.errors import VesselbenchError
from vesselbench.registry import Registry
from vesselbench.reports import rows
from vesselbench.reports.figures import OVERLAY_KEY, Figure, draw_curves, draw_errors
from vesselbench.reports.revisiting import revisit
from vesselbench.reports.statement import state_protocol
from vesselbench.scores.result import Result
from vesselbench.scores.whereabouts import Whereabouts
from vesselbench.tables.formats import Table, metric_title
from vesselbench.tables.text import data_notes

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Section:
    """Results that may stand side by side, the store of each by ID, and the data folder."""

    results: Sequence[Result]
    metrics: Sequence[str]
    stores: Mapping[str, Path]
    registry: Registry
    root: Path

    @property
    def title(self) -> str:
        """Its heading."""
        return rows.title(self.results)

    @property
    def caption(self) -> str:
        """What a table needs to be understood by itself."""
        first = self.results[0]
        split = f"split {first.splits[first.dataset]}, {first.images} images"
        words = f"Tested on {first.dataset} ({split}); {first.convention}."
        names = zip(rows.row_names(self.results), self.results, strict=True)
        if unknown := [name for name, r in names if r.folds[0].threshold_source == "default"]:
            words += f" The threshold is not the authors' own for {', '.join(unknown)}."
        return " ".join([words, *data_notes(self.results)])

    @property
    def table(self) -> Table:
        """Its rows."""
        return rows.make_table(self.results, self.metrics)

    @property
    def statement(self) -> str:
        """The protocol in words."""
        cases = self._database and self._database.cases.values()
        return state_protocol(self.results, all(case.fov for case in cases) if cases else None)

    def named_figures(self, number: int) -> dict[str, Figure]:
        """Return the figures by their files' paths, less the endings."""
        return {f"figures/{number}-{n}": figure for n, figure in enumerate(self.figures, start=1)}

    @cached_property
    def figures(self) -> list[Figure]:
        """The curves, and then each result's best and worst image."""
        first, metric = self.results[0], self.metrics[0]
        if not self._database:
            logger.warning("%s is not here, so it has no figures. Give --data.", first.dataset)
            return []
        rising = getattr(self.registry.metrics.records.get(metric), "higher_is_better", True)
        curves, overlays = [], []
        for name, result in zip(rows.full_names(self.results), self.results, strict=True):
            try:
                seen = revisit(result, self._database, self.stores[result.id], metric, rising)
            except VesselbenchError as error:
                logger.warning("%s has no figures. %s", result.id, error)
                continue
            name += f" (seed {result.seeds[0]['seed']})" if len(result.seeds) > 1 else ""
            curves += [] if seen.curves is None else [(name, seen.curves)]
            scores = result.seeds[0]["per_image"] if result.seeds else result.per_image
            for rank, errors in zip(("best", "worst"), seen.extremes, strict=False):
                score = f"{metric_title(metric)} {scores[errors.id][metric]:.4f}"
                caption = f"The {rank} image of {name}: {errors.id}, {score}. {OVERLAY_KEY}"
                overlays.append(draw_errors(errors, caption))
        how = "the mean of the images' curves" if first.aggregate == "mean" else "of all pixels"
        caption = f"Each curve is {how}."
        return ([draw_curves(curves, first.second_observer, caption)] if curves else []) + overlays

    @cached_property
    def _database(self) -> Database | None:
        first = self.results[0]
        with suppress(VesselbenchError):
            place = Whereabouts.read(first, self.stores[first.id]).data
            if place and Path(place).exists():
                return self._open(place, first.dataset)
        with suppress(VesselbenchError):
            return self._open(first.dataset, first.dataset)
        return None

    def _open(self, place: str, name: str) -> Database:
        known = name in self.registry.datasets.records and place != name
        root = Path(place).parent if known else self.root
        opened = open_databases(self.registry.datasets, [name if known else place], root)
        return without_absent_observers(opened[0])
