"""Scoring: `vesselbench score` beside scripts on other libraries, as whole processes.

The maps are made from the database's own labels, blurred and noisy, so that they compress and tie
as a network's do. Every score is checked against the peer's. Ours is timed with an empty cache of
masks and then with a full one.

Usage: python benchmarks/scoring.py [--dataset NAME] [--split NAME] [--kind KIND]
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import cv2
import numpy as np
from PIL import Image
from side_by_side import speed_up, timed
from tabulate import tabulate

from vesselbench import Case
from vesselbench.cases.database import data_root, open_databases
from vesselbench.cases.images import read_mask
from vesselbench.folds.splits import named_splits
from vesselbench.registry import load_registry

PEERS = {
    "8-bit": ("scikit-learn", "torchmetrics"),
    "float32": ("scikit-learn", "torchmetrics"),
    "structure": ("scikit-image",),
}
STRUCTURE = ("cldice", "hd95", "nsd", "betti0", "betti1", "cal", "se_thin", "se_thick")
_AGREEMENT = 1e-5


def write_map(case: Case, folder: Path, floats: bool, seed: int) -> Path:
    """Write a plausible map of one image."""
    label = read_mask(case.labels[0]).astype(np.float32)
    zoom = max(label.shape) / 584
    grain = np.random.default_rng(seed).standard_normal(label.shape, dtype=np.float32)
    noise = cv2.GaussianBlur(grain, (0, 0), 1.5 * zoom)
    logits = 12 * cv2.GaussianBlur(label, (0, 0), 0.7 * zoom) + 1.2 * noise / noise.std() - 5.5
    probabilities = 1 / (1 + np.exp(-logits))
    path = folder / f"{case.id}.{'npy' if floats else 'png'}"
    if floats:
        np.save(path, probabilities)
    else:
        Image.fromarray(np.rint(255 * probabilities).astype(np.uint8)).save(path)
    return path


@click.command(help=__doc__)
@click.option("--dataset", default="hrf", help="One with masks of its own: hrf or drive.")
@click.option("--split", default="default")
@click.option("--kind", type=click.Choice(list(PEERS)), default="8-bit")
@click.option("--data", help="By default VESSELBENCH_DATA.")
def main(dataset: str, split: str, kind: str, data: str | None) -> None:
    """Print each one's time and memory."""
    root = data_root(data)
    (database,) = open_databases(load_registry().datasets, [dataset], root)
    cases = [database.cases[id] for id in named_splits(database)[split].test]
    with TemporaryDirectory() as temporary:
        folder, cache, listing = (Path(temporary, name) for name in ("maps", "cache", "files"))
        folder.mkdir()
        maps = [write_map(case, folder, kind == "float32", n) for n, case in enumerate(cases)]
        files = [[m, c.labels[0], c.fov] for m, c in zip(maps, cases, strict=True)]
        listing.write_text(json.dumps(files, default=str))

        ours = [sys.executable, "-m", "vesselbench", "score", str(folder), "--json"]
        ours += ["--dataset", dataset, "--split", split, "--data", str(root)]
        ours += [f"--metric={name}" for name in STRUCTURE if kind == "structure"]
        rows = {"ours, first time": timed(ours, cache)}
        script = [sys.executable, str(Path(__file__).with_name("scoring_peers.py"))]
        again = []
        for peer in PEERS[kind]:
            rows[peer] = timed([*script, peer, str(listing)], cache)
            again += [timed(ours, cache) for _ in range(1 if kind == "structure" else 2)]
    rows["ours"] = sorted(again)[len(again) // 2]

    scores = json.loads(rows["ours"][2])["results"][0]["metrics"]
    for peer in PEERS[kind]:
        for name, value in json.loads(rows[peer][2]).items():
            if abs(value - scores[name]) > _AGREEMENT:
                raise click.ClickException(f"{name} is {scores[name]}, but {peer} gives {value}.")
    click.echo(f"{len(cases)} maps of {dataset}, {kind}; F1 {scores.get('f1', 'not asked')}")
    table = [[name, seconds, memory] for name, (seconds, memory, _) in rows.items()]
    click.echo(tabulate(table, ["", "seconds", "GiB"], floatfmt=".2f"))
    click.echo(speed_up([min(rows[p][0] for p in PEERS[kind]) / each[0] for each in again]))


if __name__ == "__main__":
    main()
