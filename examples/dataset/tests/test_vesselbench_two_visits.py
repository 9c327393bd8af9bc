import numpy as np
import pytest
from PIL import Image

import vesselbench


@pytest.fixture
def data(tmp_path):
    random = np.random.default_rng(0)
    (tmp_path / "two-visits").mkdir()
    for name in (f"P0{n}_{year}" for n in range(1, 5) for year in (2019, 2024)):
        photo = random.integers(100, 200, (64, 64), np.uint8)
        Image.fromarray(photo).save(tmp_path / "two-visits" / f"{name}.png")
        Image.fromarray(photo < 110).save(tmp_path / "two-visits" / f"{name}_vessels.png")
    return tmp_path


def test_it_keeps_the_contract(data):
    assert all(check.passed for check in vesselbench.check_plugin("two-visits", data=data))


def test_a_persons_visits_leave_together(data):
    run = vesselbench.run("frangi", "loo", dataset="two-visits", data=data, out=data / "runs")
    assert run.results[0].folds[0].test == ["P01_2019", "P01_2024"]
