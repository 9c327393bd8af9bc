import shutil

import pytest
from PIL import Image

from vesselbench import VesselbenchError


@pytest.mark.parametrize(("ending", "what"), [("", "photo"), ("_label1", "label")])
def test_a_training_file_among_the_test_images_is_refused(bench, ending, what):
    shutil.copy(bench.toy / f"02{ending}.png", bench.toy / f"05{ending}.png")
    with pytest.raises(VesselbenchError, match=f"toy/05 has the same {what} as toy/02"):
        bench.run()
    assert bench.notes() == []


def test_a_copy_in_another_database_is_refused(bench):
    with pytest.raises(VesselbenchError, match="toy/04 has the same photo as synthetic-wide/04"):
        bench.run(protocol="cross-db", dataset=["toy", "synthetic-wide"])


def test_a_subject_in_both_parts_is_refused(bench):
    plugin = bench.site / "toy_dataset.py"
    fov = 'folder / f"{id}_fov.png",'
    plugin.write_text(plugin.read_text().replace(fov, fov + "subject=str(int(id) % 5),"))
    with pytest.raises(VesselbenchError, match="toy/06 shows the same subject as toy/01"):
        bench.run()


def test_official_on_all_images_is_refused(bench):
    with pytest.raises(VesselbenchError, match="toy/01 is in both parts"):
        bench.run(split="all")


def test_empty_labels_are_no_leak_and_leave_out_what_they_make_undefined(bench):
    for id in ("01", "06"):
        Image.new("1", (283, 250)).save(bench.toy / f"{id}_label1.png")
    run = bench.run()
    assert run.results[0].left_out == {"se": 1, "g": 1, "auc": 1, "ap": 1}
    assert "se on 1" in str(run)
