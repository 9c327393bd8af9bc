"""Tables as Markdown, CSV and LaTeX. Whatever a cell holds stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]<>|&~$#!@]|(?<=\w):(?=//)|(?<=www)\.")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*`"}  # these would join what stands before them
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "–": "--",
        "±": r"$\pm$",
        "×": r"$\times$",
    }
)
_METRIC_TITLES = {"acc": "Acc", "se": "Se", "sp": "Sp", "iou": "IoU", "cldice": "clDice"}


@dataclass(frozen=True)
class Link:
    """A cell that leads somewhere."""

    text: str
    target: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Table:
    """Cells of plain text. The `numeric` columns are set flush right."""

    header: Sequence[str]
    rows: Sequence[Sequence[str | Link]]
    numeric: Sequence[int] = ()


def metric_title(name: str) -> str:
    """Return a metric's name as papers print it."""
    return _METRIC_TITLES.get(name, name.upper() if len(name) <= 4 else name)


def markdown_text(text: str) -> str:
    """Return text that Markdown shows as it is."""
    return _MARKDOWN_SIGNS.sub(r"\\\g<0>", " ".join(text.split()))


def markdown_table(table: Table) -> str:
    """Return a pipe table."""

    def line(cells: Iterable[str | Link]) -> str:
        texts = (
            f"[{markdown_text(c.text)}]({c.target})" if isinstance(c, Link) else markdown_text(c)
            for c in cells
        )
        return f"| {' | '.join(texts)} |"

    rule = "".join("--:|" if n in table.numeric else "---|" for n in range(len(table.header)))
    return "\n".join([line(table.header), f"|{rule}", *map(line, table.rows)])


def csv_table(rows: Iterable[Sequence[object]]) -> str:
    """Return rows of text and numbers. An apostrophe keeps a spreadsheet from running the text."""
    output = io.StringIO()
    csv.writer(output, lineterminator="\n").writerows(
        [
            f"'{c}" if isinstance(c, str) and c.lstrip(" ").startswith(_FORMULA_STARTS) else c
            for c in row
        ]
        for row in rows
    )
    return output.getvalue()


def latex_text(text: str) -> str:
    """Return text that LaTeX sets as it is."""
    return re.sub("-(?=-)", "-\0", " ".join(text.split())).translate(_LATEX).replace("\0", "{}")


def latex_table(table: Table, caption: str) -> str:
    """Return a booktabs table, shrunk to the line if it is wider. `caption` is LaTeX."""
    header, *rows = (
        " & ".join(latex_text(str(cell)) for cell in row) + r" \\"
        for row in (table.header, *table.rows)
    )
    sides = "".join("r" if n in table.numeric else "l" for n in range(len(table.header)))
    return "\n".join(
        [
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{caption}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{sides}}}",
            *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}}",
            r"\end{table}",
        ]
    )
