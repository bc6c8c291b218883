"""A smoothed-aggregation multigrid cycle, as a preconditioner.

PyAMG picks the aggregates. The cycle is sparse products alone, which take a block of columns and release the
interpreter lock.
"""

from dataclasses import dataclass

import numpy as np
from pyamg.aggregation import standard_aggregation
from scipy import sparse

from labelspec.certify.arrays import Array, Sparse, with_data

_COARSEST = 300
_DAMPING = 1.5


@dataclass(frozen=True)
class Level:
    A: Sparse
    damping: Array
    restriction: Sparse
    interpolation: Sparse


def _damping(A: Sparse, smooth: Array) -> Array:
    """A row's weighted sum of magnitudes bounds the step, so that smoothing converges on any level."""
    return np.asarray(np.nan_to_num(_DAMPING * smooth / (with_data(A, abs(A.data)) @ smooth), posinf=0))


def _smoothed(aggregates: Sparse, A: Sparse, damping: Array) -> Sparse:
    step = sparse.csr_array(A @ aggregates)
    step.data *= np.repeat(damping, np.diff(step.indptr))
    return aggregates - step


class Multigrid:
    def __init__(self, A: Sparse, smooth: Array, symmetric: bool):
        """`smooth` is the positive vector that A takes nearly to zero."""
        self._levels: list[Level] = []
        most_entries, smooth = 2 * A.nnz, smooth.astype(A.dtype)
        while A.shape[0] > _COARSEST and A.nnz < most_entries:
            damping = _damping(A, smooth)
            # Only arcs that run both ways keep a walk inside an aggregate.
            members = sparse.csr_array(standard_aggregation(A if symmetric else A.multiply(A.T))[0])
            if not 0 < members.shape[1] < 0.7 * members.shape[0]:
                break
            aggregates = with_data(members, np.repeat(smooth, np.diff(members.indptr)))
            interpolation = _smoothed(aggregates, A, damping)
            restriction = sparse.csr_array((interpolation if symmetric else _smoothed(aggregates, A.T, damping)).T)
            # One number is much quicker than a column of them, and the finest level has a unit diagonal.
            step = damping[:, None] if self._levels else damping.min()
            self._levels.append(Level(A, step, restriction, interpolation))
            A = restriction @ (A @ interpolation)
            smooth = np.ones(A.shape[0], dtype=A.dtype)
        damping = _damping(A, smooth)
        self._coarsest = sparse.diags_array(damping, format="csr")
        if A.shape[0] <= _COARSEST:
            scaled = np.nan_to_num(damping[:, None] * A.toarray().astype(np.float64))
            self._coarsest = sparse.csr_array((np.linalg.pinv(scaled, rcond=1e-14) * damping).astype(A.dtype))

    def __call__(self, b: Array, depth: int = 0) -> Array:
        if depth == len(self._levels):
            return np.asarray(self._coarsest @ b)
        level = self._levels[depth]
        x = level.damping * b
        rest = level.A @ x
        x += level.interpolation @ self(level.restriction @ np.subtract(b, rest, out=rest), depth + 1)
        rest = level.A @ x
        x += np.multiply(np.subtract(b, rest, out=rest), level.damping, out=rest)
        return np.asarray(x)
