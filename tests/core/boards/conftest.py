import json
from dataclasses import replace

import numpy as np
import pytest

import vesselbench


class Keeper:
    """A folder of boards, and the toy results to put on it."""

    def __init__(self, maps):
        self.maps, self.bench = maps, maps.bench
        self.folder = maps.folder.with_name("my boards")

    def rescored(self, name, threshold=0.5, **options):
        self.maps.save()
        return self.maps.score(name=name, threshold=threshold, **{"trained_on": "toy"} | options)

    def add(self, results, **options):
        return vesselbench.add_entries(results, boards=self.folder, store=self.bench.out, **options)

    def edit(self, change):
        (path,) = self.folder.glob("entries/*/*.json")
        change(fields := json.loads(path.read_bytes()))
        path.write_text(json.dumps(fields))
        return path

    def refusal(self, call=vesselbench.check_boards):
        with pytest.raises(vesselbench.VesselbenchError) as caught:
            call(self.folder)
        return str(caught.value)

    @property
    def markdown(self):
        return (self.folder / "README.md").read_text("utf-8")

    def invented(self, name, scores, source="stare"):
        """A run on STARE's test part with these F1 scores, and no database behind it."""
        stare = vesselbench.registry.load_registry().datasets
        split = stare["stare"].read(self.folder / "none").splits["default"]
        train = stare[source].read(self.folder / "none").splits["default"].train
        self.run = getattr(self, "run", None) or self.bench.run().results[0]
        fold = replace(self.run.folds[0], test=split.test, train=[f"{source}/{i}" for i in train])
        return replace(
            self.run,
            id=f"{name}-{source}",
            method=name,
            protocol="cross-db",
            dataset="stare",
            trained_on=[source],
            splits=dict.fromkeys([source, "stare"], "default"),
            metrics={"f1": float(np.mean(scores))},
            per_image={id: {"f1": float(s)} for id, s in zip(split.test, scores, strict=True)},
            subjects={id: id for id in split.test},
            folds=[fold],
            counts={},
            second_observer=None,
        )


@pytest.fixture
def keeper(maps):
    return Keeper(maps)
