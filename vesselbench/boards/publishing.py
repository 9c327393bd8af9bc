"""The Markdown page and the web page. The same entries always give the same text."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from vesselbench.boards.entries import Claim, Entry
from vesselbench.boards.matrices import Matrix, database_order, make_matrices
from vesselbench.boards.standings import Board, claims_board, make_board
from vesselbench.contract.metric import Metric
from vesselbench.folds.protocols import PROTOCOLS
from vesselbench.tables.formats import markdown_table, markdown_text
from vesselbench.tables.pages import render_page

# Each page has its mark, so that nobody else's file of that name is replaced.
MARKS = {
    "README.md": "<!-- Made by `vesselbench leaderboard build` from entries/. Do not edit. -->",
    "index.html": '<meta name="generator" content="vesselbench">',
}

_TITLE = "Retinal vessel segmentation leaderboards"
_INTRODUCTION = (
    "A board is one protocol, one set of training and test images, and one convention. "
    "A method's name leads to its entry, which has every image's scores and the command."
)
_LEGEND = {
    "Rank": "Within one class of one board: by F1, or by AUC where the threshold is unknown.",
    "95% interval": "A bootstrap over subjects. It covers images, not seeds.",
    "Differs": "Whether the row differs from its table's leader at 0.05: Wilcoxon's signed-rank "
    "test by subject, with Holm's correction over the table. No does not show that they are equal.",
    "Threshold": "Chosen on the training images, the method's own masks, or given with the maps.",
    "Tuned on": "The databases that the settings were chosen on, as the method declares.",
    "Fit, Predict": "Seconds for one fit and for one image, on the row's hardware.",
    "Audit": "The region in which a paper's accuracy, sensitivity and specificity are possible.",
}
# F1 from which a heat map's colour begins to deepen, and where it is deepest.
_SHADES = (0.55, 0.87)


def make_pages(
    entries: Iterable[Entry | Claim], counted: Mapping[str, Metric[Any]]
) -> dict[str, str]:
    """Return each page's text, by its file's name."""
    by_board, claims = defaultdict(list), defaultdict(list)
    for entry in sorted(entries, key=lambda entry: entry.file):
        if isinstance(entry, Entry):
            by_board[entry.board].append(entry)
        else:
            claims[entry.dataset].append(entry)
    protocols = [*PROTOCOLS, "external"]
    unsorted = defaultdict(list)
    for own in sorted(
        by_board.values(), key=lambda e: (protocols.index(e[0].protocol), e[0].board)
    ):
        unsorted[own[0].dataset].append(make_board(own, counted))
    for dataset, claimed in claims.items():
        unsorted[dataset].append(claims_board(claimed))
    databases = {name: unsorted[name] for name in sorted(unsorted, key=database_order)}
    matrices = make_matrices(entry for own in by_board.values() for entry in own)
    used = {board.protocol for boards in databases.values() for board in boards}
    site = render_page(
        "boards.html",
        title=_TITLE,
        introduction=_INTRODUCTION,
        legend=_LEGEND,
        databases=databases,
        matrices=matrices,
        shade=_shade,
        choices={
            "dataset": ("Database", list(databases)),
            "protocol": ("Protocol", [name for name in protocols if name in used]),
            "kind": ("Class", ["run", "rescored", "claimed"]),
        },
    )
    return {"README.md": _markdown(databases, matrices), "index.html": site}


def _markdown(databases: Mapping[str, Sequence[Board]], matrices: Sequence[Matrix]) -> str:
    blocks = [MARKS["README.md"], f"# {_TITLE}", _INTRODUCTION]
    blocks += ["## Across databases"] * bool(matrices)
    for matrix in matrices:
        caption = markdown_text(f"{matrix.caption}. {matrix.summary}.")
        blocks += [f"### {markdown_text(matrix.method)}", caption, markdown_table(matrix.table)]
    for dataset, boards in databases.items():
        blocks.append(f"## Tested on {markdown_text(dataset)}")
        for board in boards:
            blocks += [f"### {markdown_text(board.title)}", markdown_text(board.caption)]
            for section in board.sections:
                table = replace(section.table, rows=[*section.table.rows, *section.reference])
                blocks += [f"**{section.title}**", markdown_table(table)]
    legend = "\n".join(f"- **{name}.** {meaning}" for name, meaning in _LEGEND.items())
    return "\n\n".join([*blocks, "## What the columns mean", legend]) + "\n"


def _shade(score: float) -> str:
    """Return a cell's style. One scale serves all maps, so that their colours compare."""
    low, high = _SHADES
    depth = min(1, max(0, (score - low) / (high - low)))
    lightness = round(96 - 70 * depth**1.6)
    return f"background: hsl(208 60% {lightness}%); color: {'#fff' if lightness < 44 else '#000'}"
