import gzip

import pytest

from vesselbench import FileIndex, VesselbenchError
from vesselbench.cases.folders import find_folder
from vesselbench_chase import CHASE
from vesselbench_fives import FIVES


def put(folder, name, content=b"x"):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content)
    return folder / name


@pytest.mark.parametrize("name", ["CHASE_DB1", "CHASEDB1", "chase-db1", "Chase", "CHASE_DB1 (1)"])
def test_a_folder_is_found_under_its_usual_names(tmp_path, name):
    (tmp_path / name).mkdir()
    (tmp_path / "chaser").mkdir()
    assert find_folder(CHASE, tmp_path) == tmp_path / name
    assert find_folder(FIVES, tmp_path) is None


def test_the_data_folder_may_be_the_database_itself(tmp_path):
    folder = put(tmp_path, "FIVES A Fundus Image Dataset/train/x").parents[1]
    assert find_folder(FIVES, folder) == folder


def test_an_exact_name_wins_and_two_are_ambiguous(tmp_path):
    (tmp_path / "chase_results").mkdir()
    (tmp_path / "CHASEDB1").mkdir()
    assert find_folder(CHASE, tmp_path).name == "CHASEDB1"
    (tmp_path / "chase").mkdir()
    with pytest.raises(VesselbenchError, match="More than one folder"):
        find_folder(CHASE, tmp_path)


def test_nesting_case_and_litter_make_no_difference(tmp_path):
    wanted = put(tmp_path, "all/all/Images/01_dr.JPG")
    put(tmp_path, "__MACOSX/all/images/01_dr.jpg", b"litter")
    put(tmp_path, "all/all/Images/._01_dr.JPG", b"litter")
    put(tmp_path, "all/resized/01_dr.jpg", b"another")
    assert FileIndex(tmp_path).find("images/01_dr.jpg") == wanted


def test_packed_and_unpacked_copies_may_lie_side_by_side_if_they_agree(tmp_path):
    plain = put(tmp_path, "a.ppm")
    put(tmp_path, "a.ppm.gz", gzip.compress(b"x"))
    assert FileIndex(tmp_path).find("a.ppm") == plain
    plain.write_bytes(b"edited")
    with pytest.raises(VesselbenchError, match="differ"):
        FileIndex(tmp_path).find("a.ppm")


def test_a_missing_file_is_placed_where_it_belongs(tmp_path):
    assert FileIndex(tmp_path).find("images/a.tif") == tmp_path / "images/a.tif"
