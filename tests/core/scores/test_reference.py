"""Other people's maps and the second observers, against scores computed with other libraries."""

import csv

import pytest

import vesselbench
from vesselbench.cases.images import read_mask

FOLDERS = {"drive": "DRIVE", "stare": "STARE", "chase": "CHASE_DB1"}


def rows(shared, table, name):
    every = csv.DictReader((shared / "reference" / table).read_text().splitlines())
    return [row for row in every if row.pop("dataset") == name]


def score(database, shared, source, their_masks=True, **options):
    folder, test = FOLDERS[database.name], database.splits["default"].test
    predictions = shared / "predictions" / folder / source
    if source == "second-observer":
        predictions = {id: read_mask(database.cases[id].labels[1]) for id in test}
    if their_masks and database.name != "drive":
        options["fov"] = {id: shared / "fov" / folder / f"{id}.png" for id in test}
    run = vesselbench.score(
        predictions, database.name, data=database.folder, threshold=0.5, **options
    )
    return run.results[0].metrics


def numbers(row):
    return {name: float(value) for name, value in row.items() if value}


@pytest.mark.parametrize("name", FOLDERS)
def test_every_reference_score(real, shared, name):
    table = rows(shared, "scores.csv", name)
    assert len(table) >= 8
    for row in table:
        source, convention = (
            row.pop("predictions"),
            {k: row.pop(k) for k in ("region", "aggregate")},
        )
        found = score(real(name), shared, source, metric=list(row), **convention)
        assert found == pytest.approx(numbers(row), abs=2e-6), (source, convention)
        if name != "drive" and convention == {"region": "fov", "aggregate": "mean"}:
            found = score(real(name), shared, source, their_masks=False, metric=list(row))
            assert found == pytest.approx(numbers(row), abs=0.003), source


@pytest.mark.parametrize("name", FOLDERS)
def test_every_reference_structure_score(real, shared, name):
    table = rows(shared, "structure.csv", name)
    assert len(table) >= 2
    for row in table:
        source = row.pop("predictions")
        assert score(real(name), shared, source, metric=list(row)) == pytest.approx(
            numbers(row), abs=2e-6
        ), source
