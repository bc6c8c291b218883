"""Approximate solvers of M x = r, in the order in which they are tried. The proof trusts none of them."""

import math
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal, TypeAlias

import numpy as np
from scipy import sparse

from labelspec.certify.arrays import Array, Sparse, largest_in_rows, row_of_each_entry, with_data
from labelspec.certify.limits import MOST_DENSE_UNKNOWNS
from labelspec.certify.proof.system import System
from labelspec.certify.solvers.krylov import Preconditioner, Stalled, biconjugate_gradients, conjugate_gradients

Solve: TypeAlias = Callable[[Array, float], Array]
"""A solve takes a block r, whose largest |r_i| / d_i is 1, and the most that should remain of that."""

SOLVER_FAILURES = (Stalled, RuntimeError, ValueError, np.linalg.LinAlgError)

_MOST_FOR_DENSE, _MOST_FOR_DENSE_IF_SPARSE = 2500, 600
_NARROW_BAND = 64
_WIDTHS_OF_A_SURFACE = 10
_MOST_GAIN_IN_SINGLE_PRECISION = 1e-5
_DEGREES_FOR_SINGLE_PRECISION = 1e-12, 1e12
_WEAK_SHARE = 1e-6
_HUB = 200
_MANY_COLUMNS = 16
_LEAST_COLUMNS_FOR_A_FACTOR = 4
_MOST_ENTRIES_SWEPT = 2 * 10**10


@dataclass(frozen=True)
class Solver:
    name: str
    prepare: Callable[[], Solve]


def _steps(for_a_digit: int, remainder: float) -> int:
    """An iteration gets this many steps to start, and as many again for each digit."""
    return round(for_a_digit * (1 - math.log10(remainder)))


class _Methods:
    """M is scaled to a unit diagonal, on both sides if it is symmetric."""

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

    @cached_property
    def _quick(self) -> Sparse:
        """Single precision halves the traffic, and refinement makes up the digits."""
        system = self._system
        least, most = _DEGREES_FOR_SINGLE_PRECISION
        fits = system.symmetric and least < system.degrees.min() and system.degrees.max() < most
        return self._scaled(np.float32 if fits else np.float64)

    def _krylov(self, M: Sparse, precondition: Preconditioner, steps_for_a_digit: int) -> Solve:
        left, right, weights = self._left[:, None], self._right[:, None], self._right.astype(M.dtype)

        def solve(r: Array, remainder: float) -> Array:
            scaled = np.multiply(r, left, out=np.empty(r.shape, M.dtype), casting="same_kind")
            if not self._system.symmetric:
                # It measures the mean of the residual, and the certificate its worst entry.
                share = remainder / 30
                return biconjugate_gradients(M, precondition, scaled, share, _steps(steps_for_a_digit, share))
            if M.dtype == np.float32:
                remainder **= 1 / math.ceil(math.log(remainder, _MOST_GAIN_IN_SINGLE_PRECISION))

            def excess(rest: Array) -> float:
                return float((largest_in_rows(abs(rest)) * weights).max()) / remainder

            x = conjugate_gradients(M, precondition, scaled, excess, _steps(steps_for_a_digit, remainder))
            return np.asarray(np.multiply(x, right, out=r))

        return solve

    def _directly(self, invert: Callable[[Array], Array]) -> Solve:
        return lambda r, _: invert(r * self._left[:, None]) * self._right[:, None]

    def jacobi(self, steps_for_a_digit: int) -> Solve:
        return self._krylov(self._quick, lambda r: r, steps_for_a_digit)

    def multigrid(self) -> Solve:
        from labelspec.certify.solvers.multigrid import Multigrid

        return self._krylov(self._quick, Multigrid(self._quick, 1 / self._right, self._system.symmetric), 30)

    def approximate_cholesky(self) -> Solve:
        from approx_chol import factorize

        self.__dict__.pop("_quick", None)  # Its memory is needed now.
        system, M = self._system, self._system.block()
        M.sort_indices()
        with warnings.catch_warnings(action="ignore"):
            factor = factorize(M)

        def solve_column(r: Array, remainder: float) -> Array:
            def excess(rest: Array) -> float:
                return float((abs(rest) / system.degrees).max()) / remainder

            return r * 0 if excess(r) <= 1 else conjugate_gradients(M, factor.solve, r, excess, _steps(40, remainder))

        return lambda r, remainder: np.column_stack([solve_column(column.copy(), remainder) for column in r.T])

    def along_heavy_arcs(self) -> Solve:
        """One arc from each vertex makes no fill, and carries a score around a ring in one step."""
        M = self._scaled(np.float64)
        rows = row_of_each_entry(M)
        heaviest = np.flatnonzero(M.data == np.minimum.reduceat(M.data, M.indptr[:-1])[rows])
        heaviest = heaviest[(np.diff(rows[heaviest], prepend=-1) > 0) & (M.data[heaviest] < 0)]
        # A slightly heavier diagonal keeps a closed ring of such arcs from being singular.
        kept = sparse.csc_array((M.data[heaviest], (rows[heaviest], M.indices[heaviest])), M.shape)
        return self._krylov(M, _sparse_lu(kept + sparse.eye_array(M.shape[0]) * (1 + 1e-12), "COLAMD"), 40)

    def dense(self) -> Solve:
        from scipy import linalg

        with warnings.catch_warnings(action="ignore"):
            factor, swaps = linalg.lu_factor(self._scaled(np.float64).toarray(), overwrite_a=True, check_finite=False)
        # SciPy renumbers the swaps in place during a solve, so each thread needs its own.
        return self._directly(lambda r: linalg.lu_solve((factor, swaps.copy()), r, check_finite=False))

    def direct(self) -> Solve:
        return self._directly(_sparse_lu(self._scaled(np.float64), "MMD_AT_PLUS_A"))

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


