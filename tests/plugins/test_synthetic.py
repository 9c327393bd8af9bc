import numpy as np
import pytest

from vesselbench.cases.reading import Examples
from vesselbench_synthetic.cameras import NARROW, WIDE
from vesselbench_synthetic.painting import paint_eye


@pytest.mark.parametrize(
    ("name", "camera"), [("synthetic-wide", WIDE), ("synthetic-narrow", NARROW)]
)
def test_the_files_hold_seeded_eyes_with_dark_vessels(synthetic, name, camera):
    examples = Examples(list(synthetic[name].cases.values()))
    assert len({example.fundus.rgb.tobytes() for example in examples}) == 16
    for number, example in list(enumerate(examples))[::3]:
        eye, fov = paint_eye(camera, number), example.fundus.fov
        assert np.array_equal(example.fundus.rgb, eye.photo)
        assert (fov & eye.fov).sum() > 0.98 * (fov | eye.fov).sum()
        assert 0.05 < example.label[fov].mean() < 0.3
        green = eye.photo[..., 1]
        assert green[example.label].mean() < green[fov & ~example.label].mean()
        first, second = eye.labels
        assert 0.6 < (first & second).sum() / (first | second).sum() < 0.9


def test_the_cameras_differ_in_size_and_brightness():
    wide, narrow = paint_eye(WIDE, 0), paint_eye(NARROW, 0)
    assert narrow.fov.sum() > 1.3 * wide.fov.sum()
    assert wide.photo[wide.fov].mean() > 1.5 * narrow.photo[narrow.fov].mean()
