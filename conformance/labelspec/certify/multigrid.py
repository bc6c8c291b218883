"""An algebraic multigrid cycle, as a preconditioner.

PyAMG picks the coarse points. The cycle is sparse products alone, which release the interpreter lock, so that
classes can be solved side by side.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from pyamg.aggregation import standard_aggregation
from pyamg.classical.interpolate import direct_interpolation
from pyamg.classical.split import RS
from pyamg.strength import classical_strength_of_connection
from scipy import sparse

from labelspec.certify.graph import Array, Sparse

Coarsening: TypeAlias = Callable[[Sparse, Array], Sparse]
"""From a matrix and its damped inverse diagonal to the interpolation from a coarser level."""

_COARSEST = 400
_DAMPING = 0.75


def by_aggregates(A: Sparse, damping: Array) -> Sparse:
    """Quick to set up, and good where neighbouring weights are alike."""
    aggregates = sparse.csr_array(standard_aggregation(A)[0], dtype=A.dtype)
    smoothing = A @ aggregates
    smoothing.data *= np.repeat(damping, np.diff(smoothing.indptr))
    return aggregates - smoothing


def by_strength(A: Sparse, damping: Array) -> Sparse:
    """Ruge and Stüben's, which follows the heavy arcs."""
    strong = classical_strength_of_connection(A, 0.25)
    return sparse.csr_array(direct_interpolation(A, strong, RS(strong)))


@dataclass(frozen=True)
class Level:
    A: Sparse
    damping: Array
    down: Sparse
    up: Sparse


class Multigrid:
    def __init__(self, A: Sparse, coarsening: Coarsening):
        self._levels: list[Level] = []
        self._dtype, most_entries = A.dtype, 3 * A.nnz
        while True:
            # Bounded by the row's sum of magnitudes, so that smoothing converges on any level.
            damping = np.nan_to_num(2 * _DAMPING / abs(A).sum(axis=1), posinf=0).astype(A.dtype)
            if A.shape[0] <= _COARSEST or A.nnz > most_entries:
                break
            up = coarsening(A, damping)
            if not 0 < up.shape[1] < 0.9 * up.shape[0]:
                break
            self._levels.append(Level(A, damping, down := sparse.csr_array(up.T), up))
            A = down @ (A @ up)
        self._last_damping, self._inverse = damping, None
        if A.shape[0] <= _COARSEST:
            scaled = np.nan_to_num(damping[:, None] * A.toarray().astype(np.float64))
            self._inverse = (np.linalg.pinv(scaled, rcond=1e-14) * damping).astype(A.dtype)

    def _cycle(self, b: Array, depth: int) -> Array:
        if depth == len(self._levels):
            return np.asarray(self._last_damping * b if self._inverse is None else np.einsum("ij,j", self._inverse, b))
        level = self._levels[depth]
        x = level.damping * b
        x += level.up @ self._cycle(level.down @ (b - level.A @ x), depth + 1)
        x += level.damping * (b - level.A @ x)
        return np.asarray(x)

    def __call__(self, residual: Array) -> Array:
        return self._cycle(residual.astype(self._dtype), 0).astype(np.float64)
