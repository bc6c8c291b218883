"""A candidate as ordinary pytest items. No entry point loads this, so other projects' runs never import it."""

import warnings
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any, Unpack

import pytest

from labelspec._support.text import printable
from labelspec.candidates.targets import AnyTarget, resolved
from labelspec.cases.baseline import Baseline, KnownCause
from labelspec.cases.baseline_file import read_baseline
from labelspec.cases.case import NotSent
from labelspec.ops.base import AnyOp
from labelspec.report.record import Stale
from labelspec.report.terminal import failure_text, stale_lines, suggestions
from labelspec.running.api import check
from labelspec.running.climb import is_too_slow
from labelspec.running.gate.settling import change_in
from labelspec.running.options import CaseOptions, Options
from labelspec.running.plan import admitted_entry, within_max_size
from labelspec.running.results import Passed
from labelspec.running.session import Session
from labelspec.running.verdict import new_report, not_run


class KnownFailure(Exception):
    """This is the only way in which a known cause's item is expected to fail."""


def _stale(reason: str) -> BaseException:
    return pytest.fail.Exception(printable(f"This known failure is stale, since {reason}"), pytrace=False)


class _Suite:
    def __init__(self, target: AnyTarget, settings: Mapping[str, Any] | None, given: Mapping[str, Any], shards: int):
        self._target, self._settings, self._shards = target, settings, shards
        self._options = Options.of({**given, "shard": (1, shards)})
        self._given: dict[str, Any] = {"save": self._options.save, **given}
        self._baseline = read_baseline(self._options.baseline) if self._options.baseline else Baseline()
        self._causes = [cause for cause in self._baseline.causes if cause.op in (self._options.only or [cause.op])]

    def _check(self, op: str, shard: int) -> None:
        options: dict[str, Any] = {**self._given, "only": op, "shard": (shard, self._shards)}
        report = check(self._target, settings=self._settings, **options)
        if report.verdict != "pass":
            texts = [
                *map(failure_text, report.failures),
                *suggestions(report),
                *map(printable, stale_lines(report)),
                *map(printable, report.problems),
                report.summary,
            ]
            pytest.fail("\n\n".join(texts), pytrace=False)
        if any(result.beyond_baseline for result in report.ops):
            warnings.warn(printable(report.summary), stacklevel=1)

    @cached_property
    def _outcomes(self) -> list[BaseException | None]:
        """One process serves the examples of all the causes, to save the starts."""
        with resolved(self._target, self._settings) as target, Session(target, self._options) as session:
            ops = session.claimed_ops()
            for name, coverage in self._baseline.coverage.items():
                session.unrelated_warnings[name] = set(coverage.unrelated_warnings)
            return [self._outcome(cause, ops.get(cause.op), session) for cause in self._causes]

    def _outcome(self, cause: KnownCause, op: AnyOp | None, session: Session) -> BaseException | None:
        """Gives what the item of a cause raises. If nothing, its strict expected failure fails it."""
        if op is None:
            return _stale(Stale.UNCLAIMED)
        case = within_max_size(admitted_entry(op, cause.entries[0]), self._options)
        if isinstance(case, NotSent) and case.standing != "left out":
            return _stale(f"{Stale.UNSENDABLE}: {case.reason}")
        if isinstance(case, NotSent) or is_too_slow(result := session.ask(case)):
            return pytest.skip.Exception("The example of this known failure is too large for this run.")
        if not isinstance(result, Passed) and not change_in(result, cause, session):
            return KnownFailure()
        if case.key in cause.unsteady:
            return pytest.skip.Exception("Rounding or ties decide this example, so the op's own item judges the cause.")
        return None if isinstance(result, Passed) else _stale(f"{Stale.DIFFERENT}: {result.violations[0].detail}")

    def _replay(self, index: int) -> None:
        if outcome := self._outcomes[index]:
            raise outcome

    def _skipped_item(self, claimed: list[str], chosen: list[str]) -> list[Any]:
        run = new_report("", self._options).run
        run.shard = (1, 1)
        left_out = "; ".join(not_run(run, [op for op in claimed if op not in chosen]))
        return [pytest.param(None, id="not-run", marks=pytest.mark.skip(f"Not run: {left_out}."))] if left_out else []

    def items(self) -> list[Any]:
        with resolved(self._target, self._settings) as target, Session(target, self._options) as session:
            claimed = list(session.claimed_ops())
        chosen, shards = self._options.chosen_among(claimed), self._shards
        items = [
            pytest.param(partial(self._check, op, index), id=op if shards == 1 else f"{op}-{index}of{shards}")
            for op in chosen
            for index in range(1, shards + 1)
        ]
        for index, cause in enumerate(self._causes):
            reason = (
                f"{cause.clause}: {cause.reason or 'it is in the baseline'}; if it now passes, run --update-baseline"
            )
            known = pytest.mark.xfail(strict=True, raises=KnownFailure, reason=printable(reason))
            name = f"{cause.op}-known-{cause.entries[0].id}"
            items.append(pytest.param(partial(self._replay, index), id=name, marks=known))
        return items + self._skipped_item(claimed, chosen)


def conformance_tests(
    target: AnyTarget, *, settings: Mapping[str, Any] | None = None, shards: int = 1, **options: Unpack[CaseOptions]
) -> Callable[..., None]:
    """Makes a test function, to be given a name that starts with `test_`.

    It has an item for each claimed op and shard, a strict expected failure for each known cause, and a skipped item
    that names whatever the options leave out.
    """

    @pytest.mark.parametrize("item", _Suite(target, settings, options, shards).items())
    def test_conformance(item: Callable[[], None]) -> None:
        item()

    return test_conformance
