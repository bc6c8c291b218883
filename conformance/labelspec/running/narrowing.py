"""Makes a large failure understandable: the least extent at which its recipe fails, with the fewest features."""

import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from msgspec.structs import replace

from labelspec.cases.case import UNFIT, LargeCase
from labelspec.ladder.recipes import Recipe
from labelspec.report.record import Failure
from labelspec.running.causes import Cause, failure_of
from labelspec.running.climb import extent_in_words, is_too_slow
from labelspec.running.results import Failed, Passed, Result
from labelspec.running.session import Session
from labelspec.running.shrinking import Avoiding

_SECONDS_FOR_THE_EXTENT = 10
_SECONDS_FOR_THE_FEATURES = 3

_ROUND_NUMBERS = chain(
    (2**bits for bits in range(4, 17)), (lead * 10**zeros for lead in (1, 2, 5) for zeros in range(1, 5))
)
_LIKELY_THRESHOLDS = sorted({number + offset for number in _ROUND_NUMBERS for offset in (-1, 0, 1)})


def _between(low: int, high: int) -> int:
    """A program changes its path at a round number, so those are tried first."""
    inside = [extent for extent in _LIKELY_THRESHOLDS if low < extent < high]
    return inside[len(inside) // 2] if inside else (low + high) // 2


@dataclass
class Narrowing:
    session: Session
    wrong: Failed
    avoiding: Avoiding | None = None
    right_at: int | None = None

    @property
    def _recipe(self) -> Recipe:
        recipe: Recipe = self.wrong.case.input
        return recipe

    def _result(self, recipe: Recipe) -> Result | None:
        with suppress(*UNFIT):
            result = self.session.ask(LargeCase.by_recipe(self.wrong.case.op, recipe))
            return None if is_too_slow(result) else result
        return None

    def _takes(self, result: Result | None) -> bool:
        if result is None or isinstance(result, Passed) or result.kind != self.wrong.kind:
            return False
        if self.avoiding and self.avoiding(result):
            return False
        self.wrong = result
        return True

    def _find_least_extent(self) -> None:
        from labelspec.ladder.building import shape_of  # A run with no large case starts faster without SciPy.

        deadline = time.monotonic() + _SECONDS_FOR_THE_EXTENT
        extent = shape_of(self.wrong.case.op, self._recipe).least
        low = extent - 1
        while low + 1 < self._recipe.extent and time.monotonic() < deadline:
            result = self._result(replace(self._recipe, extent=extent))
            if not self._takes(result):
                low = extent
                self.right_at = extent if isinstance(result, Passed) else self.right_at
            extent = _between(low, self._recipe.extent)

    def _leave_out_features(self) -> None:
        assert isinstance(self.wrong.case, LargeCase)
        deadline, before = time.monotonic() + _SECONDS_FOR_THE_FEATURES, self.wrong
        for feature in self.wrong.case.built.features:
            if time.monotonic() < deadline:
                self._takes(self._result(replace(self._recipe, without=(*self._recipe.without, feature))))
        # What is said of the lesser extent must hold for the plainer input too.
        was_changed = self.right_at and self.wrong is not before
        if was_changed and not isinstance(self._result(replace(self._recipe, extent=self.right_at)), Passed):
            self.wrong = before

    def run(self) -> None:
        self._find_least_extent()
        if self.right_at:
            self._leave_out_features()


def narrowed_failure(session: Session, cause: Cause, avoiding: Avoiding | None = None) -> Failure:
    again = session.ask_afresh(cause.members[0].case)
    if isinstance(again, Passed):
        failure = cause.as_found()
        failure.recurs_alone = False
        failure.hint = "state is left over from an earlier case, or the candidate is not deterministic"
        return failure
    narrowing = Narrowing(session, cause.members[0], avoiding)
    narrowing.run()
    failure, case = failure_of(narrowing.wrong, cause.clause, cause.count), narrowing.wrong.case
    failure.recurs_alone = True
    if failure.large and narrowing.right_at:
        failure.large.right_at = narrowing.right_at
        right = extent_in_words(case.op, replace(case.input, extent=narrowing.right_at))
        failure.detail = f"right at {right}; at {case.input.extent:,}, {failure.detail}"
    return failure
