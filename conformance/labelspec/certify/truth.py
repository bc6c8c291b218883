"""The true scores, enclosed ever more tightly, with a stronger method whenever one stalls."""

import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from labelspec.certify.arrays import Array
from labelspec.certify.definition import Spreading
from labelspec.certify.graph import LabeledGraph
from labelspec.certify.limits import MOST_DENSE_UNKNOWNS
from labelspec.certify.proof.elimination import TooMuchFill, enclosure_by_elimination
from labelspec.certify.proof.rounding import EPS, Enclosure
from labelspec.certify.proof.spreading import spreading_system
from labelspec.certify.proof.system import System, system_of
from labelspec.certify.solvers.approximate import SOLVER_FAILURES, Solve, Solver
from labelspec.certify.solvers.choice import solvers_for
from labelspec.certify.solvers.refinement import Progress, Refinement

MOST_UNKNOWNS_POLISHED = 10_000
"""So small a system is cheap to solve well, which leaves fewer labels too close to call."""

_USUAL_RESIDUAL = 1e-10
_LONG_WALK = 1e9
_LEAST_BOUND_FOR_EACH_VERTEX = 1e-14
"""Elimination rounds too often to prove less."""


def system_for(given: LabeledGraph, spreading: Spreading | None) -> System:
    return spreading_system(given, spreading) if spreading else system_of(given)


def _widest(enclosure: Enclosure) -> float:
    return float(np.nan_to_num(enclosure.radius, nan=np.inf, posinf=np.inf).max(initial=0))


def _share_of_digits_missing(residual: float) -> float:
    return 1 - math.log(min(max(residual, _USUAL_RESIDUAL), 1), _USUAL_RESIDUAL)


class Truth:
    def __init__(self, system: System, progress: Progress, guess: Array | None = None, guess_error: float = math.inf):
        """`guess_error` is the error that the guess's residual shows, which may be far under the true one."""
        self.system, self._progress, self._guess_error = system, progress, guess_error
        self.limits: list[str] = []
        """These are the reasons why it could go no further."""
        self.most_dense = MOST_DENSE_UNKNOWNS
        self._refinement = Refinement(system, guess)
        self._solvers = solvers_for(system, max(1, system.columns * _share_of_digits_missing(guess_error)))
        self._working: tuple[Solver, Solve] | None = None
        self._slower_methods = self._beyond_residuals()
        shape = system.unknowns, system.columns
        self.solution = Enclosure(np.broadcast_to(0.0, shape), None, np.full(system.unknowns, np.inf), "nothing")
        """This encloses the system's unknowns, in which each row's classes rank as its scores do."""
        if not system.unknowns or (system.is_a_walk and system.has_classes and system.columns == 1):
            self.solution = Enclosure.exactly(np.ones(shape))
        self.scores = self.solution

    @property
    def radius(self) -> float:
        return _widest(self.scores)

    def polish(self, target: float) -> None:
        """This goes as far as the present solver can, and starts no other."""
        inner_target = target if self.system.is_a_walk else target / (8 * (1 + self.system.columns))
        while self._working and self.radius > target:
            solver, solve = self._working
            before, found = self.radius, self._refinement.enclosure(solve, inner_target, solver)
            if found:
                self.solution, self.scores = found, self.system.scores_from(found)
            if not found or _widest(found) > inner_target or not self.radius < before:
                self._working = None
            inner_target /= 1000

    def _try_without_a_solver(self, target: float) -> None:
        """The bound adds up the residuals of all vertices, so only a direct solver's scores are likely to meet it."""
        system, error, self._guess_error = self.system, self._guess_error, math.inf
        is_worth_trying = system.unknowns > MOST_UNKNOWNS_POLISHED and 10 * (error + EPS) * system.unknowns < target
        if system.symmetric and is_worth_trying and (found := self._refinement.enclosure_of_the_guess(target)):
            self.solution = self.scores = found

    def tighten(self, target: float) -> bool:
        """The result says whether the radius is now at most the target. If not, it is the least that was reached."""
        if self.radius > target:
            self._try_without_a_solver(target)
        self.polish(target)
        while self.radius > target and (solver := next(self._solvers, None)):
            self._progress(solver.name)
            with suppress(*SOLVER_FAILURES), np.errstate(all="ignore"):
                self._working = solver, solver.prepare()
            self.polish(target)
        while self.radius > target and (found := next(self._slower_methods, None)):
            if _widest(found) < self.radius:
                self.solution = self.scores = found
        return self.radius <= target

    def _why_residuals_fell_short(self) -> str:
        witness, reached = self._refinement.witness, f"binary64 reached a bound of {self.radius:.1e}"
        if witness is None:
            return "no solver converged in binary64"
        if not self.system.is_a_walk and self.radius == 1:
            return "some vertices are so far from every label that their scores underflow"
        if self.system.is_a_walk and witness.v.max() > _LONG_WALK:
            return f"{reached}, since a walk takes about {witness.v.max():.0e} steps to meet a label"
        return reached

    def _beyond_residuals(self) -> Iterator[Enclosure]:
        self.limits.append(self._why_residuals_fell_short())
        if not self.system.is_a_walk:
            return
        if self.radius > _LEAST_BOUND_FOR_EACH_VERTEX * self.system.unknowns:
            try:
                eliminated = enclosure_by_elimination(self.system, self.most_dense, self._progress)
            except TooMuchFill as limit:
                self.limits.append(str(limit))
                return
            yield eliminated
            self.limits.append(f"elimination reached a bound of {_widest(eliminated):.1e}")
        from labelspec.certify.solvers.high_precision import EXACTLY, high_precision_enclosures

        for enclosure in high_precision_enclosures(self.system, self._progress, self.limits):
            if enclosure.method == EXACTLY:
                self.limits.clear()
            yield enclosure
