"""BibTeX for the records that a report used."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path

from vesselbench.registry import Registry
from vesselbench.tables.formats import latex_text

_IDENTIFIER = re.compile(r"(?:doi:|arXiv:)\s*([^\s,;]+)", re.IGNORECASE)
_AUTHOR_AND_YEAR = re.compile(r"(?:After )?([^\W\d]+).*?\b((?:19|20)\d\d)\b")


def make_bibtex(citations: Iterable[str], registry: Registry) -> str:
    """Return an entry for each citation: from a plugin's references.bib, or else as a note."""
    origins = (o for catalogue in registry.by_hook.values() for o in catalogue.origins.values())
    modules = {sys.modules[origin.module].__file__ for origin in origins}
    files = sorted({Path(module).with_name("references.bib") for module in modules if module})
    known = [
        entry.strip()
        for file in files
        if file.is_file()
        for entry in re.split(r"(?m)^(?=@)", file.read_text("utf-8-sig", "replace"))[1:]
    ]
    entries: dict[str, str] = {}
    for citation in dict.fromkeys(filter(None, citations)):
        entry = _find(citation, known) or (
            f"@misc{{{_key(citation, entries)},\n  key = {{{latex_text(citation[:20])}}},\n"
            f"  note = {{{latex_text(citation)}}},\n}}"
        )
        entries[entry.partition("{")[2].partition(",")[0]] = entry
    return "\n\n".join(entries.values()) + "\n" * bool(entries)


def _find(citation: str, known: Iterable[str]) -> str | None:
    """Match by DOI or arXiv number, or without one by a key such as yang2019."""
    if identifier := _IDENTIFIER.search(citation):
        return next((e for e in known if identifier[1].casefold() in e.casefold()), None)
    return next((entry for entry in known if f"{{{_key(citation, ())}," in entry), None)


def _key(citation: str, taken: Iterable[str]) -> str:
    found = _AUTHOR_AND_YEAR.match(citation)
    key = re.sub(r"[^a-z0-9]", "", "".join(found.groups()).lower()) if found else "reference"
    while key in taken:
        key += "x"
    return key
