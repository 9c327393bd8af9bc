"""Batch orthogonal matching pursuit (Rubinstein, Zibulevsky and Elad 2008).

Signals and atoms are rows. After one product with the dictionary, a signal is coded from the
atoms' Gram matrix alone.
"""

from functools import cache

import numpy as np
from numba import njit
from scipy.sparse import csr_array
from threadpoolctl import ThreadpoolController

from vesselbench import Array, in_threads

# So many signals' correlations are still in a core's cache when the pursuit reads them.
_SIGNALS_A_CHUNK = 480
# Shares of an atom's energy, and of a signal's largest correlation, that are only rounding.
_DEPENDENT = 1e-5
_EXPLAINED = 1e-6
_ALL_BUT_SIGN = np.int32(0x7FFFFFFF)
_UNROLLED = 4

_thread_pools = cache(ThreadpoolController)


class Pursuit:
    """Codes signals against one K×D dictionary, whose atoms have length 1 or 0."""

    def __init__(self, dictionary: Array, sparsity: int) -> None:
        self.dictionary = np.ascontiguousarray(dictionary, dtype=np.float32)
        self._gram = self.dictionary @ self.dictionary.T
        self._sparsity = sparsity

    def codes(self, signals: Array) -> csr_array:
        """Return the N×K codes of N×D signals. One that needs fewer atoms gets fewer."""
        atoms = np.zeros((len(signals), self._sparsity), dtype=np.int32)
        weights = np.zeros(atoms.shape, dtype=np.float32)

        def code_chunk(start: int) -> None:
            rows = slice(start, start + _SIGNALS_A_CHUNK)
            correlations = signals[rows].astype(np.float32, copy=False) @ self.dictionary.T
            _pursue(correlations, self._gram, atoms[rows], weights[rows])

        # Our threads do both halves of the work. BLAS's own would spin while the pursuit runs.
        with _thread_pools().limit(limits=1, user_api="blas"):
            list(in_threads(code_chunk, range(0, len(signals), _SIGNALS_A_CHUNK)))
        starts = np.arange(len(signals) + 1) * self._sparsity
        codes = csr_array((weights.ravel(), atoms.ravel(), starts), (len(signals), len(self._gram)))
        codes.eliminate_zeros()
        return codes


@njit(nogil=True, fastmath=True, cache=True, error_model="numpy")
def _pursue(correlations: Array, gram: Array, atoms: Array, weights: Array) -> None:
    """Fill in each signal's atoms and weights. The correlations become those of the residuals.

    Row i of `basis` holds every atom's product with the i-th chosen direction, orthonormalised.
    Its chosen columns are the Cholesky factor, so a step reads one row of the Gram matrix only.
    """
    sparsity = atoms.shape[1]
    basis = np.zeros((sparsity + _UNROLLED, len(gram)), dtype=np.float32)
    overlaps = np.zeros(sparsity + _UNROLLED, dtype=np.float32)
    direction = np.empty(len(gram), dtype=np.float32)
    magnitudes = correlations.view(np.int32)
    for signal in range(len(correlations)):
        left, chosen, along = correlations[signal], atoms[signal], weights[signal]
        used, floor = 0, 0.0
        while used < sparsity:
            best = _largest(magnitudes[signal])
            energy = gram[best, best]
            for i in range(used + _UNROLLED):
                overlaps[i] = basis[i, best] if i < used else 0
                energy -= overlaps[i] * overlaps[i]
            if abs(left[best]) <= floor or energy <= _DEPENDENT:
                break
            floor = max(floor, _EXPLAINED * abs(left[best]))
            scale = np.float32(1) / np.sqrt(energy)
            step = left[best] * scale
            _orthogonalise(gram[best], basis, overlaps, used, direction)
            row = basis[used]
            for j in range(len(row)):
                value = direction[j] * scale
                row[j] = value
                left[j] -= step * value
            chosen[used], along[used] = best, step
            used += 1
        for i in range(used - 1, -1, -1):
            for later in range(i + 1, used):
                along[i] -= basis[i, chosen[later]] * along[later]
            along[i] /= basis[i, chosen[i]]


@njit(nogil=True, fastmath=True, inline="always")
def _largest(floats_as_integers: Array) -> int:
    """Return where the largest magnitude is. Integers order as floats do, and vectorise."""
    top, count = np.int32(0), np.int32(len(floats_as_integers))
    for j in range(len(floats_as_integers)):
        top = max(top, np.int32(floats_as_integers[j] & _ALL_BUT_SIGN))
    place = count
    for j in range(len(floats_as_integers)):
        found = np.int32(floats_as_integers[j] & _ALL_BUT_SIGN) == top
        place = min(place, np.int32(j) if found else count)
    return int(place)


@njit(nogil=True, fastmath=True, inline="always")
def _orthogonalise(products: Array, basis: Array, overlaps: Array, used: int, out: Array) -> None:
    """Take the earlier directions out of an atom's products, four in each pass over them."""
    for j in range(len(out)):
        out[j] = products[j]
    for i in range(0, used, _UNROLLED):
        a, b, c, d = overlaps[i], overlaps[i + 1], overlaps[i + 2], overlaps[i + 3]
        p, q, r, s = basis[i], basis[i + 1], basis[i + 2], basis[i + 3]
        for j in range(len(out)):
            out[j] -= a * p[j] + b * q[j] + c * r[j] + d * s[j]
