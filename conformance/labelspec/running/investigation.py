"""From many failing cases to a few small counterexamples, one for each cause."""

import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, takewhile
from typing import TypeGuard

import msgspec

from labelspec._support.text import counted
from labelspec.cases.case import UNFIT, Case, LargeCase
from labelspec.cases.stored import Step
from labelspec.judging.findings import KINDS, RANK, Violation
from labelspec.ladder.recipes import LEAST_LARGE_SIZE
from labelspec.report.record import Failure
from labelspec.running.causes import Cause, causes, failure_of
from labelspec.running.hints import Hints
from labelspec.running.narrowing import narrowed_failure
from labelspec.running.results import FORGOTTEN, Failed, Passed, Result, Wrong
from labelspec.running.session import Session
from labelspec.running.shrinking import Avoiding, Shrinker
from labelspec_tables import LEAST_MAX_SIZE

SECONDS_FOR_A_CAUSE = 2.5
MOST_CAUSES_SHRUNK = 6
_SECONDS_FOR_A_HISTORY = 8
_SECONDS_FOR_A_WITNESS = 0.3
_SMALL_ENOUGH = 4
_STARTS = 5
_QUICK_TIMEOUT = 0.3


class Investigation:
    def __init__(self, session: Session, cause: Cause, avoiding: Avoiding | None = None, hints: Hints | None = None):
        self._hints = hints
        self._session, self._cause, self._avoiding = session, cause, avoiding
        self._first = cause.members[0]
        self._lenient = self._first.case.op.lenient()

    def _alike(self, result: Result) -> TypeGuard[Failed]:
        return (
            not isinstance(result, Passed) and self._cause.clause in result.clauses and result.kind == self._first.kind
        )

    def _is_clear(self, result: Failed) -> bool:
        """Says whether it fails by a margin, and not just barely."""
        with suppress(*UNFIT):
            if isinstance(result, Wrong):
                given = result.case.input
                return not self._lenient.accepts(given, self._lenient.truth(given), result.output)
        return False

    def shrunk(self, start: Failed, seconds: float, *, clear: bool = False) -> Failed:
        timeout = min(self._session.timeout, _QUICK_TIMEOUT) if start.kind == "hung" else None
        stays_ordinary = start.case.is_ordinary

        def fails(case: Case) -> Failed | None:
            if stays_ordinary and not case.is_ordinary:
                return None
            result = self._session.ask(case, timeout)
            if self._alike(result) and self._cause.foreign.isdisjoint(result.clauses):
                is_avoided = self._avoiding and self._avoiding(result)
                return result if not is_avoided and (not clear or self._is_clear(result)) else None
            return None

        return Shrinker(start, fails, seconds).run()

    def _smallest(self) -> Failed:
        op, deadline = self._first.case.op, time.monotonic() + SECONDS_FOR_A_CAUSE
        members = self._cause.members[: 4 * _STARTS]
        # A fault that ordinary input shows is best shown on such input.
        small = takewhile(lambda member: member.case.size <= LEAST_MAX_SIZE, self._cause.members)
        members = list(dict.fromkeys([*islice((each for each in small if each.case.is_ordinary), 2), *members]))
        has_slack = op.regime == "tolerant" or bool(op.accuracy)
        starts = [(start, True) for start in members if has_slack and self._is_clear(start)][:2]
        best = None
        for start, clear in (*starts, *((start, False) for start in members[:_STARTS])):
            found = self.shrunk(start, deadline - time.monotonic(), clear=clear)
            if not best or found.case.size < best.case.size:
                best = found
            if best.case.size <= _SMALL_ENOUGH:
                break
        return best or self._first

    def _history(self) -> list[tuple[str, bytes]] | None:
        """Finds a few earlier requests after which the case fails again, if any do."""
        sent, length = self._first.history
        requests = [(op, wire) for op, wire in sent[:length] if wire != FORGOTTEN]
        position = len(requests)
        deadline = time.monotonic() + _SECONDS_FOR_A_HISTORY

        def recurs(history: list[tuple[str, bytes]]) -> bool:
            return time.monotonic() < deadline and self._alike(self._session.ask_afresh(self._first.case, history))

        tails = (requests[max(0, position - length) : position] for length in sorted({1, min(8, position), position}))
        history = next(filter(recurs, tails), None)
        while history and len(history) > 1:
            half = len(history) // 2
            if not (shorter := next(filter(recurs, (history[half:], history[:half])), None)):
                break
            history = shorter
        return history

    def _stateful(self) -> Failure:
        failure, history = self._cause.as_found(), self._history()
        failure.also.insert(0, Violation(failure.clause, failure.detail))
        failure.clause, failure.recurs_alone = "protocol.stateless", False
        if history:
            failure.history = [Step(op, msgspec.json.decode(wire)) for op, wire in history]
            failure.detail = (
                f"it passes this case in a fresh process, and fails it after {counted(len(history), 'earlier request')}"
            )
            failure.hint = "state is left over from an earlier case"
        else:
            failure.detail = "it failed this case once, and the failure did not recur in a fresh process"
            failure.hint = "state is left over from an earlier case, or the candidate is not deterministic"
        return failure

    def run(self) -> Failure:
        first, cause = self._first, self._cause
        if first.kind == "hung" and first.case.size <= _SMALL_ENOUGH:
            return cause.as_found()  # asking again would cost the whole time limit
        self._session.start_a_spare()
        for witness in dict.fromkeys((self._smallest(), first)):
            again = self._session.ask_afresh(witness.case)
            if again.violations:
                failure = failure_of(again, cause.clause, cause.count)
                failure.recurs_alone = True
                failure.hint = self._hints.likely_cause(again, failure.clause, cause.group) if self._hints else None
                return failure
        return self._stateful()


