import csv
import gzip

import pytest
from PIL import Image

from vesselbench import VesselbenchError
from vesselbench.cases.database import open_database
from vesselbench.cases.images import read_mask
from vesselbench.cases.inspection import check_cases, without_absent_observers
from vesselbench.cases.reading import Examples
from vesselbench.threads import in_threads
from vesselbench_fives import FIVES

FOLDERS = {"drive": "DRIVE", "stare": "STARE", "chase": "CHASE_DB1", "hrf": "HRF"}


def states(database):
    return {each.state for each in check_cases([(database, c) for c in database.cases.values()])}


@pytest.mark.parametrize("name", FOLDERS)
def test_pixel_counts_equal_the_reference(real, shared, name):
    def counts(case):
        with Image.open(
            gzip.open(case.photo) if case.photo.suffix == ".gz" else case.photo
        ) as photo:
            width, height = photo.size
        fov = read_mask(case.fov or shared / "fov" / FOLDERS[name] / f"{case.id}.png")
        label = read_mask(case.labels[0])
        return [
            name,
            case.id,
            *map(str, (width, height, fov.sum(), label.sum(), (label & fov).sum())),
        ]

    table = csv.reader((shared / "reference/pixels.csv").read_text().splitlines())
    expected = sorted(row for row in table if row[0] == name)
    assert sorted(in_threads(counts, real(name).cases.values())) == expected


@pytest.mark.parametrize(
    ("name", "twice_labelled"), [("drive", 20), ("stare", 20), ("chase", 28), ("hrf", 0)]
)
def test_the_copies_are_verified_and_have_their_observers(real, name, twice_labelled):
    database = real(name)
    assert states(database) == {"verified"}
    assert sum(len(case.labels) == 2 for case in database.cases.values()) == twice_labelled


@pytest.mark.parametrize("name", FOLDERS)
def test_a_flat_unpacked_copy_in_capitals_is_the_same_database(real, tmp_path, name):
    original = real(name)
    folder = tmp_path / name.upper() / "download" / "all"
    folder.mkdir(parents=True)
    for path in (path for case in original.cases.values() for path in case.files):
        if path.suffix == ".gz":
            (folder / path.stem.upper()).write_bytes(gzip.decompress(path.read_bytes()))
        else:
            (folder / path.name.upper()).symlink_to(path)
    assert states(open_database(original.dataset, tmp_path)) == {"verified"}


def test_drives_current_download_lacks_only_its_test_labels(real, tmp_path):
    original = real("drive")
    (tmp_path / "DRIVE").mkdir()
    for case in original.cases.values():
        for path in case.files if case.id > "20" else (case.photo, case.fov):
            (tmp_path / "DRIVE" / path.name).symlink_to(path)
    database = without_absent_observers(open_database(original.dataset, tmp_path))
    assert [len(case.labels) for case in database.cases.values()] == [0] * 20 + [1] * 20
    assert states(database) == {"verified"}


def test_fives_images_are_read(real):
    database = real("fives")
    example = Examples([database.cases["test_10_A"]])[0]
    assert example.fundus.rgb.shape == (2048, 2048, 3)
    assert 0.74 < example.fundus.fov.mean() < 0.79
    assert 0.02 < example.label.mean() < 0.15
    assert example.label[example.fundus.fov].sum() > 0.999 * example.label.sum()


def test_fives_keeps_namesakes_apart_and_misses_a_lost_label(tmp_path):
    for part, names in {"train": ["10_A", "2_A", "151_D"], "test": ["2_A"]}.items():
        for kind in ("Original", "Ground truth"):
            folder = tmp_path / "FIVES A Fundus Image Dataset" / part / kind
            folder.mkdir(parents=True)
            (folder / "Thumbs.db").touch()
            for name in names:
                Image.new("RGBA", (9, 9), "white").save(folder / f"{name}.png")
    database = open_database(FIVES, tmp_path)
    assert database.splits["default"].train == ["train_2_A", "train_10_A", "train_151_D"]
    assert [path.parts[-3] for path in database.cases["test_2_A"].files] == ["test", "test"]
    assert (database.whole, states(database)) == (False, {"unverified"})

    database.cases["test_2_A"].labels[0].unlink()
    with pytest.raises(VesselbenchError, match=r"test.Ground truth.2_A\.png is missing"):
        states(open_database(FIVES, tmp_path))
