"""The likely cause of a failure. A guess is shown only if the cause's other cases, and fresh ones, bear it out."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, takewhile
from typing import Any

from labelspec._support.text import gist
from labelspec.arithmetic.reals import Misshapen, NotFinite
from labelspec.cases.case import UNFIT, Case, LargeCase
from labelspec.generation.choices import Size, Tape
from labelspec.judging.distance import relative_error
from labelspec.ops.base import AnyOp
from labelspec.ops.mistakes import Mistake, mistakes
from labelspec.running.results import Failed, Passed, Result, Wrong
from labelspec.running.session import Session
from labelspec_tables import LEAST_MAX_SIZE

_FRESH_CASES = 80
_MOST_OTHERS = 20
_LARGEST_OTHER = 24
_LEAST_BORNE_OUT = 3
_SHARE_BORNE_OUT = 0.4
_SHARE_THAT_MUST_SUGGEST = 0.75
_NEARER_BY = 100


def _predicts(mistake: Mistake, result: Passed | Wrong) -> bool | None:
    """Gives None if the mistake says nothing of this input."""
    op, arithmetic, given = mistake.op, mistake.op.arithmetic, result.case.input
    try:
        given = mistake.before(given) if mistake.before else given
        op.validate(given)
        if op is not result.case.op and any(op.has(trait, given) for trait in op.excluded):
            return None
        truth, predicted = op.truth(given), op.nearest_answer(given, result.output)
        predicted = arithmetic.to_builtins(mistake.after(predicted) if mistake.after else predicted)
    except (*UNFIT, ArithmeticError):
        return None
    error = relative_error(predicted, result.observed, arithmetic)
    fits = (
        error <= arithmetic.conclusive + float(op.accuracy)
        if mistake.after
        else op.accepts(given, truth, result.output)
    )
    if isinstance(result, Passed) or not fits:
        return bool(fits)
    # A looser tolerance around the same answer explains nothing.
    right = arithmetic.to_builtins(result.case.op.answer(result.case.input))
    return True if _NEARER_BY * error <= relative_error(right, result.observed, arithmetic) else None


def _fresh_cases(op: AnyOp) -> Iterator[Case]:
    tape = Tape(f"hints/{op.name}")
    for _ in range(4 * _FRESH_CASES):
        given = op.construct(tape, Size.SMALL)[0].input
        if op.size(given) <= LEAST_MAX_SIZE:
            with suppress(*UNFIT):
                yield Case.of(op, given)


class Hints:
    """It serves all the causes of one op, which share the fresh cases."""

    def __init__(self, session: Session):
        self._session = session
        self._fresh: list[Result] | None = None
        self._outputs: dict[bytes, Any] = {}

    def _fresh_results(self, op: AnyOp) -> list[Result]:
        if self._fresh is None:
            results = self._session.results(islice(_fresh_cases(op), _FRESH_CASES))
            self._fresh = list(takewhile(lambda result: not result.costly, results))
        return self._fresh

    def _suggested_by(self, result: Passed | Wrong) -> str | None:
        op = result.case.op

        def ask(given: Any) -> Any:
            try:
                case = Case.of(op, given)
            except UNFIT:
                return None
            if case.wire not in self._outputs:
                if (further := self._session.ask(case)).costly:
                    raise Misshapen("the candidate broke down")
                self._outputs[case.wire] = further.output if isinstance(further, Passed | Wrong) else None
            return self._outputs[case.wire]

        # An output that is wrong in one way may be too malformed to diagnose in another.
        with suppress(ValueError, NotFinite):
            return op.likely_cause(result.case.input, result.case.truth, result.output, ask)
        return None

    def _is_borne_out(self, mistake: Mistake, others: list[Wrong]) -> bool:
        """Code that makes the mistake makes it on the cases that it passes too."""
        passed = (result for result in self._fresh or () if isinstance(result, Passed))
        borne_out = 0
        for result in chain[Passed | Wrong](others, passed):
            if (fits := _predicts(mistake, result)) is False:
                return False
            borne_out += bool(fits and isinstance(result, Wrong))
        return borne_out >= max(_LEAST_BORNE_OUT, _SHARE_BORNE_OUT * len(others))

    def likely_cause(self, shown: Result, clause: str, group: Sequence[Failed]) -> str | None:
        if not isinstance(shown, Wrong) or isinstance(shown.case, LargeCase):
            return None
        op = shown.case.op
        suspects = [mistake for mistake in mistakes(op) if _predicts(mistake, shown) is not False]
        guess = self._suggested_by(shown)
        if not (suspects or guess):
            return None
        # The smallest cases are the likeliest to agree by chance, so the sample is spread over all sizes.
        members = [result for result in group if result.case.size <= max(_LARGEST_OTHER, shown.case.size)]
        fresh = [result for result in self._fresh_results(op) if clause in result.clauses]
        sample = [*members[:: max(1, len(members) // _MOST_OTHERS)], *fresh[:_MOST_OTHERS]]
        others = [result for result in sample if isinstance(result, Wrong) and result.case.wire != shown.case.wire]
        if confirmed := next((mistake for mistake in suspects if self._is_borne_out(mistake, others)), None):
            return confirmed.description
        agreeing = sum(gist(self._suggested_by(result) or "") == gist(guess) for result in others) if guess else 0
        return guess if agreeing >= max(_LEAST_BORNE_OUT, _SHARE_THAT_MUST_SUGGEST * len(others)) else None
