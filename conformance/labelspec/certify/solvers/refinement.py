"""Refinement improves scores in binary64 until their certificate is as tight as asked, or the solver stalls."""

import math
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial, reduce

import numpy as np
from threadpoolctl import threadpool_limits

from labelspec.certify.arrays import THREADS, Array, largest_magnitudes, row_batches, side_by_side
from labelspec.certify.proof.certificate import Witness, residual
from labelspec.certify.proof.resistance import Resistances
from labelspec.certify.proof.rounding import EPS, Enclosure, round_up, two_sum
from labelspec.certify.proof.system import System
from labelspec.certify.solvers.approximate import MOST_COLUMNS_IN_A_BLOCK, SOLVER_FAILURES, Solve, Solver

Progress = Callable[[str], None]

_LEAST_COLUMNS_IN_A_BLOCK = 5
_SCORES_IN_A_BLOCK = 2 * 10**6
_MANY_UNKNOWNS = 10_000
_MOST_CLASSES_WITH_ONE_DERIVED = 5
_MOST_GAIN_IN_A_ROUND = 1e-11
_LEAST_GAIN_IN_A_ROUND = 1 / 8
_MOST_GAIN_BY_DIFFERENCES = 200
_ROUNDS_FOR_A_WITNESS = 3
_REMAINDER_FOR_A_WITNESS = 0.4