def _sparse_lu(M: Sparse, ordering: Literal["COLAMD", "MMD_AT_PLUS_A"]) -> Preconditioner:
    from scipy.sparse.linalg import splu

    # A dominant diagonal needs no row swaps, so the ordering that limits fill can stand.
    options = {"SymmetricMode": True}
    solve: Preconditioner = splu(sparse.csc_array(M), ordering, 0, relax=1, panel_size=2, options=options).solve
    return solve


def _bandwidth(system: System) -> int:
    """The bandwidth of M, in the system's order, is near √u for a surface, and near u in many dimensions."""
    arcs, u = system.arcs, system.unknowns
    behind = np.arange(u) - np.minimum.reduceat(arcs.indices, arcs.indptr[:-1])
    if system.symmetric:
        return max(0, int(behind.max()))
    ahead = np.maximum.reduceat(np.where(arcs.indices < u, arcs.indices, 0), arcs.indptr[:-1]) - np.arange(u)
    return max(0, int(behind.max()), int(ahead.max()))


def solvers_for(system: System, *, has_a_lot_to_solve: bool) -> Iterator[Solver]:
    """Each gives up when its progress is slow. A factorisation is tried only where the band bounds its fill."""
    u, arcs, methods = system.unknowns, system.arcs, _Methods(system)
    width = _bandwidth(system)
    is_a_surface = width**2 <= _WIDTHS_OF_A_SURFACE**2 * u and not system.is_dense
    direct = Solver("sparse LU", methods.direct)
    if u <= (_MOST_FOR_DENSE if system.is_dense else _MOST_FOR_DENSE_IF_SPARSE):
        yield Solver("dense LU", methods.dense)
    elif width <= _NARROW_BAND:
        yield direct
    elif system.is_dense:
        yield Solver("Krylov iteration", partial(methods.jacobi, 8))
        if u <= MOST_DENSE_UNKNOWNS:
            yield Solver("dense LU", methods.dense)
    elif not system.is_a_walk:
        yield Solver("Krylov iteration", partial(methods.jacobi, 40))
        yield direct if is_a_surface else Solver("Krylov iteration", partial(methods.jacobi, 400))
    else:
        has_even_weights = (arcs.data < _WEAK_SHARE * arcs.data.max()).mean() < 0.01
        suits_multigrid = has_even_weights and arcs.nnz > 3 * u and np.diff(arcs.indptr).max() < _HUB
        if not is_a_surface or len(system.boundary) > u / 10:
            # With few columns, no setting up is repaid until the plain iteration is slow indeed.
            patience = 25 if is_a_surface or system.columns >= _MANY_COLUMNS else 80
            yield Solver("Krylov iteration", partial(methods.jacobi, patience if system.symmetric else 12))
        # One factorisation serves any number of columns, where an iteration pays for each.
        columns_for_a_factor = max(_LEAST_COLUMNS_FOR_A_FACTOR, math.sqrt(u) / (40 if has_even_weights else 150))
        if is_a_surface and has_a_lot_to_solve and system.columns >= columns_for_a_factor:
            yield direct
        if suits_multigrid:
            yield Solver("multigrid", methods.multigrid)
        if system.symmetric:
            yield Solver("approximate Cholesky", methods.approximate_cholesky)
        if is_a_surface:
            yield direct
        elif not system.symmetric:
            yield Solver("Krylov iteration along heavy arcs", methods.along_heavy_arcs)
            yield Solver("Krylov iteration", partial(methods.jacobi, 200))
    if not system.is_a_walk:
        yield Solver("sweeps", methods.sweeps)
