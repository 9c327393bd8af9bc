"""K-SVD (Aharon, Elad and Bruckstein 2006). Signals and atoms are rows."""

from collections.abc import Callable

import numpy as np
from numba import njit

from vesselbench import Array
from vesselbench_lcksvd.omp import Pursuit

_DUPLICATE_COSINE = 0.99


def learn_dictionary(
    signals: Array,
    initial: Array,
    sparsity: int,
    iterations: int,
    progress: Callable[[int], None] = lambda _: None,
) -> Array:
    """Return atoms of length 1, improved from the initial ones, that code the signals sparsely."""
    signals, dictionary = signals.astype(np.float32, copy=False), unit_rows(initial)
    for iteration in range(iterations):
        codes = Pursuit(dictionary, sparsity).codes(signals)
        residuals = codes @ dictionary
        np.subtract(signals, residuals, out=residuals)
        by_atom = codes.tocsc()
        _update_atoms(dictionary, residuals, by_atom.indptr, by_atom.indices, by_atom.data)
        _replace_idle(dictionary, np.diff(by_atom.indptr) == 0, signals, residuals)
        progress(iteration + 1)
    return dictionary


def unit_rows(rows: Array) -> Array:
    """Return each row at length 1, as float32. A row of zeros stays so."""
    return (rows / lengths(rows)).astype(np.float32, copy=False)


def lengths(rows: Array) -> Array:
    """Return each row's length as a column, fit to divide by."""
    norms: Array = np.linalg.norm(rows, axis=1, keepdims=True)
    return np.where(norms > 0, norms, 1)


def _replace_idle(dictionary: Array, unused: Array, signals: Array, residuals: Array) -> None:
    """Put the worst-coded signals in place of atoms that are unused or repeat an earlier one."""
    repeats = np.tril(np.abs(dictionary @ dictionary.T) > _DUPLICATE_COSINE, -1).any(axis=1)
    idle = np.flatnonzero(unused | repeats)[: len(signals)]
    worst = np.argsort(-np.einsum("ij,ij->i", residuals, residuals), kind="stable")
    dictionary[idle] = unit_rows(signals[worst[: len(idle)]])


@njit(nogil=True, fastmath=True, cache=True, error_model="numpy")
def _update_atoms(
    dictionary: Array, residuals: Array, starts: Array, users: Array, weights: Array
) -> None:
    """Refit each atom and its weights in turn to the signals that use it.

    One step of power iteration from the present atom stands for the SVD, as in Rubinstein,
    Zibulevsky and Elad's K-SVD.
    """
    size = dictionary.shape[1]
    new = np.empty(size, dtype=np.float32)
    for atom in range(len(dictionary)):
        old = dictionary[atom]
        for j in range(size):
            new[j] = 0
        for use in range(starts[atom], starts[atom + 1]):
            residual, weight = residuals[users[use]], weights[use]
            for j in range(size):
                residual[j] += weight * old[j]
                new[j] += weight * residual[j]
        energy = np.float32(0)
        for j in range(size):
            energy += new[j] * new[j]
        if energy == 0:
            continue
        for j in range(size):
            old[j] = new[j] / np.sqrt(energy)
        for use in range(starts[atom], starts[atom + 1]):
            residual, weight = residuals[users[use]], np.float32(0)
            for j in range(size):
                weight += residual[j] * old[j]
            for j in range(size):
                residual[j] -= weight * old[j]
