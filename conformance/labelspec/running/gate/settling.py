"""Sorts an op's results against its baseline into the same, the worse and the better."""

from collections import Counter
from typing import Literal, TypeAlias

from labelspec._support.text import gist
from labelspec.cases.baseline import KnownCause
from labelspec.cases.case import LargeCase
from labelspec.cases.stored import Entry
from labelspec.judging.distance import differ_by_rounding_only, relative_error
from labelspec.judging.findings import BREAKDOWNS, KINDS, Kind
from labelspec.report.record import Stale
from labelspec.running.gate.steadiness import LARGEST_SAMPLED, is_unsteady, output_digest, typical_error
from labelspec.running.ledger import Ledger
from labelspec.running.options import Options
from labelspec.running.results import Failed, Refused, Result, Unreadable, Wrong
from labelspec.running.session import Session

Change: TypeAlias = Literal["worse", "milder", "different"]

_FLIPS_ALWAYS_ALLOWED = 3
_LEAST_TO_COMPARE = 5
_SAME_TYPICAL_ERROR_WITHIN = 1.25


def _recorded_kind(cause: KnownCause, result: Failed) -> Kind:
    if cause.cases or cause.kind != "silently wrong":
        return cause.cases.get(result.case.key, cause.kind)
    # Version 1 does not say whether a wrong answer came with a warning.
    return result.kind if isinstance(result, Wrong | Unreadable) else cause.kind


def _change_of_output(entry: Entry, result: Failed) -> Change | None:
    if not (isinstance(result, Wrong) or entry.clause in result.clauses):
        return "different"
    if isinstance(result, Refused):
        before = entry.observed.get("error") if isinstance(entry.observed, dict) else None
        return None if gist(str(before)) == gist(result.error) else "different"
    # An excerpt names the first wrong entries, and those are not steady from one machine to another.
    if isinstance(result.case, LargeCase) or entry.observed == result.observed:
        return None
    op = result.case.op
    right = op.arithmetic.to_builtins(op.answer(result.case.input))
    if op.regime == "tolerant" and differ_by_rounding_only(entry.observed, result.observed, right, op.arithmetic):
        return None
    then, now = (relative_error(right, observed, op.arithmetic) for observed in (entry.observed, result.observed))
    return "worse" if now > then else "milder" if now < then else "different"


def change_in(result: Failed, cause: KnownCause, session: Session) -> Change | None:
    """Says how a case that the baseline has as a failure now fails, if not as it did."""
    before = _recorded_kind(cause, result)
    if result.kind != before:
        is_worse = KINDS.index(result.kind) < KINDS.index(before) or result.kind in BREAKDOWNS.values()
        return "worse" if is_worse else "milder"
    change = _change_of_output(result.case.entry, result) if result.case.entry else None
    is_noise = result.case.key in cause.unsteady if cause.cases else change and is_unsteady(result, session)
    return None if is_noise else change


class Settlement:
    """Moves the failures that got worse to the new ones, and those that are only noise to the known ones."""

    def __init__(self, ledger: Ledger, session: Session):
        self.ledger, self._session = ledger, session
        causes = ledger.expected.causes
        self._unsteady = {
            key: cause.cases[key] for cause in causes for key in cause.unsteady.keys() & cause.cases.keys()
        }
        self.stale: list[Stale] = []
        self.flipped = 0
        """This many cases went the other way on this machine, and are put down to rounding or ties."""
        self.has_drifted = False
        self.changed: list[Failed] = []
        """These are known failures that no longer fail as they did."""

    def _cause(self, result: Result) -> KnownCause:
        cause = self.ledger.expected.cause_of(result.case)
        assert cause
        return cause

    def _mark_stale(self, result: Result, reason: str) -> None:
        name = result.case.entry.id if result.case.entry else result.case.id
        self.stale.append(Stale(self.ledger.op.name, name, self._cause(result).clause, reason))

    def _settle_known(self) -> None:
        known = self.ledger.known
        changes = {result: change_in(result, self._cause(result), self._session) for result in known}
        kinds_before = {result: _recorded_kind(self._cause(result), result) for result in known}
        met = Counter(kinds_before.values())
        moved = Counter(before for result, before in kinds_before.items() if result.kind != before)
        worse = []
        for result, change in changes.items():
            before = kinds_before[result]
            # Rounding may take a few cases across the threshold of a warning, but not most of them.
            if change and result.case.key in self._unsteady and 3 * moved[before] <= met[before]:
                self.flipped += 1
            elif change:
                self.changed.append(result)
                if change == "worse":
                    worse.append(result)
                else:
                    self._mark_stale(result, Stale.MILDER if change == "milder" else Stale.DIFFERENT)
        self.ledger.refile(worse, "failed")

    def _settle_mended(self) -> None:
        mended = self.ledger.mended
        is_noise = all(result.case.key in self._unsteady for result in mended)
        if is_noise and len(mended) <= _FLIPS_ALWAYS_ALLOWED + len(self._unsteady) // 2:
            self.flipped += len(mended)
        else:
            for result in mended:
                self._mark_stale(result, Stale.PASSES)

    def _rounds_as_it_did(self) -> bool:
        """If the noise itself is the same to the last bit, the machine cannot be what makes a case fail."""
        met = [result for result in (*self.ledger.known, *self.ledger.mended) if result.case.key in self._unsteady]
        same = all(self._cause(result).unsteady.get(result.case.key) == output_digest(result) for result in met)
        return same and len(met) >= _LEAST_TO_COMPARE

    def _excuse_noise(self) -> None:
        """Where rounding fails some cases on one machine, it fails about as many others on the next."""
        new = self.ledger.failing
        if not self._unsteady or len(new) > _FLIPS_ALWAYS_ALLOWED + len(self._unsteady) or self._rounds_as_it_did():
            return
        worst = min(map(KINDS.index, self._unsteady.values()))
        noise = [result for result in new if KINDS.index(result.kind) >= worst and is_unsteady(result, self._session)]
        self.ledger.refile(noise, "known")
        self.flipped += len(noise)

    def _compare_accuracy(self, options: Options) -> None:
        """A looser stopping rule changes labels on real data long before it breaks a generous claim."""
        op, coverage = self.ledger.op, self.ledger.expected.coverage
        if not (coverage and coverage.typical_error and op.accuracy and options.allows_size(LARGEST_SAMPLED)):
            return
        before, now = coverage.typical_error, typical_error(op, self._session) or 0
        self.has_drifted = max(before, now) > _SAME_TYPICAL_ERROR_WITHIN * min(before, now)
        if self.has_drifted:
            verb = "grew" if now > before else "fell"
            self.stale.append(Stale(op.name, "", "", f"its typical error {verb} from {before:.2g} to {now:.2g}"))

    def run(self, options: Options) -> None:
        ledger = self.ledger
        new_before = list(ledger.failing)
        self._settle_known()
        self._settle_mended()
        if not options.update_baseline and len(new_before) == len(ledger.failing):
            self._excuse_noise()
        for unsent in ledger.unsent:
            if unsent.entry and unsent.standing != "left out":
                reason = f"{Stale.UNSENDABLE}: {unsent.reason}"
                self.stale.append(Stale(ledger.op.name, unsent.entry.id, unsent.entry.clause, reason))
        if ledger.expected.is_outdated and options.owns(0):
            self.stale.append(Stale(ledger.op.name, "", "", Stale.OUTDATED))
        if options.owns(0) and (options.update_baseline or not ledger.failing):
            self._compare_accuracy(options)
