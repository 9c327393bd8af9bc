import numpy as np

import vesselbench


def test_it_keeps_the_contract():
    assert all(check.passed for check in vesselbench.check_plugin("density"))


def test_predicting_nothing_misses_all_of_the_density():
    empty = {f"{number:02}": np.zeros((250, 283), bool) for number in range(9, 17)}
    (result,) = vesselbench.score(empty, "synthetic-wide", metric="density").results
    assert result.metrics == {"density": 1}
