"""The baseline that a run leaves behind, and what changed in it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from labelspec._support.errors import LabelspecError
from labelspec._support.text import counted
from labelspec.cases.baseline import Baseline, Coverage, KnownCause, MadeWith
from labelspec.cases.case import KEY_DIGITS, Case, LargeCase, case_id, recipe_key
from labelspec.cases.stored import Entry
from labelspec.cases.vectors import frozen_inputs
from labelspec.ladder.recipes import Recipe
from labelspec.report.record import Failure
from labelspec.running.expected import fingerprint
from labelspec.running.gate.resemblance import KnownFaults
from labelspec.running.gate.settling import Settlement
from labelspec.running.gate.steadiness import LARGEST_SAMPLED, output_digest, typical_error, unsteady_among
from labelspec.running.investigation import Inquiry
from labelspec.running.ledger import Ledger
from labelspec.running.options import Options
from labelspec.running.plan import admitted_entry
from labelspec.running.results import Failed, Passed
from labelspec.running.session import Session

Members = list[Failed]


def _require_any_order(session: Session, failing: Members) -> None:
    """A failure that depends on the cases before it would make the gate depend on shards and seeds."""
    quick = [result for result in reversed(failing) if not (result.costly or result.case.link)]
    small = [result for result in quick if not isinstance(result.case, LargeCase)]
    if small:
        session.stop()
    for before, again in zip(small, session.results(result.case for result in small), strict=True):
        if type(again) is not type(before):
            raise LabelspecError(
                f"The failures of {before.case.op.name} change with the order of the cases, and cannot be recorded."
            )


class OpUpdate:
    """A cause whose example still fails as it did is kept as it stands. The other failures are studied afresh."""

    def __init__(self, ledger: Ledger, changed: Sequence[Failed], session: Session, options: Options):
        self._ledger, self._session, self._options = ledger, session, options
        self._kept: list[tuple[KnownCause, Members]] = []
        self._dropped: list[KnownCause] = []
        self.recorded: list[Failure] = []
        self.changes: list[str] = []
        holding = {result.case.entry.id for result in ledger.known if result.case.entry and result not in changed}
        self._holding = holding | {
            each.entry.id for each in ledger.unsent if each.entry and each.standing == "left out"
        }

    def _untried_rungs(self) -> list[Recipe]:
        """A slower machine keeps what a faster one found out."""
        coverage, made_with = self._ledger.expected.coverage, self._ledger.expected.made_with
        if not (coverage and made_with and made_with.seed == self._options.seed):
            return []
        recipes = (
            Recipe(shape=shape, extent=extent, seed=made_with.seed)
            for shape, extents in coverage.rungs.items()
            for extent in extents
        )
        return [recipe for recipe in recipes if recipe not in self._ledger.rungs]

    def _sort_failures(self) -> Members:
        """Gives the failures that no kept cause accounts for."""
        ledger, faults = self._ledger, KnownFaults(self._ledger)
        members: dict[int, Members] = {}
        for cause in ledger.expected.causes:
            # A cause from version 1 has no list of cases, and no account of its example.
            if cause.cases and cause.entries[0].id in self._holding:
                self._kept.append((cause, members.setdefault(id(cause), [])))
            else:
                self._dropped.append(cause)
        left: Members = []
        for result in ledger.known:
            members.get(id(ledger.expected.cause_of(result.case)), left).append(result)
        for result in ledger.failing:
            members.get(id(faults.explaining(result)), left).append(result)
        return left

    def _heir(self, failure: Failure, members: Members) -> KnownCause:
        """A new cause takes the reasons of the old ones whose cases it holds, or else of one that failed alike."""
        before = Counter(id(self._ledger.expected.cause_of(result.case)) for result in members)
        elders = [cause for cause in self._dropped if before[id(cause)]]
        elders = elders or [old for old in self._dropped if (old.clause, old.kind) == (failure.clause, failure.kind)]
        reasons = dict.fromkeys(cause.reason for cause in elders if cause.reason)
        example = Entry(failure.op, failure.id, failure.clause, failure.input, failure.observed, failure.related)
        inputs = (result.case.entry for result in members if result.case.entry and result.case.entry.id != failure.id)
        return KnownCause(
            op=failure.op,
            clause=failure.clause,
            kind=failure.kind,
            reason=" ".join(reasons),
            found=failure.detail,
            entries=[example, *self._outside_the_plan(inputs)],
        )

    def _outside_the_plan(self, entries: Iterator[Entry]) -> list[Entry]:
        """A stored input that still fails is kept, unless it is a frozen vector and so is run anyway."""
        op = self._ledger.op
        frozen = {case_id(op, op.wire(given)) for given in frozen_inputs(op) if op.arithmetic.holds(given)}
        return [entry for entry in entries if entry.id in self._holding and entry.id not in frozen]

    def _add_causes(self, failing: Members) -> list[tuple[KnownCause, Members]]:
        inquiry, added = Inquiry(failing), []
        inquiry.refine(self._session, avoiding=KnownFaults(self._ledger).might_explain if self._kept else None)
        for failure, members in zip(inquiry.failures, inquiry.members, strict=True):
            if failure.recurs_alone is False:
                raise LabelspecError("A failure that does not recur in a fresh process cannot be recorded.")
            twin = next((kept for cause, kept in self._kept if cause.entries[0].id == failure.id), None)
            if twin is not None:
                twin += members
            else:
                added.append((self._heir(failure, members), members))
                self.recorded.append(failure)
        return added

    def _with_cases(self, cause: KnownCause, members: Members) -> KnownCause:
        op, entries = self._ledger.op, cause.entries
        entries = [entries[0], *(entry for entry in entries[1:] if entry.id in self._holding)]
        example = admitted_entry(op, entries[0])
        if isinstance(example, Case) and self._options.allows_size(example.size):
            is_listed = any(member.case.key == example.key for member in members)
            if not is_listed and entries[0].id not in self._holding:
                result = self._session.ask(example)
                members = members if isinstance(result, Passed) else [*members, result]
        untried = {recipe_key(op, recipe) for recipe in self._untried_rungs()} | {entries[0].id[:KEY_DIGITS]}
        cases = {key: kind for key, kind in cause.cases.items() if key in untried}
        cases |= {member.case.key: member.kind for member in members}
        # What was probed before stays as it is, so that an update on another machine changes little.
        unprobed = [member for member in members if member.case.key not in cause.cases]
        unsteady = {member.case.key: output_digest(member) for member in unsteady_among(unprobed, self._session)}
        unsteady |= {key: digest for key, digest in cause.unsteady.items() if key in cases}
        return replace(cause, entries=entries, cases=cases, unsteady=unsteady)

    def causes(self) -> list[KnownCause]:
        _require_any_order(self._session, [*self._ledger.known, *self._ledger.failing])
        added = [self._with_cases(*pair) for pair in self._add_causes(self._sort_failures())]
        kept = [self._with_cases(*pair) for pair in self._kept]
        self.changes += (f"Dropped {_in_words(cause)}" for cause in self._dropped)
        self.changes += (f"Added {_in_words(cause)}" for cause in added)
        for (before, _), now in zip(self._kept, kept, strict=True):
            more, fewer = len(now.cases.items() - before.cases.items()), len(before.cases.items() - now.cases.items())
            if more or fewer:
                self.changes.append(f"Added {more:,} and dropped {fewer:,} cases, leaving {_in_words(now)}")
        return [*kept, *added]

    def _typical_error(self, *, has_drifted: bool) -> float | None:
        op, coverage = self._ledger.op, self._ledger.expected.coverage
        before = coverage.typical_error if coverage else None
        if not op.accuracy:
            return None
        if (before and not has_drifted) or not self._options.allows_size(LARGEST_SAMPLED):
            return before
        now = typical_error(op, self._session, only_if_steady=True)
        if now != before:
            self.changes.append(f"Recorded the typical error of {op.name}: {now or 'none'}.")
        return now

    def coverage(self, *, has_causes: bool, has_drifted: bool) -> Coverage:
        ledger, seed = self._ledger, self._options.seed
        unrelated = self._session.unrelated_warnings[ledger.op.name]
        rungs: dict[str, list[int]] = {}
        decided = (recipe for recipe in ledger.rungs if recipe.seed == seed and not recipe.without)
        for shape, extent in sorted((recipe.shape, recipe.extent) for recipe in (*decided, *self._untried_rungs())):
            rungs.setdefault(shape, []).append(extent)
        return Coverage(
            generated=ledger.cut_at or ledger.expected.streams(ledger.op, self._options).get(seed, 0),
            # In an op with no known fault any failure is new, so nothing more need be known of its cases.
            rungs=rungs if has_causes else {},
            fingerprint=fingerprint(ledger.op, seed) if has_causes else "",
            related_warnings=sorted(ledger.warning_counts.gists() - unrelated) if has_causes else [],
            unrelated_warnings=sorted(unrelated) if has_causes else [],
            typical_error=self._typical_error(has_drifted=has_drifted),
        )


def _in_words(cause: KnownCause) -> str:
    reason = f" Its reason: {cause.reason}" if cause.reason else ""
    return f"{cause.clause} in {cause.op}: {cause.kind}, on {counted(cause.count, 'case')}.{reason}"


def updated(
    before: Baseline, settlements: Sequence[Settlement], session: Session, options: Options
) -> tuple[Baseline, list[Failure], list[str]]:
    """Gives the new baseline, a counterexample for each cause that it adds, and its changes in words."""
    made_with = MadeWith(options.seed, options.cases, options.max_size, options.frozen)
    baseline = Baseline(made_with=made_with)
    recorded, changes = [], []
    for settlement in settlements:
        update = OpUpdate(settlement.ledger, settlement.changed, session, options)
        causes = update.causes()
        baseline.causes += causes
        coverage = update.coverage(has_causes=bool(causes), has_drifted=settlement.has_drifted)
        baseline.coverage[settlement.ledger.op.name] = coverage
        recorded += update.recorded
        changes += update.changes
    changes += (f"Dropped {_in_words(cause)}" for cause in before.causes if cause.op not in baseline.coverage)
    if before.made_with and before.made_with != baseline.made_with:
        then, now = (" ".join(each.as_words()) or "the default options" for each in (before.made_with, made_with))
        changes.append(f"It covered the cases of {then}, and now covers those of {now}.")
    return baseline, recorded, changes
