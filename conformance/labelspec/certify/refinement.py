"""Improves scores until their certificate is as tight as asked, turning to stronger methods as weaker ones stall."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import numpy as np

from labelspec.certify.certificate import Witness, flow
from labelspec.certify.graph import Array
from labelspec.certify.rounding import EPS, Enclosure, two_sum, up
from labelspec.certify.solvers import Solve, Solver, solvers
from labelspec.certify.system import System

Progress = Callable[[str], None]

_MOST_THREADS = 4
_MOST_GAIN_IN_A_ROUND = 1e-11
_LEAST_GAIN_IN_A_ROUND = 1 / 8
_FAILURES = (RuntimeError, ValueError, MemoryError, np.linalg.LinAlgError)


class Refinement:
    def __init__(self, system: System, progress: Progress, guess: Array | None = None):
        self._system, self._progress = system, progress
        shape = system.classes, system.unknowns
        high = np.full(shape, 1 / system.classes) if guess is None else guess
        self.enclosure = Enclosure(high, np.zeros(shape), np.full(shape, np.inf), "nothing")
        self.limits: list[str] = []
        """Why it could go no further."""
        self._witness: Witness | None = None
        self._solvers = solvers(system) if system.unknowns else iter(())
        self._current: tuple[Solver, Solve] | None = None
        self._precise: Iterator[Enclosure] | None = None
        if system.classes == 1 or not system.unknowns:
            self.enclosure = Enclosure(np.ones(shape), np.zeros(shape), np.zeros(shape), "inspection")

    @property
    def radius(self) -> float:
        return float(self.enclosure.radius.max(initial=0))

    def _correction(self, solve: Solve, residual: Array, wanted: float) -> Array:
        """`wanted` is what may remain of max |r_i| / d_i."""
        size = (abs(residual) / self._system.degrees).max()
        return np.asarray(solve(residual / size, min(0.1, max(wanted / size, _MOST_GAIN_IN_A_ROUND))) * size)

    def _find_witness(self, solve: Solve) -> Witness | None:
        """v near M⁻¹d, the expected number of steps until a walk meets a label."""
        system, v = self._system, np.zeros(self._system.unknowns)
        residual = system.degrees
        for _ in range(3):
            v += self._correction(solve, residual, 0.2)
            if witness := Witness.of(system.arcs, v):
                return witness
            residual = system.degrees + flow(system.arcs, np.concatenate([v, np.zeros(len(system.codes))]))[0]
        return None

    def _residual(self, c: int) -> tuple[Array, Array]:
        system, low = self._system, self.enclosure.low[c]
        residual, error = flow(system.arcs, np.concatenate([self.enclosure.high[c], system.boundary(c)]))
        if low.any():
            more, more_error = flow(system.arcs, np.concatenate([low, np.zeros(len(system.codes))]))
            residual += more
            error = up(error + more_error + 2 * EPS * abs(residual))
        return residual, error

    @np.errstate(all="ignore")
    def _refine_class(self, witness: Witness, solve: Solve, target: float, c: int) -> None:
        high, low, radius = self.enclosure.high[c], self.enclosure.low[c], self.enclosure.radius[c]
        residual, error = self._residual(c)
        radius[:] = witness.radius(residual, error)
        wanted = 0.5 * target * (witness.push / self._system.degrees).min() / witness.v.max()
        while (before := radius.max()) > target:
            correction = self._correction(solve, residual, wanted)
            saved, radius[:] = (high.copy(), low.any() and low.copy(), radius.copy()), np.inf
            # The low part costs a second residual, so it is kept only where binary64 alone is too coarse.
            if wanted > 100 * EPS:
                high += correction
            else:
                high[:], low[:] = two_sum(high, low + correction)
            residual, error = self._residual(c)
            after = witness.radius(residual, error)
            if not after.max() < before:
                high[:], low[:], radius[:] = saved
                return
            radius[:] = after
            if after.max() > _LEAST_GAIN_IN_A_ROUND * before:
                return

    def _with_current_solver(self, target: float) -> None:
        assert self._current
        (solver, solve), classes = self._current, self._system.classes
        self._witness = self._witness or self._find_witness(solve)
        if not self._witness:
            return
        self.enclosure.method, refine = solver.name, partial(self._refine_class, self._witness, solve, target)
        threads = min(_MOST_THREADS, os.cpu_count() or 1) if solver.shares_threads else 1
        pool = ThreadPoolExecutor(threads)
        try:
            for done, _ in enumerate(pool.map(refine, range(classes - 1)), start=1):
                self._progress(f"{solver.name}: {done} of {classes} classes")
        finally:
            pool.shutdown(cancel_futures=True)
        # Rows sum to 1, so the last class starts close.
        self.enclosure.radius[-1] = np.inf
        self.enclosure.high[-1] = 1 - self.enclosure.high[:-1].sum(axis=0)
        if self.enclosure.low[-1].any():
            self.enclosure.low[-1] = 0
        refine(classes - 1)

    @np.errstate(all="ignore")
    def _in_binary64(self, target: float) -> None:
        while self.radius > target:
            with suppress(*_FAILURES):
                if not self._current:
                    if not (solver := next(self._solvers, None)):
                        return
                    self._progress(f"{solver.name}: setting up")
                    self._current = solver, solver.prepare()
                self._with_current_solver(target)
            if self.radius > target:
                self._current = None

    def tighten(self, target: float) -> bool:
        """Says whether the radius is now at most the target. If not, it is the least that was reached."""
        self._in_binary64(target)
        if self.radius > target and not self._precise:
            from labelspec.certify.precise import precise_enclosures

            self._precise = precise_enclosures(self._system, self._progress, self.limits)
            reached = f"reached only a bound of {self.radius:.1e}" if self._witness else "gave no bound"
            self.limits.append(f"binary64 {reached}, as happens when a walk takes very long to meet a label")
        while self._precise and self.radius > target and (tighter := next(self._precise, None)):
            if tighter.radius.max() < self.radius:
                self.enclosure = tighter
        return self.radius <= target
