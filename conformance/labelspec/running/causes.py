"""Failing results grouped by cause, and a result as a report shows it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import msgspec

from labelspec.cases.case import LargeCase
from labelspec.judging.findings import RANK
from labelspec.ladder.recipes import Excerpt
from labelspec.report.record import Failure, LargeView
from labelspec.running.results import Failed, Passed, Result, Wrong


@dataclass
class Cause:
    clause: str
    members: list[Failed]
    """The smallest comes first. All break the clause, and in the same manner."""
    group: list[Failed]
    """These are all the cases that are put down to the cause, whether or not they break the clause."""
    foreign: frozenset[str]
    """These clauses mark other causes, and shrinking must not slide into them."""

    @property
    def count(self) -> int:
        return len(self.group)

    def as_found(self) -> Failure:
        return failure_of(self.members[0], self.clause, self.count)


def causes(failing: list[Failed]) -> Iterator[Cause]:
    """The clause that the most cases break gathers them; the most specific one that half of those break leads."""
    left = sorted(failing, key=lambda result: (result.case.size, len(result.case.wire), result.case.wire))
    earlier: set[str] = set()
    while left:
        tally = Counter((result.kind, clause) for result in left for clause in result.clauses)
        kind, common = max(tally, key=lambda key: (tally[key], -RANK[key[1]]))
        group = [result for result in left if result.kind == kind and common in result.clauses]
        shares = Counter(clause for result in group for clause in result.clauses)
        lead = min((clause for clause in shares if 2 * shares[clause] >= len(group)), key=RANK.__getitem__)
        yield Cause(
            lead,
            [result for result in group if lead in result.clauses],
            group,
            frozenset(earlier - set(shares)),
        )
        earlier.add(common)
        left = [result for result in left if result.kind != kind or common not in result.clauses]


def failure_of(result: Result, clause: str | None = None, count: int = 1) -> Failure:
    case, violations = result.case, result.violations or result.advice
    lead = next((violation for violation in violations if violation.clause == clause), violations[0])
    if isinstance(case, LargeCase):
        excerpt = result.output if isinstance(result, Passed | Wrong) else Excerpt()
        expected, large = (
            excerpt.expected,
            LargeView(case.about, excerpt.surroundings, wrong=excerpt.wrong, neighbourhood=excerpt.neighbourhood),
        )
    else:
        right = (
            case.op.nearest_answer(case.input, result.output)
            if isinstance(result, Wrong)
            else case.op.answer(case.input)
        )
        expected, large = case.op.arithmetic.to_builtins(right), None
    return Failure(
        clause=lead.clause,
        op=case.op.name,
        id=case.id,
        detail=lead.detail,
        kind="advice" if isinstance(result, Passed) else result.kind,
        count=count,
        size=case.size,
        arithmetic=case.op.arithmetic.name,
        claims=case.op.declared,
        input=msgspec.json.decode(case.wire),
        expected=expected,
        observed=result.observed,
        also=[violation for violation in violations if violation is not lead],
        warnings=list(result.warnings),
        related=case.link.stored() if case.link and lead.clause == case.link.relation.clause else None,
        large=large,
        ordinary=True if case.is_ordinary else None,
    )
