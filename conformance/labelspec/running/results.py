"""What became of a case that was sent. Each case has one result, which never changes."""

from collections.abc import Collection
from typing import Any, NamedTuple, TypeAlias, TypeVar

import msgspec
from msgspec.structs import replace

from labelspec._support.text import excerpt, gist
from labelspec.arithmetic.reals import Misshapen, NotFinite
from labelspec.candidates.messages import Reply
from labelspec.candidates.process import Breakdown
from labelspec.cases.case import Case, LargeCase
from labelspec.judging.findings import BREAKDOWNS, Findings, Kind, Violation
from labelspec.ladder.recipes import Excerpt

_TESTED_BY_ANY_REPLY = ("protocol.stateless", "protocol.answer", *BREAKDOWNS)
_LONGEST_KEPT = 2**18
_MOST_WARNINGS = 10


class History(NamedTuple):
    """These are the requests that a process has had, of which the first `length` came before the case."""

    requests: list[tuple[str, bytes]]
    length: int


NO_HISTORY = History([], 0)
FORGOTTEN = b""
"""In a history, this stands for a request that was too long to keep."""


class _Judged(msgspec.Struct, frozen=True, eq=False, kw_only=True):
    case: Case
    checked: frozenset[str]
    """The case put these clauses to the test."""
    violations: tuple[Violation, ...] = ()
    """The most specific comes first."""
    advice: tuple[Violation, ...] = ()
    warnings: tuple[str, ...] = ()
    history: History = NO_HISTORY

    @property
    def clauses(self) -> list[str]:
        return [violation.clause for violation in self.violations]

    @property
    def costly(self) -> bool:
        """A result is costly if it took a restart, or a reply far larger than any right one."""
        return False


class _Read(_Judged, frozen=True, kw_only=True):
    output: Any
    """For a large case this is an Excerpt."""

    @property
    def observed(self) -> Any:
        if isinstance(self.output, Excerpt):
            return self.output.observed
        return self.case.op.arithmetic.to_builtins(self.output)


def _kind_of_wrong(warnings: tuple[str, ...]) -> Kind:
    return "wrong with a warning" if warnings else "silently wrong"


class Passed(_Read, frozen=True, kw_only=True):
    """The output meets every clause that it must."""


class Wrong(_Read, frozen=True, kw_only=True):
    """The output has the op's form, and breaks a clause."""

    @property
    def kind(self) -> Kind:
        return _kind_of_wrong(self.warnings)


class Unreadable(_Judged, frozen=True, kw_only=True):
    """The output is misshapen or not finite, so its values were not judged."""

    observed: Any
    reply_bytes: int

    @property
    def kind(self) -> Kind:
        return _kind_of_wrong(self.warnings)

    @property
    def costly(self) -> bool:
        return self.reply_bytes > 4 * _LONGEST_KEPT


class Refused(_Judged, frozen=True, kw_only=True):
    """The candidate raised, or replied with an error."""

    error: str

    @property
    def kind(self) -> Kind:
        return "refused"

    @property
    def observed(self) -> Any:
        return {"error": self.error}


class BrokeDown(_Judged, frozen=True, kw_only=True):
    """The candidate crashed, hung or garbled its reply."""

    kind: Kind
    observed: None = None

    @property
    def costly(self) -> bool:
        return True


Failed: TypeAlias = Wrong | Unreadable | Refused | BrokeDown
Result: TypeAlias = Passed | Failed


Judged = TypeVar("Judged", bound=_Judged)


def without_warnings(result: Judged, unrelated: Collection[str]) -> Judged:
    """Drops the warnings with these gists, so that a failure that has no other counts as silent."""
    if not (unrelated and result.warnings):
        return result
    return replace(result, warnings=tuple(text for text in result.warnings if gist(text) not in unrelated))


def _shallow(value: Any, depth: int = 5) -> Any:
    if isinstance(value, list):
        return [_shallow(item, depth - 1) for item in value] if depth else "…"
    if isinstance(value, dict):
        return {name: _shallow(item, depth - 1) for name, item in value.items()} if depth else "…"
    return value


def _as_far_as_readable(raw: bytes) -> Any:
    try:
        return _shallow(msgspec.json.decode(raw)) if len(raw) <= _LONGEST_KEPT else excerpt(raw)
    except (ValueError, RecursionError):
        return excerpt(raw)


def broke_down(case: Case, breakdown: Breakdown, history: History) -> BrokeDown:
    return BrokeDown(
        case=case,
        checked=frozenset([breakdown.clause]),
        violations=(Violation(breakdown.clause, breakdown.detail),),
        history=history,
        kind=BREAKDOWNS[breakdown.clause],
    )


def _judge_relation(case: Case, output: Any, origin: Passed | Wrong, findings: Findings) -> None:
    assert case.link
    if isinstance(origin, Wrong) and not findings.broken:
        return  # The fault is in the origin's output, which has failed already.
    relation = case.link.relation
    holds = case.op.relation_holds(relation, (origin.case.input, origin.output), (case.input, output))
    findings.require(relation.clause, holds, "the output does not follow from the one for the related input")


def _judged_once(case: Case, reply: Reply, history: History, origin: Passed | Wrong | None) -> Result:
    findings = Findings()
    findings.checked.update(_TESTED_BY_ANY_REPLY)
    warnings = tuple(excerpt(text, 500) for text in reply.warnings[:_MOST_WARNINGS]) if reply.warnings else ()

    def finished(kind: type[Result], **fields: Any) -> Result:
        if findings.broken:
            fields |= {"violations": findings.violations(), "advice": findings.violations("should")}
        return kind(case=case, checked=frozenset(findings.checked), warnings=warnings, history=history, **fields)

    if reply.error is not None:
        findings.require("protocol.answer", False, f"it refused: {excerpt(reply.error, 500)}")
        return finished(Refused, error=excerpt(reply.error, 2000))
    try:
        if isinstance(case, LargeCase):
            output = case.built.judge(reply.output, findings)
        else:
            output = case.op.read_output(reply.output)
            case.op.judge(case.input, case.truth, output, findings)
        if origin:
            _judge_relation(case, output, origin, findings)
    except (NotFinite, Misshapen) as problem:
        clause = "protocol.finite" if isinstance(problem, NotFinite) else "protocol.shape"
        findings.require(clause, False, excerpt(str(problem), 500))
        raw = bytes(reply.output)
        observed = excerpt(raw) if isinstance(case, LargeCase) else _as_far_as_readable(raw)
        return finished(Unreadable, observed=observed, reply_bytes=len(reply.output))
    findings.checked.update(("protocol.finite", "protocol.shape"))
    return finished(Wrong if findings.broken and findings.violations() else Passed, output=output)


def judged(case: Case, reply: Reply, history: History = NO_HISTORY, origin: Passed | Wrong | None = None) -> Result:
    """`origin` is the result for the input that this one is linked to, if its output could be read.

    Only a reply's own faults become results. Any other exception from a judge is a fault in labelspec, and is raised.
    """
    result = _judged_once(case, reply, history, origin)
    for form, other_reply in reply.other_forms.items() if reply.other_forms and not result.violations else ():
        other = _judged_once(case, other_reply, history, None)
        if other.violations:
            told = (Violation(found.clause, f"given {excerpt(form, 40)}: {found.detail}") for found in other.violations)
            return replace(other, violations=tuple(told))
    return result