def _blocks(rows: int, columns: int, most_columns: int) -> list[slice]:
    """One sparse product serves all the columns of a block, which should fit the cache. Each thread gets as many."""
    most = int(np.clip(_SCORES_IN_A_BLOCK // rows, _LEAST_COLUMNS_IN_A_BLOCK, most_columns))
    width = math.ceil(columns / (THREADS * math.ceil(columns / (THREADS * most))))
    return [slice(first, min(first + width, columns)) for first in range(0, columns, width)]


def _add(correction: Array, high: Array, low: Array | None) -> None:
    if low is None:
        high += correction
        return
    for batch in row_batches(*high.shape):
        high[batch], low[batch] = two_sum(high[batch], low[batch] + correction[batch])


class Refinement:
    def __init__(self, system: System, guess: Array | None):
        self._system = system
        self._high = np.zeros((system.unknowns, system.columns)) if guess is None else guess
        self._low: Array | None = None
        self._failed_solver: Solve | None = None
        self.witness: Witness | None = None
        has_few_classes = system.has_classes and system.columns <= _MOST_CLASSES_WITH_ONE_DERIVED
        self._has_a_derived_class = system.is_a_walk and has_few_classes and not self._high.any()

    def _correction(self, solve: Solve, residuals: Array, wanted: float) -> Array:
        """`wanted` is what may remain of max |r_i| / d_i."""
        size = (largest_magnitudes(residuals) / self._system.degrees).max()
        residuals /= size
        try:
            correction = solve(residuals, min(_REMAINDER_FOR_A_WITNESS, max(wanted / size, _MOST_GAIN_IN_A_ROUND)))
        except SOLVER_FAILURES:
            self._failed_solver = solve
            return np.full_like(residuals, np.nan)
        correction *= size
        return correction

    def _find_witness(self, solve: Solve) -> Witness | None:
        """The witness is sought near M⁻¹d, the expected number of steps until a walk meets a label."""
        system = self._system
        v, inflow = np.zeros((2, system.unknowns, 1))
        for _ in range(_ROUNDS_FOR_A_WITNESS):
            v += self._correction(solve, system.degrees[:, None] + inflow, _REMAINDER_FOR_A_WITNESS)
            if not np.isfinite(v).all():
                return None
            inflow, error = residual(system, system.with_zero_boundary(v), by_differences=v.max() > 1e8)
            if witness := Witness.of(v[:, 0], inflow[:, 0], error):
                return witness
        return None

    def _residual(self, values: Array, low: Array | None, by_differences: bool) -> tuple[Array, Array]:
        total, error = residual(self._system, values, by_differences=by_differences)
        if low is not None and low.any():
            more, more_error = residual(self._system, self._system.with_zero_boundary(low), by_differences=False)
            total += more
            error = round_up(error + more_error + 2 * EPS * largest_magnitudes(total))
        return total, error

    def _with_boundary(self, block: slice) -> Array:
        return np.concatenate([self._high[:, block], self._system.boundary[:, block]])

    @np.errstate(all="ignore")
    def _size_of_residuals(self, by_differences: bool, block: slice) -> Array:
        total, error = residual(self._system, self._with_boundary(block), by_differences=by_differences)
        return np.asarray(largest_magnitudes(total) + error)

    def enclosure_of_the_guess(self, target: float) -> Enclosure | None:
        """Resistances may prove that a guess on a symmetric graph is within the target as it stands."""
        system, resistances = self._system, Resistances(self._system)
        blocks = _blocks(system.unknowns, system.columns, MOST_COLUMNS_IN_A_BLOCK)
        for by_differences in (False, True):
            sizes = side_by_side(partial(self._size_of_residuals, by_differences), blocks)
            radius = resistances.radius(reduce(np.maximum, sizes))
            if radius <= target:
                return Enclosure(self._high, None, np.full(system.unknowns, radius), "the resistances of paths")
            if radius > _MOST_GAIN_BY_DIFFERENCES * target:
                break
        return None

    @np.errstate(all="ignore")
    def _refine(self, witness: Witness, solve: Solve, goal: float, by_differences: bool, block: slice) -> float:
        """This returns the witness's factor for these columns, whose scores it changes only for the better."""
        system, u = self._system, self._system.unknowns
        values = self._with_boundary(block)
        low = None if self._low is None else self._low[:, block].copy()
        # Scores that are still zero are too far out to need the finer residual.
        residuals, error = self._residual(values, low, by_differences and bool(values[:u].any()))
        factor, wanted = witness.factor(residuals, error), 0.5 * goal * (witness.margin / system.degrees).min()
        while factor > goal and solve is not self._failed_solver:
            del values  # The solver needs the memory more.
            correction = self._correction(solve, residuals, wanted)
            values = self._with_boundary(block)
            _add(correction, values[:u], low)
            del residuals, correction
            residuals, error = self._residual(values, low, by_differences)
            before, after = factor, witness.factor(residuals, error)
            if after < before:
                factor, self._high[:, block] = after, values[:u]
                if self._low is not None:
                    self._low[:, block] = low
            if not after < _LEAST_GAIN_IN_A_ROUND * before:
                break
        return factor

    def _with_the_last_class_derived(self, refine: Callable[[slice], float], most_columns: int) -> float:
        """Rows sum to 1, so the last class starts close."""
        others = self._system.columns - 1
        factors = side_by_side(refine, _blocks(self._system.unknowns, others, most_columns))
        self._high[:, -1] = 1 - self._high[:, :-1] @ np.ones(others)
        self._has_a_derived_class = False
        return max(*factors, refine(slice(others, None)))

    @np.errstate(all="ignore")
    def enclosure(self, solve: Solve, target: float, solver: Solver) -> Enclosure | None:
        """The result shares its arrays with any earlier one, which it replaces. It is None if no witness is found."""
        system = self._system
        witness = self.witness = self.witness or self._find_witness(solve)
        if not witness:
            return None
        goal = 0.99 * target / witness.v.max()
        rounding = EPS * max(1, abs(system.boundary).max()) * system.degrees / witness.margin
        by_differences = goal < 20 * (rounding * (np.diff(system.arcs.indptr) + 2)).max()
        # A low part costs a second residual, so it is kept only where one double is too coarse.
        if self._low is None and goal < 8 * rounding.max():
            self._low = np.zeros_like(self._high)
        refine = partial(self._refine, witness, solve, goal, by_differences)
        # The threads of BLAS would compete with ours, which matters only in a large system.
        with threadpool_limits(1, "blas") if system.unknowns > _MANY_UNKNOWNS else nullcontext():
            if self._has_a_derived_class:
                factor = self._with_the_last_class_derived(refine, solver.most_columns)
            else:
                factor = max(side_by_side(refine, _blocks(system.unknowns, system.columns, solver.most_columns)))
        return Enclosure(self._high, self._low, witness.radius(factor), solver.name)
