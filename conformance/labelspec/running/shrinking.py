"""Makes a failing case small, by the op's reductions."""

import time
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import Any, TypeAlias

from labelspec.cases.case import UNFIT, Case
from labelspec.ops.base import Reduction
from labelspec.running.results import Failed

Avoiding: TypeAlias = Callable[[Failed], bool]
"""This says whether a smaller failure may be another fault's, and so must not be taken."""


class _OutOfTime(Exception):
    pass


class Shrinker:
    def __init__(self, start: Failed, fails: Callable[[Case], Failed | None], seconds: float):
        self.best, self._op, self._fails = start, start.case.op, fails
        self._cost = self._op.cost(start.case.input)
        self._deadline = time.monotonic() + seconds
        self._tried: set[bytes] = set()

    def _try(self, given: Any) -> bool:
        """Takes the input if it is smaller and still fails."""
        if time.monotonic() > self._deadline:
            raise _OutOfTime
        if not self._op.arithmetic.holds(given) or (wire := self._op.wire(given)) in self._tried:
            return False
        self._tried.add(wire)
        if (cost := self._op.cost(given)) >= self._cost:
            return False
        try:
            case = Case.of(self._op, given, wire)
        except UNFIT:
            return False
        if result := self._fails(case):
            self.best, self._cost = result, cost
        return result is not None

    def _exhaust(self, reduction: Reduction[Any]) -> None:
        """After a success the reduction goes on from the same place, not from its start."""
        position, improved = 0, True
        while improved:
            improved = False
            for proposal in islice(reduction(self.best.case.input), position, None):
                if improved := self._try(proposal):
                    break
                position += 1

    def run(self) -> Failed:
        before = None
        with suppress(_OutOfTime):
            while before is not self.best:
                before = self.best
                for reduction in self._op.reductions():
                    self._exhaust(reduction)
        return self.best
