"""Refinement improves scores in binary64 until their certificate is as tight as asked, or the solver stalls."""

import math
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from labelspec.certify.arrays import THREADS, Array, largest_in_rows, side_by_side
from labelspec.certify.proof.certificate import Witness, residual
from labelspec.certify.proof.rounding import EPS, Enclosure, round_up, two_sum
from labelspec.certify.proof.system import System
from labelspec.certify.solvers.approximate import SOLVER_FAILURES, Solve

Progress = Callable[[str], None]

_COLUMNS_IN_A_BLOCK = 5, 16
_SCORES_IN_A_BLOCK = 2 * 10**6
_MANY_UNKNOWNS = 10_000
_MOST_CLASSES_WITH_ONE_DERIVED = 5
_MOST_GAIN_IN_A_ROUND = 1e-11
_LEAST_GAIN_IN_A_ROUND = 1 / 8
_ROUNDS_FOR_A_WITNESS = 3
_REMAINDER_FOR_A_WITNESS = 0.4


def _blocks(rows: int, columns: int) -> list[slice]:
    """One sparse product serves all the columns of a block, which should fit the cache. Each thread gets as many."""
    width = int(np.clip(_SCORES_IN_A_BLOCK // rows, *_COLUMNS_IN_A_BLOCK))
    count = min(columns, THREADS * math.ceil(columns / (THREADS * width)))
    return [slice(columns * block // count, columns * (block + 1) // count) for block in range(count)]


class Refinement:
    def __init__(self, system: System, guess: Array | None):
        self._system = system
        self._high = np.zeros((system.unknowns, system.columns)) if guess is None else guess
        self._low: Array | None = None
        self._failed_solver: Solve | None = None
        self.witness: Witness | None = None
        self._has_a_derived_class = (
            guess is None
            and system.is_a_walk
            and system.has_classes
            and system.columns <= _MOST_CLASSES_WITH_ONE_DERIVED
        )

    def _correction(self, solve: Solve, residuals: Array, wanted: float) -> Array:
        """`wanted` is what may remain of max |r_i| / d_i."""
        size = (largest_in_rows(abs(residuals)) / self._system.degrees).max()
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
        if low is not None:
            more, more_error = residual(self._system, self._system.with_zero_boundary(low), by_differences=False)
            total += more
            error = round_up(error + more_error + 2 * EPS * largest_in_rows(abs(total)))
        return total, error

    @np.errstate(all="ignore")
    def _refine(self, witness: Witness, solve: Solve, goal: float, by_differences: bool, block: slice) -> float:
        """This returns the witness's factor for these columns, whose scores it changes only for the better."""
        system, u = self._system, self._system.unknowns
        values = np.concatenate([self._high[:, block], system.boundary[:, block]])
        low = None if self._low is None else self._low[:, block].copy()
        residuals, error = self._residual(values, low, by_differences)
        factor, wanted = witness.factor(residuals, error), 0.5 * goal * (witness.margin / system.degrees).min()
        while factor > goal and solve is not self._failed_solver:
            correction = self._correction(solve, residuals, wanted)
            if low is None:
                values[:u] += correction
            else:
                values[:u], low = two_sum(values[:u], low + correction)
            residuals, error = self._residual(values, low, by_differences)
            before, after = factor, witness.factor(residuals, error)
            if after < before:
                factor, self._high[:, block] = after, values[:u]
                if self._low is not None:
                    self._low[:, block] = low
            if not after < _LEAST_GAIN_IN_A_ROUND * before:
                break
        return factor

    def _with_the_last_class_derived(self, refine: Callable[[slice], float]) -> float:
        """Rows sum to 1, so the last class starts close."""
        others = self._system.columns - 1
        factors = side_by_side(refine, _blocks(self._system.unknowns, others))
        self._high[:, -1] = 1 - self._high[:, :-1] @ np.ones(others)
        self._has_a_derived_class = False
        return max(*factors, refine(slice(others, None)))

    @np.errstate(all="ignore")
    def enclosure(self, solve: Solve, target: float, method: str) -> Enclosure | None:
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
                factor = self._with_the_last_class_derived(refine)
            else:
                factor = max(side_by_side(refine, _blocks(system.unknowns, system.columns)))
        return Enclosure(self._high, self._low, witness.radius(factor), method)
