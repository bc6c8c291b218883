"""Approximate solvers of M x = r. The proof trusts none of them."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from scipy import sparse

from labelspec.certify.arrays import Array, Sparse, largest_magnitudes, row_of_each_entry, with_data
from labelspec.certify.proof.system import System
from labelspec.certify.solvers.krylov import Iteration, Operator, Stalled, biconjugate_gradients, conjugate_gradients

Solve: TypeAlias = Callable[[Array, float], Array]
"""A solve takes a block r, whose largest |r_i| / d_i is 1, and the most that should remain of that. It may change r."""

SOLVER_FAILURES = (Stalled, RuntimeError, ValueError, np.linalg.LinAlgError)
MOST_COLUMNS_IN_A_BLOCK = 16

_MOST_GAIN_IN_SINGLE_PRECISION = 1e-5
_DEGREES_FOR_SINGLE_PRECISION = 1e-12, 1e12
_MOST_ENTRIES_SWEPT = 2 * 10**10


@dataclass(frozen=True)
class Solver:
    name: str
    prepare: Callable[[], Solve]
    most_columns: int = MOST_COLUMNS_IN_A_BLOCK
    """A wider block would gain it no speed."""


def _steps(for_a_digit: int, remainder: float) -> int:
    """An iteration gets this many steps to start, and as many again for each digit."""
    return round(for_a_digit * (1 - math.log10(remainder)))


class Methods:
    """M is scaled to a unit diagonal, on both sides if it is symmetric."""

    @np.errstate(over="ignore")
    def __init__(self, system: System):
        self._system = system
        self._right = 1 / np.sqrt(system.degrees) if system.symmetric else np.ones(system.unknowns)
        self._left = self._right if system.symmetric else 1 / system.degrees

    def _scaled(self, dtype: type) -> Sparse:
        arcs, u = self._system.arcs, self._system.unknowns
        data = arcs.data.astype(dtype)
        data *= np.repeat(self._left.astype(dtype), np.diff(arcs.indptr))
        if self._system.symmetric:
            data *= self._system.with_zero_boundary(self._right).astype(dtype)[arcs.indices]
        return sparse.eye_array(u, dtype=dtype, format="csr") - with_data(arcs, data)[:, :u]

    @property
    def quick_type(self) -> type:
        """Single precision halves the traffic, and refinement makes up the digits."""
        system = self._system
        least, most = _DEGREES_FOR_SINGLE_PRECISION
        fits = system.symmetric and least < system.degrees.min() and system.degrees.max() < most
        return np.float32 if fits else np.float64

    def _krylov(self, iteration: Iteration, steps_for_a_digit: int) -> Solve:
        dtype = iteration.dtype
        left, right = self._left[:, None], self._right[:, None]
        weights: Array = self._right.astype(dtype)

        def solve(r: Array, remainder: float) -> Array:
            scaled = np.multiply(r, left, out=np.empty(r.shape, dtype), casting="same_kind")
            if not self._system.symmetric:
                # It measures the mean of the residual, and the certificate its worst entry.
                share = remainder / 30
                return biconjugate_gradients(iteration, scaled, share, _steps(steps_for_a_digit, share))
            if dtype == np.float32:
                remainder **= 1 / math.ceil(math.log(remainder, _MOST_GAIN_IN_SINGLE_PRECISION))

            def excess(rest: Array) -> float:
                return float((largest_magnitudes(rest) * weights).max()) / remainder

            x = conjugate_gradients(iteration, scaled, excess, _steps(steps_for_a_digit, remainder))
            return np.asarray(np.multiply(x, right, out=r))

        return solve

    def _directly(self, invert: Callable[[Array], Array]) -> Solve:
        def solve(r: Array, remainder: float) -> Array:
            r *= self._left[:, None]
            return np.asarray(np.multiply(invert(r), self._right[:, None], out=r))

        return solve

    def jacobi(self, steps_for_a_digit: int) -> Solve:
        M = self._scaled(self.quick_type)
        return self._krylov(Iteration(M.__matmul__, lambda r: r, M.dtype), steps_for_a_digit)

    def multigrid(self) -> Solve:
        from labelspec.certify.solvers.multigrid import Multigrid

        M = self._scaled(self.quick_type)
        cycle = Multigrid(M, 1 / self._right, self._system.symmetric)
        return self._krylov(Iteration(M.__matmul__, cycle, M.dtype), 30)

    def approximate_cholesky(self, dtype: type) -> Solve:
        from labelspec.certify.solvers.approximate_cholesky import ApproximateCholesky
        from labelspec.certify.solvers.compiled_rows import combine

        factor = ApproximateCholesky(self._system, self._right, dtype)
        return self._krylov(Iteration(factor.multiply, factor.precondition, dtype, combine), 40)

    def along_heavy_arcs(self) -> Solve:
        """One arc from each vertex makes no fill, and carries a score around a ring in one step."""
        M = self._scaled(np.float64)
        rows = row_of_each_entry(M)
        heaviest = np.flatnonzero(M.data == np.minimum.reduceat(M.data, M.indptr[:-1])[rows])
        heaviest = heaviest[(np.diff(rows[heaviest], prepend=-1) > 0) & (M.data[heaviest] < 0)]
        # A slightly heavier diagonal keeps a closed ring of such arcs from being singular.
        kept = sparse.csc_array((M.data[heaviest], (rows[heaviest], M.indices[heaviest])), M.shape)
        follow = _sparse_lu(kept + sparse.eye_array(M.shape[0]) * (1 + 1e-12), "COLAMD")
        return self._krylov(Iteration(M.__matmul__, follow, M.dtype), 40)

    def dense(self) -> Solve:
        from scipy import linalg

        with warnings.catch_warnings(action="ignore"):
            factor, swaps = linalg.lu_factor(self._scaled(np.float64).toarray(), overwrite_a=True, check_finite=False)
        # SciPy renumbers the swaps in place during a solve, so each thread needs its own.
        return self._directly(lambda r: linalg.lu_solve((factor, swaps.copy()), r, check_finite=False))

    def lu(self) -> Solve:
        return self._directly(_sparse_lu(self._scaled(np.float64), "MMD_AT_PLUS_A"))

    def cholesky(self) -> Solve:
        import rslab

        # Its default would try several orderings in turn. M is scaled already, and the proof judges a tiny pivot.
        factor = rslab.ldlt(self._scaled(np.float64).T, ordering="amf", scaling="identity", force_accept=True)
        return self._directly(factor.solve_many)

    def sweeps(self) -> Solve:
        """Label spreading contracts, so its own iteration gets there unless α is very near 1."""
        steps = self._system.arcs[:, : self._system.unknowns]

        def solve(r: Array, remainder: float) -> Array:
            x = r.copy()
            for _ in range(_MOST_ENTRIES_SWEPT // (r.shape[1] * (steps.nnz + 10_000))):
                r = steps @ r
                x += r
                if not abs(r).max() > remainder:
                    return x
            raise Stalled

        return solve


def _sparse_lu(M: Sparse, ordering: Literal["COLAMD", "MMD_AT_PLUS_A"]) -> Operator:
    from scipy.sparse.linalg import splu

    # A dominant diagonal needs no row swaps, so the ordering that limits fill can stand.
    options = {"SymmetricMode": True}
    solve: Operator = splu(sparse.csc_array(M), ordering, 0, relax=1, panel_size=2, options=options).solve
    return solve
