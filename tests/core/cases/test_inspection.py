import shutil
from dataclasses import replace

import pytest
from PIL import Image

from vesselbench import VesselbenchError
from vesselbench.cases.images import read_mask
from vesselbench.cases.inspection import check_cases


@pytest.fixture
def drive_copy(real, tmp_path):
    database = real("drive")
    case = database.cases["01"]
    photo, *labels, fov = (tmp_path / path.name for path in case.files)
    for path in case.files:
        shutil.copyfile(path, tmp_path / path.name)
    return database, replace(case, photo=photo, labels=tuple(labels), fov=fov)


def state(pair):
    return check_cases([pair])[0].state


def test_the_makers_bytes_are_verified(drive_copy):
    assert state(drive_copy) == "verified"


def test_the_same_label_in_other_bytes_is_unverified(drive_copy):
    label = drive_copy[1].labels[0]
    Image.fromarray(read_mask(label)).save(label, format="PNG")
    assert state(drive_copy) == "unverified"


@pytest.mark.parametrize("observer", [0, 1])
def test_one_changed_pixel_of_a_label_is_altered(drive_copy, observer):
    label = drive_copy[1].labels[observer]
    mask = read_mask(label)
    mask[0, 0] ^= True
    Image.fromarray(mask).save(label, format="PNG")
    assert state(drive_copy) == "altered"


def test_a_database_with_no_known_hashes_is_unverified(bench):
    assert bench.run().results[0].data_state == "unverified"


def test_every_bad_file_is_named_before_any_training(bench):
    (bench.toy / "01.png").unlink()
    (bench.toy / "01_label1.png").write_text("<html>")
    (bench.toy / "02_label2.png").unlink()
    (bench.toy / "04.png").write_bytes((bench.toy / "04.png").read_bytes()[:5000])
    Image.new("1", (10, 20)).save(bench.toy / "05_label1.png")
    Image.new("1", (283, 250)).save(bench.toy / "06_fov.png")
    shutil.copy(bench.toy / "03_label1.png", bench.toy / "03_fov.png")
    with pytest.raises(VesselbenchError) as error:
        bench.run()
    for fault in [
        "01.png is missing",
        "01_label1.png is not an image",
        "02_label2.png is missing",
        "03_fov.png should be a field of view",
        "04.png cannot be read",
        "05_label1.png is 10×20, but its photo is 283×250",
        "06_fov.png should be a field of view",
    ]:
        assert fault in str(error.value)
    assert bench.notes() == []


def test_a_copy_with_no_second_observer_at_all_still_runs(bench):
    for path in bench.toy.glob("*_label2.png"):
        path.unlink()
    assert bench.run().results[0].second_observer is None
