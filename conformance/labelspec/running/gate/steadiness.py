"""Whether a failure is decided by rounding or by the order of ties, and so may come and go between machines.

A fault of logic makes the same error on an input that is scaled very slightly. Rounding makes another.
"""

import math
import statistics
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import msgspec
from flint import fmpq
from msgspec.structs import replace

from labelspec.cases.case import UNFIT, Case, LargeCase, content_id
from labelspec.cases.vectors import frozen_inputs
from labelspec.judging.distance import relative_error
from labelspec.ops.base import AnyOp
from labelspec.running.results import Failed, Passed, Result, Wrong
from labelspec.running.session import Session

SLIGHT_ERROR = 1e-4
LARGEST_SAMPLED = 12

_FACTORS = (1 + fmpq(1, 765_431), 1 - fmpq(1, 12_347), 1 + fmpq(1, 383))
_SAME_ERROR_WITHIN = 0.05
_MOST_PROBED = 300
_LARGEST_PROBED = 40
_SAMPLED = 100
_LEAST_ERRORS = 15
_ERRORS_PROBED = 9


def error_of(result: Result) -> float:
    """This is infinite unless the output differs from the right one in its reals alone."""
    if not isinstance(result, Passed | Wrong):
        return math.inf
    op = result.case.op
    if isinstance(result.case, LargeCase):
        return relative_error(result.output.expected, result.observed, op.arithmetic)
    return relative_error(op.arithmetic.to_builtins(op.answer(result.case.input)), result.observed, op.arithmetic)


def output_digest(result: Result) -> str:
    return content_id(msgspec.json.encode(result.observed))[:4]


def _scaled(op: AnyOp, value: Any, factor: fmpq) -> Any:
    if isinstance(value, list):
        return [_scaled(op, part, factor) for part in value]
    return op.arithmetic.rounded(value * factor)


def _nudged(case: Case) -> Iterator[Case]:
    """Each input starts with its graph, matrix or points. Scaling keeps symmetry, zeros and equal entries."""
    field = case.input.__struct_fields__[0]
    for factor in _FACTORS:
        with suppress(*UNFIT, OverflowError):
            scaled = _scaled(case.op, getattr(case.input, field), factor)
            yield Case.of(case.op, replace(case.input, **{field: scaled}))


def _turns_on_a_tie(result: Result) -> bool:
    op, given = result.case.op, result.case.input
    if (
        not isinstance(result, Wrong)
        or isinstance(result.case, LargeCase)
        or getattr(op.claims, "tie_break", "any") == "any"
    ):
        return False
    free = op.with_claims({"tie_break": "any"})
    return free.accepts(given, free.truth(given), result.output)


def is_unsteady(result: Result, session: Session) -> bool:
    op = result.case.op
    if isinstance(result.case, LargeCase):
        return not op.arithmetic.exact and error_of(result) <= max(SLIGHT_ERROR, 4 * float(op.accuracy))
    if _turns_on_a_tie(result):
        return True
    # Literal inputs sit on thresholds, which any scaling moves, so there only the bits themselves are noise.
    if op.arithmetic.exact or result.costly or (op.literal and "literal.bits" not in result.clauses):
        return False
    error = error_of(result)
    return any(
        type(other) is not type(result) or not math.isclose(error_of(other), error, rel_tol=_SAME_ERROR_WITHIN)
        for other in map(session.ask, _nudged(result.case))
    )


def unsteady_among(failing: Sequence[Failed], session: Session) -> list[Failed]:
    """Where there are too many or too large to probe, the rest count as unsteady if any probed one is."""
    cheap = [result for result in failing if isinstance(result.case, LargeCase) or result.case.size <= _LARGEST_PROBED]
    probed = sorted(cheap or failing, key=lambda result: result.case.key)[:_MOST_PROBED]
    # Another fault may give, now and then, what another order of ties would.
    tied = {result for result in probed if _turns_on_a_tie(result)}
    if 2 * len(tied) < len(probed) and tied:
        return []
    steady = {result for result in probed if not is_unsteady(result, session)}
    return [result for result in failing if result not in steady] if len(steady) < len(probed) else []


def _sample(op: AnyOp) -> Iterator[Case]:
    for given in reversed(frozen_inputs(op)):
        if op.size(given) <= LARGEST_SAMPLED:
            with suppress(*UNFIT):
                yield Case.of(op, given)


def typical_error(op: AnyOp, session: Session, *, only_if_steady: bool = False) -> float | None:
    """Gives the median error on the frozen vectors where an op that claims an accuracy stops short."""
    passed = [result for result in session.results(islice(_sample(op), _SAMPLED)) if isinstance(result, Passed)]
    least = float(op.accuracy) / 10**4
    errors = {result: error for result in passed if least < (error := error_of(result)) < math.inf}
    if only_if_steady:
        unsteady = sum(is_unsteady(result, session) for result in islice(errors, _ERRORS_PROBED))
        if len(errors) < _LEAST_ERRORS or 3 * unsteady > _ERRORS_PROBED:
            return None
    return float(f"{statistics.median(errors.values()):.3g}") if errors else 0.0
