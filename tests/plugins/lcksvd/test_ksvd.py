import numpy as np
import pytest

from vesselbench_lcksvd.ksvd import learn_dictionary, unit_rows


def planted(size, atoms, sparsity, count=2000):
    random = np.random.default_rng(0)
    dictionary = unit_rows(random.normal(size=(atoms, size)))
    used = random.random((count, atoms)).argsort(axis=1) < sparsity
    signals = (used * random.normal(size=used.shape)) @ dictionary
    return dictionary, signals + 0.01 * random.normal(size=signals.shape)


def recovered(true, learnt):
    return np.mean(np.abs(true @ learnt.T).max(axis=1) > 0.99)


def test_it_recovers_a_planted_dictionary():
    true, signals = planted(20, 40, 3)
    learnt = learn_dictionary(signals, signals[:40], 3, 60)
    assert recovered(true, unit_rows(signals[:40])) < 0.1
    assert recovered(true, learnt) >= 0.9
    assert np.linalg.norm(learnt, axis=1) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("idle", ["orthogonal", "zero", "duplicate"])
def test_an_unused_atom_is_replaced_by_what_is_lacking(idle):
    true, signals = planted(12, 6, 1)
    true, signals = np.pad(true, [(0, 0), (0, 1)]), np.pad(signals, [(0, 0), (0, 1)])
    initial = true.copy()
    initial[5] = {"orthogonal": np.eye(13)[-1], "zero": 0, "duplicate": true[0]}[idle]
    assert recovered(true, initial) < 1
    assert recovered(true, learn_dictionary(signals, initial, 1, 4)) == 1


def test_one_atom_becomes_the_first_singular_vector():
    signals = np.random.default_rng(0).normal(size=(300, 5)) * [3, 1, 1, 1, 1]
    (atom,) = learn_dictionary(signals, np.ones((1, 5)), 1, 12)
    assert abs(atom @ np.linalg.svd(signals)[2][0]) == pytest.approx(1, abs=1e-5)
