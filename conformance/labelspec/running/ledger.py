"""The results of one op. Every count and tally in a report is derived from here."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple, TypeAlias

from labelspec.cases.case import LargeCase, NotSent
from labelspec.ladder.recipes import Recipe
from labelspec.ops.base import AnyOp
from labelspec.report.record import Counts, Failure, OpResult, Tally
from labelspec.running.expected import Expected
from labelspec.running.results import Failed, Passed, Result, Unreadable, Wrong, without_warnings
from labelspec.running.warning_counts import WarningCounts
from labelspec_tables import CLAUSES

_MOST_FAILURES_KEPT = 4000
_MOST_WARNINGS_SHOWN = 20

Standing: TypeAlias = Literal["passed", "failed", "known", "uncovered", "inconclusive", "unclaimed", "left out"]


class Mark(NamedTuple):
    """A mark is all that the counts need of a result. Equal marks share a line, so a long run takes little memory."""

    standing: Standing
    checked: frozenset[str] = frozenset()
    broken: frozenset[str] = frozenset()


def _mark(result: Result, standing: Standing) -> Mark:
    if standing == "uncovered":
        return Mark(standing)
    return Mark(standing, result.checked, frozenset(found.clause for found in (*result.violations, *result.advice)))


class Ledger:
    def __init__(self, op: AnyOp, expected: Expected | None = None, *, recording: bool = False):
        self.op, self.expected, self._recording = op, expected or Expected(), recording
        self.failing: list[Failed] = []
        self.known: list[Failed] = []
        """The baseline has these as failures."""
        self.mended: list[Passed] = []
        """The baseline has these as failures, and they passed."""
        self.uncovered: list[Failed] = []
        """These failed, and the baseline cannot say whether they always did."""
        self.beyond_baseline = 0
        """This many cases were run that the baseline cannot speak for."""
        self.unsent: list[NotSent] = []
        """These are entries of the baseline."""
        self.advised: list[Passed] = []
        self.cut_at: int | None = None
        """The generated cases stopped before this number, because the candidate kept breaking down."""
        self.largest = 0
        self.rungs: set[Recipe] = set()
        self.too_slow: list[str] = []
        """The candidate was too slow for these rungs."""
        self.warning_counts = WarningCounts()
        self._warnings, self._marks = Counter[str](), Counter[Mark]()

    def add(self, result: Result | NotSent) -> Standing:
        if isinstance(result, NotSent):
            if result.entry:
                self.unsent.append(result)
            if result.standing != "left out":
                self._marks[Mark(result.standing)] += 1
            return result.standing
        standing, case = self._file(result), result.case
        self._marks[_mark(result, standing)] += 1
        if result.warnings:
            self._warnings.update(set(result.warnings))
        if isinstance(result, Passed | Wrong | Unreadable):
            self.warning_counts.add(result.warnings, is_wrong=standing != "passed")
        if standing != "uncovered":
            self.largest = max(self.largest, case.size)
        if isinstance(case, LargeCase):
            self.rungs.add(case.input)
        return standing

    def _file(self, result: Result) -> Standing:
        """Keeps a result whole if a report or a baseline may need it."""
        is_known = self.expected.cause_of(result.case) is not None
        is_covered = self._recording or self.expected.covers(result.case)
        self.beyond_baseline += not is_covered
        if isinstance(result, Passed):
            if is_known:
                self.mended.append(result)
            if result.advice and not self.advised:
                self.advised.append(result)
            return "passed"
        if is_known:
            self.known.append(result)
            return "known"
        kept = self.failing if is_covered else self.uncovered
        if self._recording or len(kept) < _MOST_FAILURES_KEPT:
            kept.append(result)
        return "failed" if is_covered else "uncovered"

    def refile(self, results: Sequence[Failed], standing: Literal["failed", "known"]) -> None:
        """Moves failures from the new ones to the known ones, or back."""
        source, target = (self.known, self.failing) if standing == "failed" else (self.failing, self.known)
        moved = set(results)
        source[:] = [result for result in source if result not in moved]
        target += results
        self._marks -= Counter(_mark(result, "known" if standing == "failed" else "failed") for result in results)
        self._marks += Counter(_mark(result, standing) for result in results)

    def ignore_warnings(self, unrelated: Collection[str]) -> None:
        for kept in (self.failing, self.known, self.uncovered):
            kept[:] = [without_warnings(result, unrelated) for result in kept]

    def absorb(self, other: "Ledger") -> None:
        """Takes in the ledger that another process kept for the same op."""
        self.failing += other.failing
        self.known += other.known
        self.mended += other.mended
        self.uncovered += other.uncovered
        self.beyond_baseline += other.beyond_baseline
        self.unsent += other.unsent
        self.advised += other.advised
        self.cut_at = min((cut for cut in (self.cut_at, other.cut_at) if cut is not None), default=None)
        self.largest = max(self.largest, other.largest)
        self.rungs |= other.rungs
        self.too_slow += other.too_slow
        self.warning_counts.absorb(other.warning_counts)
        self._warnings += other._warnings
        self._marks += other._marks

    def counts(self) -> Counts:
        return self.summary().counts

    def summary(self, failures: Sequence[Failure] = (), *, recorded: bool = False) -> OpResult:
        """With `recorded`, the failures have just been written into the baseline, and so count as known."""
        standings = Counter[str]()
        clauses = {clause: Counter[str]() for clause in CLAUSES}
        for mark, times in self._marks.items():
            standing = "known" if recorded and mark.standing == "failed" else mark.standing
            standings[standing] += times
            if_broken = "known" if standing == "known" else "failed"
            for clause in mark.checked:
                clauses[clause][if_broken if clause in mark.broken else "passed"] += times
        # No single result shows that state was left over. Only asking a fresh process does.
        stateful = sum(failure.count for failure in failures if failure.clause == "protocol.stateless")
        clauses["protocol.stateless"] += Counter(passed=-stateful, failed=stateful)
        return OpResult(
            self.op.name,
            self.op.declared,
            Counts(**standings),
            {clause: Tally(**tally) for clause, tally in clauses.items() if tally},
            dict(self._warnings.most_common(_MOST_WARNINGS_SHOWN)),
            self.cut_at is None,
            self.largest,
            self.too_slow,
            self.beyond_baseline,
        )
