import pytest

from vesselbench import VesselbenchError
from vesselbench.segmenting.targets import find_photos, name_targets


def masks(tmp_path, files, given):
    for name in files:
        (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / name).touch()
    out = tmp_path / "out"
    photos, _ = find_photos([tmp_path / place for place in given], out)
    return [each.mask.relative_to(out).as_posix() for each in name_targets(photos, out, False)]


@pytest.mark.parametrize(
    ("files", "given", "expected"),
    [
        (["a/1.jpg", "a/im.2.ppm.gz"], ["a"], ["1.png", "im.2.png"]),
        (["a/1.jpg"], ["a", "a/1.jpg", "a"], ["1.png"]),
        (["p/a/1.png", "p/b/1.png"], ["p"], ["a/1.png", "b/1.png"]),
        (["a/1.png", "a/2.png", "b/1.png"], ["a", "b"], ["a/1.png", "2.png", "b/1.png"]),
        (["a/1.png", "b/1.png"], ["a/1.png", "b/1.png"], ["a/1.png", "b/1.png"]),
        (["a/1.jpg", "a/1.png"], ["a"], ["1.jpg.png", "1.png.png"]),
        (["a/Eye.jpg", "a/eye.tif"], ["a"], ["Eye.jpg.png", "eye.tif.png"]),
    ],
)
def test_each_photo_gets_a_name_of_its_own(tmp_path, files, given, expected):
    assert masks(tmp_path, files, given) == expected


def test_a_photo_named_like_anothers_map_is_refused(tmp_path):
    with pytest.raises(VesselbenchError, match="same name"):
        masks(tmp_path, ["a/1.jpg", "a/1.prob.jpg"], ["a"])
