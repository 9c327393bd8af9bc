from pathlib import Path

import pytest

from vesselbench import VesselbenchError
from vesselbench.cases.database import open_database
from vesselbench.folds.splits import partition
from vesselbench.registry import load_registry

ONE_FILE = {
    "drive": "DRIVE/01_test.tif",
    "stare": "STARE/im0001.ppm",
    "chase": "CHASEDB1/Image_01L.jpg",
    "hrf": "HRF/01_h.jpg",
}


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    """Splits are lists of IDs, so one empty file stands in for each database."""
    root = tmp_path_factory.mktemp("data")
    for path in map(Path, ONE_FILE.values()):
        (root / path.parent).mkdir()
        (root / path).touch()
    databases = [open_database(load_registry().datasets[name], root) for name in ONE_FILE]
    return lambda *choices: {part.dataset: part for part in partition(databases, choices)}


def outline(images):
    return len(images), images[0].id, images[-1].id


@pytest.mark.parametrize(
    ("dataset", "split", "train", "test"),
    [
        ("drive", "default", (20, "21", "40"), (20, "01", "20")),
        ("drive", "all", (20, "21", "40"), (20, "01", "20")),
        ("stare", "default", (10, "im0001", "im0139"), (10, "im0162", "im0324")),
        ("stare", "all", (20, "im0001", "im0324"), (20, "im0001", "im0324")),
        ("chase", "default", (8, "Image_11L", "Image_14R"), (20, "Image_01L", "Image_10R")),
        ("chase", "first-8", (8, "Image_01L", "Image_04R"), (20, "Image_05L", "Image_14R")),
        ("chase", "first-14", (14, "Image_01L", "Image_07R"), (14, "Image_08L", "Image_14R")),
        ("chase", "first-20", (20, "Image_01L", "Image_10R"), (8, "Image_11L", "Image_14R")),
        ("hrf", "default", (15, "01_dr", "05_h"), (30, "06_dr", "15_h")),
    ],
)
def test_named_splits(parts, dataset, split, train, test):
    part = parts(f"{dataset}={split}")[dataset]
    assert (outline(part.train), outline(part.test)) == (train, test)


def test_val_is_a_fixed_quarter_of_the_training_part(parts):
    default, val = parts(), parts("val")
    assert {name: [image.id for image in part.test] for name, part in val.items()} == {
        "drive": ["24", "28", "32", "36", "40"],
        "stare": ["im0002", "im0044", "im0139"],
        "chase": ["Image_14L", "Image_14R"],
        "hrf": ["01_h", "02_g", "03_dr", "05_h"],
    }
    for name, part in val.items():
        assert sorted(part.train + part.test) == sorted(default[name].train)


def test_hrfs_groups_take_turns(parts):
    assert [image.id for image in parts()["hrf"].train[:4]] == ["01_dr", "01_g", "01_h", "02_dr"]


def test_one_databases_split_wins_in_any_order_and_case(parts):
    chosen = parts(" CHASE = First-14", "val")
    assert [part.split for part in chosen.values()] == ["val", "val", "first-14", "val"]


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        (["vall"], "Did you mean 'val'"),
        (["chase=first14"], "Did you mean 'first-14'"),
        (["chas=val"], "Did you mean 'chase'"),
        (["first-14"], "--split chase=first-14"),
        (["val", "all"], "given twice"),
    ],
)
def test_bad_choices(parts, choices, message):
    with pytest.raises(VesselbenchError, match=message):
        parts(*choices)
