"""`report`: what a paper needs of some results."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from vesselbench.api.arguments import Place, absolute, load_plugins, several, stored_results
from vesselbench.cases.database import data_root
from vesselbench.errors import VesselbenchError, require_choice
from vesselbench.files import written_whole
from vesselbench.registry import Registry
from vesselbench.reports.references import make_bibtex
from vesselbench.reports.rows import csv_rows, side_by_side
from vesselbench.reports.section import Section
from vesselbench.scores.result import Result
from vesselbench.tables.formats import (
    csv_table,
    latex_table,
    latex_text,
    markdown_table,
    markdown_text,
)
from vesselbench.tables.pages import render_page

logger = logging.getLogger(__name__)

MOST_RESULTS = 500

_FILES = {
    "markdown": "report.md",
    "csv": "report.csv",
    "latex": "report.tex",
    "html": "report.html",
    "bibtex": "references.bib",
}
_BY_ENDING = {file.partition(".")[2]: name for name, file in _FILES.items()}
_USUAL_METRICS = ("f1", "auc", "ap", "acc", "se", "sp", "mcc")
_TITLE = "Retinal vessel segmentation results"


@dataclass(frozen=True)
class Report:
    """What `report` returns. Print it for its Markdown."""

    _sections: Sequence[Section]
    _metrics: Sequence[str]
    _registry: Registry

    def __str__(self) -> str:
        """Return the Markdown."""
        return self.text("markdown")

    def text(self, format: str) -> str:
        """Return it as markdown, csv, latex, html or bibtex. Only the HTML holds the figures."""
        format = _format(format)
        if format == "csv":
            return csv_table(
                csv_rows([r for s in self._sections for r in s.results], self._metrics)
            )
        if format == "latex":
            tables = [
                f"{latex_table(s.table, latex_text(s.caption))}\n\n{latex_text(s.statement)}\n"
                for s in self._sections
            ]
            return "\n".join([r"% Needs \usepackage{booktabs,graphicx}.", *tables])
        if format == "html":
            return render_page(
                "report.html", title=_TITLE, sections=self._sections, bibtex=self._bibtex
            )
        return self._bibtex if format == "bibtex" else self._markdown(figures=False)

    def write(
        self, out: Place, format: str | Iterable[str] = (), overwrite: bool = False
    ) -> list[Path]:
        """Write every format and the figures into a folder, or one format into a file.

        Args:
            out: A folder, or a file that ends in .md, .csv, .tex, .html or .bib.
            format: Only these, and no files of figures.
            overwrite: Whether to replace files that exist.

        Raises:
            VesselbenchError: If a file exists. Nothing is then written.
        """
        place, formats = absolute(out), [_format(each) for each in several(format)]
        if own := _BY_ENDING.get(place.suffix.lower()[1:]):
            if formats not in ([], [own]):
                raise VesselbenchError(f"{place.name} is a name for {own}. Give a folder as --out.")
            paths = {own: place}
        else:
            paths = {each: place / _FILES[each] for each in formats or _FILES}
        # Spreadsheets take CSV for UTF-8 only if it begins with a byte order mark.
        contents = {
            p: self.text(f).encode("utf-8-sig" if f == "csv" else "utf-8") for f, p in paths.items()
        }
        if not (own or formats):
            contents[paths["markdown"]] = self._markdown(figures=True).encode()
            for number, section in enumerate(self._sections, start=1):
                for name, figure in section.named_figures(number).items():
                    contents |= {place / f"{name}.{end}": c for end, c in figure.files.items()}
        if (taken := [path for path in contents if path.exists()]) and not overwrite:
            raise VesselbenchError(f"{taken[0]} exists. Add --overwrite to replace it.")
        for path, content in contents.items():
            with written_whole(path) as draft:
                draft.write_bytes(content)
        return list(contents)

    @cached_property
    def _bibtex(self) -> str:
        results = [result for section in self._sections for result in section.results]
        registry = self._registry
        used = [
            registry.datasets.records.get(name)
            for r in results
            for name in (r.dataset, *r.trained_on)
        ]
        methods = [
            registry.methods.records.get(r.method) for r in results if not (r.reading or r.plugin)
        ]
        metrics = [registry.metrics.records.get(name) for name in self._metrics]
        citations = [record.citation for record in (*used, *methods, *metrics) if record]
        return make_bibtex([*citations, *(result.citation for result in results)], registry)

    def _markdown(self, figures: bool) -> str:
        blocks = [f"# {_TITLE}"]
        for number, section in enumerate(self._sections, start=1):
            blocks += [f"## {markdown_text(section.title)}", markdown_table(section.table)]
            blocks.append(markdown_text(section.statement))
            for name, figure in section.named_figures(number).items() if figures else ():
                blocks += [f"![]({name}.png)", markdown_text(figure.caption)]
        return "\n\n".join(blocks) + "\n"


def report(
    results: Result | Place | Iterable[Result | Place],
    *,
    metric: str | Iterable[str] = (),
    store: Place = "runs",
    data: Place | None = None,
) -> Report:
    """Return a table for each protocol, convention and test database among these results.

    Args:
        results: `Result`s, their files, stores, or the starts of IDs, which may each fit several.
        metric: The columns. The first has its spread, and picks the best and worst images.
        store: Where IDs and maps are looked up.
        data: The folder of databases, which only the figures need.
    """
    found, registry = stored_results(results, store), load_plugins()
    if len(found) > MOST_RESULTS:
        raise VesselbenchError(f"A report takes up to {MOST_RESULTS} results, not {len(found)}.")
    known = {name.casefold(): name for result, _ in found for name in result.metrics}
    usual = [name for name in _USUAL_METRICS if name in known]
    wanted = [name.casefold() for name in several(metric)] or usual or ["all"]
    names = several(
        name for each in wanted for name in ([*usual, *known] if each == "all" else [each])
    )
    for name in names or ["f1"]:
        require_choice("metric of these results", name, known)
    metrics, stores = [known[name] for name in names], {result.id: place for result, place in found}
    groups = side_by_side([result for result, _ in found])
    sections = [Section(group, metrics, stores, registry, data_root(data)) for group in groups]
    return Report(sections, metrics, registry)


def _format(name: str) -> str:
    name = _BY_ENDING.get(name.casefold(), name.casefold())
    require_choice("format", name, _FILES)
    return name
