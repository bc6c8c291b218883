"""The order in which the approximate solvers are tried. Its constants are near where the benchmarks break even."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from labelspec.certify.limits import MOST_DENSE_UNKNOWNS
from labelspec.certify.proof.system import System
from labelspec.certify.solvers.approximate import Methods, Solver

_MOST_FOR_DENSE, _MOST_FOR_DENSE_IF_SPARSE = 2500, 600
_NARROW_BAND = 64
_WIDTHS_OF_A_SURFACE = 10
_MOST_FILL_OF_A_BAND = 3
_WEAK_SHARE = 1e-6
_HUB = 200
_LEAST_COLUMNS_FOR_A_FACTOR = 4
_UNKNOWNS_FACTORED_IN_THE_TIME_OF_A_COLUMN = 150_000
_ARCS_SET_UP_IN_THE_TIME_OF_LOADING_NUMBA = 10**6
_WORK_THAT_REPAYS_NUMBA = 2 * 10**7


def _bandwidth(system: System) -> int:
    """The bandwidth of M, in the system's order, is near √u for a surface, and near u in many dimensions."""
    arcs, u = system.arcs, system.unknowns
    behind = np.arange(u) - np.minimum.reduceat(arcs.indices, arcs.indptr[:-1])
    if system.symmetric:
        return max(0, int(behind.max()))
    ahead = np.maximum.reduceat(np.where(arcs.indices < u, arcs.indices, 0), arcs.indptr[:-1]) - np.arange(u)
    return max(0, int(behind.max()), int(ahead.max()))


class _Choice:
    def __init__(self, system: System, columns: float):
        self._system, self._columns, self._methods = system, columns, Methods(system)
        self._width = _bandwidth(system)
        # A solid of modest size is narrow for its vertices but not for its arcs. A chain of cliques is the reverse.
        narrow_for_its_vertices = self._width**2 <= _WIDTHS_OF_A_SURFACE**2 * system.unknowns
        narrow_for_its_arcs = self._width**2 <= _MOST_FILL_OF_A_BAND * system.arcs.nnz
        self._is_a_surface = narrow_for_its_vertices and narrow_for_its_arcs
        self._may_be_factored = narrow_for_its_vertices or narrow_for_its_arcs

    def _krylov(self, steps_for_a_digit: int) -> Solver:
        return Solver("Krylov iteration", partial(self._methods.jacobi, steps_for_a_digit))

    def _factor(self) -> Solver:
        if self._system.symmetric:
            return Solver("sparse Cholesky", self._methods.cholesky)
        return Solver("sparse LU", self._methods.lu)

    def _repays_a_factor(self, has_even_weights: bool) -> bool:
        """One exact factor of a surface serves any number of columns, where an iteration pays for each."""
        system = self._system
        if self._width * system.unknowns <= _MOST_FILL_OF_A_BAND * system.arcs.nnz:
            return True
        if not self._is_a_surface:
            return False
        if not has_even_weights:
            return self._columns >= system.unknowns / _UNKNOWNS_FACTORED_IN_THE_TIME_OF_A_COLUMN
        break_even = math.sqrt(system.unknowns) / (150 if system.symmetric else 40)
        return self._columns >= max(_LEAST_COLUMNS_FOR_A_FACTOR, break_even)

    def _patience(self) -> int:
        """Past this many steps for a digit, the plain iteration costs more than to set up and run a preconditioner."""
        if not self._system.symmetric:
            return 12
        setting_up = 1 + _ARCS_SET_UP_IN_THE_TIME_OF_LOADING_NUMBA / self._system.arcs.nnz
        return round(min(7 + 200 * setting_up / self._columns, 25 if self._is_a_surface else 80))

    def _for_a_large_walk(self) -> Iterator[Solver]:
        system, arcs, methods = self._system, self._system.arcs, self._methods
        has_even_weights = (arcs.data < _WEAK_SHARE * arcs.data.max()).mean() < 0.01
        if not self._is_a_surface or len(system.boundary) > system.unknowns / 10:
            yield self._krylov(self._patience())
        factors_first = self._repays_a_factor(has_even_weights)
        if factors_first:
            yield self._factor()
        suits_multigrid = has_even_weights and arcs.nnz > 3 * system.unknowns and np.diff(arcs.indptr).max() < _HUB
        if suits_multigrid and not (system.symmetric and self._columns * arcs.nnz > _WORK_THAT_REPAYS_NUMBA):
            yield Solver("multigrid", methods.multigrid)
        if system.symmetric:
            starts_in_single_precision = has_even_weights and methods.quick_type is np.float32
            for dtype in (np.float32, np.float64) if starts_in_single_precision else (np.float64,):
                yield Solver("approximate Cholesky", partial(methods.approximate_cholesky, dtype), most_columns=8)
        elif not self._is_a_surface:
            yield Solver("Krylov iteration along heavy arcs", methods.along_heavy_arcs)
            yield self._krylov(200)
        if self._may_be_factored and not factors_first:
            yield self._factor()

    def solvers(self) -> Iterator[Solver]:
        system, dense = self._system, Solver("dense LU", self._methods.dense)
        if system.unknowns <= (_MOST_FOR_DENSE if system.is_dense else _MOST_FOR_DENSE_IF_SPARSE):
            yield dense
        elif self._width <= _NARROW_BAND:
            yield Solver("sparse LU", self._methods.lu)
        elif system.is_dense:
            yield self._krylov(8)
            if system.unknowns <= MOST_DENSE_UNKNOWNS:
                yield dense
        elif system.is_a_walk:
            yield from self._for_a_large_walk()
        else:
            yield self._krylov(40)
            if not self._is_a_surface:
                yield self._krylov(400)
            if self._may_be_factored:
                yield self._factor()
        if not system.is_a_walk:
            yield Solver("sweeps", self._methods.sweeps)


def solvers_for(system: System, columns: float) -> Iterator[Solver]:
    """Each gives up when its progress is slow. The work to do is as much as solving that many columns from nothing."""
    yield from _Choice(system, columns).solvers()
