import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import orthogonal_mp_gram

from vesselbench_lcksvd.ksvd import unit_rows
from vesselbench_lcksvd.omp import Pursuit

SEEDS = st.integers(0, 2**32 - 1)


def problem(seed, size, atoms, signals=12):
    random = np.random.default_rng(seed)
    return unit_rows(random.normal(size=(atoms, size))), random.normal(size=(signals, size))


@given(
    SEEDS,
    st.integers(24, 70),
    st.integers(12, 150),
    st.integers(1, 12),
    st.sampled_from([1e-6, 1, 1e6]),
)
def test_it_equals_scikit_learn_at_any_scale(seed, size, atoms, sparsity, scale):
    dictionary, signals = problem(seed, size, atoms)
    exact = dictionary.astype(float)
    expected = orthogonal_mp_gram(exact @ exact.T, exact @ signals.T, n_nonzero_coefs=sparsity).T
    found = Pursuit(dictionary, sparsity).codes(signals * scale).toarray() / scale
    assert np.array_equal(found != 0, expected != 0)
    assert found == pytest.approx(expected, abs=1e-3)


def test_many_signals_are_coded_as_each_is_alone():
    dictionary, signals = problem(0, 20, 40, signals=1500)
    pursuit = Pursuit(dictionary, 4)
    together = pursuit.codes(signals).toarray()
    for row in (0, 479, 480, 1499):
        assert pursuit.codes(signals[row : row + 1]).toarray()[0] == pytest.approx(
            together[row], abs=1e-5
        )
    assert pursuit.codes(signals[:0]).shape == (0, 40)


def test_zero_signals_and_zero_atoms_get_no_weight():
    dictionary, signals = problem(0, 8, 16)
    signals[::2] = dictionary[0] = 0
    codes = Pursuit(dictionary, 3).codes(signals).toarray()
    assert np.count_nonzero(codes, axis=1).tolist() == [0, 3] * 6
    assert not codes[:, 0].any()


@given(SEEDS, st.integers(1, 6))
def test_duplicate_atoms_change_nothing(seed, sparsity):
    dictionary, signals = problem(seed, 12, 8)
    doubled = np.vstack([dictionary, -dictionary, dictionary])
    expected = Pursuit(dictionary, sparsity).codes(signals) @ dictionary
    assert Pursuit(doubled, sparsity).codes(signals) @ doubled == pytest.approx(expected, abs=1e-3)


@given(SEEDS, st.integers(1, 6), st.integers(7, 60))
def test_a_sparsity_above_the_rank_gives_the_projection(seed, rank, sparsity):
    inner, _ = problem(seed, rank, 30)
    span = np.linalg.qr(np.random.default_rng(seed).normal(size=(20, rank)))[0].T
    dictionary, signals = inner @ span, problem(seed + 1, 20, 1)[1]
    codes = Pursuit(dictionary, sparsity).codes(signals)
    assert np.diff(codes.indptr).max() <= rank
    assert codes @ dictionary == pytest.approx(signals @ span.T @ span, abs=1e-3)