def _explains(known: Failure, cause: Cause) -> bool:
    return known.kind == cause.members[0].kind and cause.clause in known.clauses


def _is_the_same(known: Failure, found: Failure) -> bool:
    return known.id == found.id or known.cause == found.cause or known.clause == found.clause == "protocol.stateless"


class Inquiry:
    """The failures of one op are listed at once and then refined in place, so that an interruption loses nothing."""

    def __init__(self, failing: list[Failed], most_causes: int | None = None):
        small = [result for result in failing if not isinstance(result.case, LargeCase)]
        self._causes = list(islice(causes(small), most_causes))
        self._large_causes = list(causes([result for result in failing if isinstance(result.case, LargeCase)]))
        self.failures = [cause.as_found() for cause in (*self._causes, *self._large_causes)]
        self.members = [list(cause.group) for cause in (*self._causes, *self._large_causes)]
        """For each failure, these are the results that it stands for."""

    def refine(self, session: Session, avoiding: Avoiding | None = None) -> None:
        self._refine_small(session, avoiding)
        self._refine_large(session, avoiding)
        for failure, members in zip(self.failures, self.members, strict=True):
            failure.breaking = sum(failure.clause in member.clauses for member in members)
            failure.ordinary = failure.ordinary or any(member.case.is_ordinary for member in members)

    def witnesses(self, session: Session, avoiding: Avoiding | None = None) -> Iterator[Failure]:
        """Gives a case for each clause that no counterexample shows broken in its worst way."""
        failing = sorted(chain(*self.members), key=lambda result: (KINDS.index(result.kind), result.case.size))
        worst = {clause: result for result in reversed(failing) for clause in result.clauses}
        shown = {(clause, failure.kind) for failure in self.failures for clause in failure.clauses}
        for clause, result in sorted(worst.items(), key=lambda item: RANK[item[0]]):
            if (clause, result.kind) not in shown:
                cause = Cause(clause, [result], [result], frozenset())
                can_shrink = not (result.costly or result.case.link or isinstance(result.case, LargeCase))
                investigation = Investigation(session, cause, avoiding)
                witness = failure_of(
                    investigation.shrunk(result, _SECONDS_FOR_A_WITNESS) if can_shrink else result, clause
                )
                witness.count = witness.breaking = sum(clause in each.clauses for each in failing)
                shown.update((each, witness.kind) for each in witness.clauses)
                yield witness

    def _merge(self, position: int, twin: Failure) -> None:
        twin_position = next(index for index, failure in enumerate(self.failures) if failure is twin)
        self.members[twin_position] += self.members.pop(position)
        twin.count += self.failures.pop(position).count

    def _refine_large(self, session: Session, avoiding: Avoiding | None) -> None:
        failures = self.failures
        done = small = len(failures) - len(self._large_causes)
        for cause in self._large_causes:
            found = failures[done] = narrowed_failure(session, cause, avoiding)
            # Only a recipe that still fails when it is small may share a small failure's cause.
            is_small_too = found.size < LEAST_LARGE_SIZE and not (found.large and found.large.right_at)
            twins = failures[:small] if is_small_too else []
            twins += [known for known in failures[small:done] if _is_the_same(known, found)]
            if twins:
                self._merge(done, max(twins, key=lambda twin: twin.clause == found.clause))
            else:
                done += 1

    def _refine_small(self, session: Session, avoiding: Avoiding | None) -> None:
        failures, done, hints = self.failures, 0, Hints(session)
        for cause in self._causes:
            twin = next((known for known in failures[:done] if _explains(known, cause)), None)
            if not twin and done < MOST_CAUSES_SHRUNK:
                failures[done] = Investigation(session, cause, avoiding, hints).run()
            twin = twin or next((known for known in failures[:done] if _is_the_same(known, failures[done])), None)
            if twin:
                self._merge(done, twin)
            else:
                done += 1
