"""Other claims for an op that failed a check, suggested only if the candidate then passes on many cases."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import msgspec

from labelspec._support.errors import LabelspecError
from labelspec.candidates.messages import Reply
from labelspec.cases.case import UNFIT, Case, LargeCase
from labelspec.ops.base import AnyOp
from labelspec.running.identifying.definitions import Definitions, output_claim
from labelspec.running.identifying.probes import Probe
from labelspec.running.ledger import Ledger
from labelspec.running.options import Options
from labelspec.running.plan import Plan
from labelspec.running.results import Passed, Unreadable, Wrong, judged
from labelspec.running.session import Session
from labelspec_tables import claims_of

_FAILURES_EXPLAINED = 24
_GENERATED_CASES = 400
_LEAST_CASES = 200
_MOST_TRIED = 3


def _cases(op: AnyOp, max_size: int | None) -> Iterator[Case]:
    plan = Plan(op, Options(seed=1, cases=_GENERATED_CASES, max_size=max_size))
    return (case for case in chain(plan.fixed(), plan.generated()) if isinstance(case, Case))


def _probe_of(result: Wrong | Unreadable) -> Probe:
    return Probe(result.case.input, result.case.wire, Reply(output=msgspec.Raw(msgspec.json.encode(result.observed))))


def _passes_all(session: Session, other: AnyOp, small: Sequence[Wrong | Unreadable], large: list[LargeCase]) -> bool:
    """A claim that leaves any of the failures standing would only hide a fault."""
    explained = 0
    for result in small:
        with suppress(*UNFIT):
            given, claims = result.case.input, result.case.op.claims
            if judged(Case.of(other, given, result.case.wire), _probe_of(result).reply).violations:
                return False
            # A looser bound around the same answer explains nothing.
            frees_ties = getattr(claims, "tie_break", None) != getattr(other.claims, "tie_break", None)
            explained += frees_ties or other.answer(given) != result.case.op.answer(given)
    if 2 * explained < len(small):
        return False
    for case in large:
        with suppress(*UNFIT, LabelspecError):
            if not isinstance(session.ask(LargeCase.by_recipe(other, case.input)), Passed):
                return False
    return True


def suggested_claims(session: Session, ledger: Ledger, max_size: int | None) -> dict[str, Any] | None:
    op, known = ledger.op, claims_of(ledger.op.name)
    small = [result for result in ledger.failing if not isinstance(result.case, LargeCase)]
    large = [result.case for result in ledger.failing if isinstance(result.case, LargeCase)]
    answered = [result for result in small if isinstance(result, Wrong | Unreadable)]
    if not answered or len(answered) < len(small):
        return None
    smallest = sorted(answered, key=lambda result: len(result.case.wire))[:_FAILURES_EXPLAINED]
    probes = list(map(_probe_of, smallest))
    kept = {name: value for name, value in op.declared.items() if known[name].effect != "definition"}
    space = Definitions(op.name, op.arithmetic.name, kept | output_claim(op.name, (probe.fields() for probe in probes)))
    left = space.sift(space.every(), probes)
    for _ in range(_MOST_TRIED):
        if not left or not (other := space.op(left[0])) or other.claims == op.claims:
            return None
        # Claims that would only keep the failing inputs away explain nothing.
        if not set(other.excluded) <= {*op.excluded, *space.plain.excluded}:
            return None
        passed, failure = 0, None
        for result in session.results(_cases(other, max_size)):
            if result.violations:
                failure = result
                break
            passed += 1
        if failure is None:
            explains_all = passed >= _LEAST_CASES and _passes_all(session, other, answered, large)
            return other.declared if explains_all else None
        if not isinstance(failure, Wrong):
            return None
        left = space.agreeing(left[1:], _probe_of(failure))
    return None
