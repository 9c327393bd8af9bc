"""Other people's maps and the second observers, against scores computed with scikit-learn."""

import csv
from itertools import groupby

import numpy as np
import pytest
from PIL import Image

from vesselbench.cases.images import read_mask
from vesselbench.predictions.maps import Maps
from vesselbench.registry import load_registry
from vesselbench.scores.convention import Convention
from vesselbench.scores.measure import Truth
from vesselbench.scores.tally import Tally, summarise

METRICS = list(load_registry().metrics.records.values())


def read_prediction(folder, case):
    if folder.name == "second-observer":
        return Maps(None, read_mask(case.labels[1]))
    (path,) = folder.glob(f"{case.id}*.png")
    with Image.open(path) as image:
        scores = np.asarray(image if image.mode == "I;16" else image.convert("L"))
    return Maps(None, scores > 0) if folder.name == "CRFs" else Maps(scores, None)


@pytest.mark.parametrize(
    ("name", "folder"), [("drive", "DRIVE"), ("stare", "STARE"), ("chase", "CHASE_DB1")]
)
def test_every_reference_score(real, shared, name, folder):
    database = real(name)
    cases = [database.cases[id] for id in database.splits["default"].test]
    labels = [read_mask(case.labels[0]) for case in cases]
    fovs = [read_mask(case.fov or shared / "fov" / folder / f"{case.id}.png") for case in cases]
    table = csv.DictReader((shared / "reference/scores.csv").read_text().splitlines())
    rows = [row for row in table if row["dataset"] == name]
    assert len(rows) >= 8
    for source, group in groupby(rows, lambda row: row["predictions"]):
        maps = [read_prediction(shared / "predictions" / folder / source, case) for case in cases]
        for row in group:
            convention = Convention(row["region"], row["aggregate"])
            tally = Tally(pooled=convention.aggregate == "pooled")
            for case, label, fov, each in zip(cases, labels, fovs, maps, strict=True):
                tally.add(case.id, Truth(label, fov, convention).measure(each, 0.5, METRICS))
            found = summarise([tally], {case.id: case.subject for case in cases}, METRICS)[
                0
            ].metrics
            del found["iou"]
            expected = {m.name: float(row[m.name]) for m in METRICS if row.get(m.name)}
            assert found == pytest.approx(expected, abs=2e-6), row
