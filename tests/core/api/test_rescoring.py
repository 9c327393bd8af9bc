import json
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import vesselbench


def test_arrays_score_as_their_files_do(maps):
    assert (
        maps.found({int(id): levels / 255 for id, levels in maps.levels.items()}) == maps.expected()
    )
    assert "a dict from image IDs" in maps.refusal(list(maps.levels.values()))


def test_only_a_named_result_is_stored_and_it_has_a_runs_identity(maps):
    maps.save()
    assert (maps.score().method, maps.score().protocol) == ("my mäps", "external")
    assert not maps.bench.out.exists()
    named = maps.score(name="../My Net", trained_on="toy")
    assert vesselbench.load_result(maps.bench.out / "results" / f"{named.id}.json") == named
    run = maps.bench.run().results[0]
    assert (named.method, named.protocol, named.identity) == ("../My Net", "official", run.identity)
    assert named.second_observer == run.second_observer
    away = maps.score(trained_on="synthetic-narrow")
    assert (away.protocol, away.trained_on) == ("cross-db", ["synthetic-narrow"])
    assert "Did you mean 'drive'" in maps.refusal(trained_on="drve")


@pytest.mark.parametrize(
    ("options", "note"),
    [
        ({}, "is the default"),
        ({"threshold": 0.4}, "was given"),
        ({"ids": ["01"]}, "from the training"),
    ],
)
def test_the_table_says_where_the_threshold_came_from(maps, options, note):
    maps.save(ids=[*options.pop("ids", []), *maps.levels])
    assert note in str(vesselbench.score(maps.folder, "toy", data=maps.bench.data, **options))


def test_the_whole_image_counts_what_the_maps_have_outside_the_field_of_view(maps):
    lit = {id: np.where(maps.plane(id, "fov"), levels, 255) for id, levels in maps.levels.items()}
    assert maps.found(lit) == maps.expected()
    assert (
        maps.found(lit, region="image")["f1"] < maps.found(maps.levels, region="image")["f1"] - 0.2
    )


def test_other_fields_of_view_change_the_score_and_the_identity(maps):
    everything = {id: np.ones(levels.shape, bool) for id, levels in maps.levels.items()}
    given = maps.score(maps.levels, fov=everything)
    assert given.metrics == maps.score(maps.levels, region="image").metrics
    assert given.identity != maps.score(maps.levels).identity
    assert "no mask for 05, 06" in maps.refusal(maps.levels, fov={"04": everything["04"]})


def test_withheld_labels_are_explained(maps):
    for path in maps.bench.toy.glob("0[456]_label*"):
        path.unlink()
    assert "The makers keep them" in maps.refusal(maps.levels)


@pytest.mark.parametrize("ending", ["png", "jpg"])
def test_labels_with_grey_edges_or_lossy_ones_are_cut_at_half(maps, ending):
    expected = maps.expected()
    for id in maps.levels:
        soft = np.where(maps.plane(id, "label1"), 200, 60).astype(np.uint8)
        Image.fromarray(soft).save(
            maps.bench.toy / f"{id}_label1.png", ending.replace("jpg", "jpeg"), quality=95
        )
    assert maps.found(maps.levels) == expected


def test_the_cache_of_masks_is_never_stale_and_never_needed(maps):
    before = maps.found(maps.levels)
    cached = list(Path(os.environ["XDG_CACHE_HOME"], "vesselbench", "masks").iterdir())
    assert cached
    for path in cached:
        content = bytearray(path.read_bytes())
        content[len(content) // 2] ^= 255
        path.write_bytes(content)
    assert maps.found(maps.levels) == before
    Image.fromarray(maps.plane("04", "label2")).save(maps.bench.toy / "04_label1.png")
    assert before != maps.found(maps.levels) == maps.expected()


NNUNET = """
import json
from dataclasses import replace
import toy_dataset
from vesselbench import Contents, Dataset, hookimpl

def read(folder):
    ignore = json.loads((folder / "dataset.json").read_text())["labels"]["ignore"]
    toy = toy_dataset.read(folder)
    return Contents([replace(c, labels=c.labels[:1], ignore=ignore) for c in toy.cases], toy.splits)

@hookimpl
def vesselbench_datasets():
    return [Dataset("partial", "", read, folders=["toy"])]
"""


def test_pixels_with_a_declared_ignore_value_do_not_count(maps, install):
    ids = ["01", "02", "03", *maps.levels]
    levels = {id: maps.map_of(id) for id in ids}
    left = np.indices(levels["01"].shape)[1] < 100
    expected = maps.score(levels, fov={id: maps.plane(id, "fov") & ~left for id in ids})
    for id in ids:
        classes = np.where(left, 2, maps.plane(id, "label1")).astype(np.uint8)
        Image.fromarray(classes).save(maps.bench.toy / f"{id}_label1.png")
    (maps.bench.toy / "dataset.json").write_text(json.dumps({"labels": {"ignore": 2}}))
    install("partial", {"partial": NNUNET})
    (found,) = vesselbench.score(levels, "partial", data=maps.bench.data).results
    assert (found.metrics, found.folds[0].threshold) == (
        expected.metrics,
        expected.folds[0].threshold,
    )
    assert maps.bench.run("unbounded", dataset="partial").results[0].metrics["f1"] > 0.5
