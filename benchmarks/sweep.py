"""Every command and its Python call, as whole processes, on a small and a large input.

The small database has 8 images of 600×600, and the large one 48 of 2048×2048. The boards have 1
and 500 entries. Each timing begins with an empty store, and a cache of masks that `data import`
has filled.

Usage: python benchmarks/sweep.py [--size small|large]
"""

import shlex
import shutil
import sys
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import click
import numpy as np
from made_up import IDLE_ADDRESS, write_database
from side_by_side import timed
from tabulate import tabulate

import vesselbench
from vesselbench.cases.database import data_root, locate
from vesselbench_chase import CHASE

# Images, their side, and entries.
SIZES = {"small": (8, 600, 1), "large": (48, 2048, 500)}

_STEPS = [
    ("list", "available()"),
    ("data list", "list_data()"),
    ("data import eyes ../eyes --data data", "import_data('eyes', '../eyes', data='data')"),
    ("data check eyes --data data", "check_data('eyes', data='data')"),
    (
        f"run --method {shlex.quote(IDLE_ADDRESS)} --protocol official --dataset ../eyes",
        f"run({IDLE_ADDRESS!r}, 'official', dataset='../eyes')",
    ),
    (
        "score ../eyes-maps --dataset ../eyes --name mine --trained-on ../eyes --threshold 0.5",
        "score('../eyes-maps', '../eyes', name='mine', trained_on='../eyes', threshold=0.5)",
    ),
    ("export idle --out maps", "export('idle', 'maps')"),
    ("compare idle mine", "compare(['idle', 'mine'])"),
    ("report mine --format latex", "report('mine').text('latex')"),
    ("report runs --out paper", "report('runs').write('paper')"),
    ("segment ../eyes/test/images --out masks", "segment('../eyes/test/images', 'masks')"),
    ("leaderboard add mine", "add_entries('mine')"),
    ("leaderboard build", "build_boards()"),
    ("leaderboard check", "check_boards()"),
]
_SMALL_STEPS = [
    ("demo", "demo()"),
    ("plugin new my-net", "new_plugin('my-net')"),
    ("plugin check frangi", "check_plugin('frangi')"),
]
_CHASE_STEPS = [
    ("data fetch chase --mirror {0} --data data", "fetch_data('chase', mirror='{0}', data='data')"),
    (
        "audit --dataset chase --acc .9723 --se .8187 --sp .9823",
        "audit('chase', acc='.9723', se='.8187', sp='.9823')",
    ),
]


def write_entries(folder: Path, count: int) -> None:
    """Fill a board with so many entries less one, each with every default metric and its counts."""
    eyes = str(folder / "eyes")
    (result,) = vesselbench.score(f"{eyes}-maps", eyes, trained_on=eyes, threshold=0.5).results
    # One real result, with its images' scores dealt out anew for each entry.
    ids, random, results = list(result.per_image), np.random.default_rng(0), []
    for number in range(count - 1):
        dealt = dict(zip(ids, random.permutation(ids).tolist(), strict=True))
        own = {
            name: {id: getattr(result, name)[other] for id, other in dealt.items()}
            for name in ("per_image", "counts")
        }
        results.append(replace(result, id=f"m{number}", method=f"m{number}", **own))  # type: ignore[arg-type]
    (folder / "leaderboards").mkdir()
    if results:
        vesselbench.add_entries(results, boards=folder / "leaderboards")


def sweep(folder: Path, steps: list[tuple[str, str]]) -> list[list[object]]:
    """Return each step's seconds and GiB, by the command and by the call."""
    columns = []
    for way in ("command", "call"):
        shutil.copytree(folder / "leaderboards", folder / way / "leaderboards")
        commands = (
            ["-m", "vesselbench", *shlex.split(words)]
            if way == "command"
            else ["-c", f"import vesselbench; vesselbench.{call}"]
            for words, call in steps
        )
        columns.append(
            [timed([sys.executable, *each], folder / way / "cache") for each in commands]
        )
    return [
        [call.partition("(")[0], command[0], python[0], max(command[1], python[1])]
        for (_, call), command, python in zip(steps, *columns, strict=True)
    ]


@click.command(help=__doc__)
@click.option("--size", type=click.Choice(list(SIZES)), multiple=True, default=list(SIZES))
def main(size: tuple[str, ...]) -> None:
    """Print a table for each size."""
    for name in size:
        images, side, entries = SIZES[name]
        with TemporaryDirectory() as temporary:
            folder, steps = Path(temporary), _STEPS + _SMALL_STEPS * (name == "small")
            write_database(folder / "eyes", images, side)
            write_entries(folder, entries)
            handler = partial(SimpleHTTPRequestHandler, directory=temporary)
            with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
                Thread(target=server.serve_forever, daemon=True).start()
                if name == "small" and (chase := locate(CHASE, data_root(None))):
                    shutil.make_archive(str(folder / "CHASEDB1"), "zip", chase)
                    mirror = f"http://127.0.0.1:{server.server_port}"
                    steps += [(a.format(mirror), b.format(mirror)) for a, b in _CHASE_STEPS]
                rows = sweep(folder, steps)
                server.shutdown()
        click.echo(tabulate(rows, [name, "command, s", "call, s", "GiB"], floatfmt=".2f"))


if __name__ == "__main__":
    main()
