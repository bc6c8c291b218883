"""One process's part of a check: it sends its share of the cases, and keeps a ledger for each op."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeAlias

from labelspec._support.errors import LabelspecError, describe
from labelspec._support.text import FIRST_FAILURE, excerpt
from labelspec.cases.case import Case, NotSent
from labelspec.ops.base import AnyOp
from labelspec.running.climb import climb, climbs, extent_in_words, is_too_slow
from labelspec.running.expected import Expected
from labelspec.running.ledger import Ledger
from labelspec.running.options import Options
from labelspec.running.plan import Plan
from labelspec.running.results import Failed, Passed
from labelspec.running.session import Session

Progress: TypeAlias = Callable[[str], None]

_MOST_BREAKDOWNS = 4
_MOST_BREAKDOWNS_RECORDED = 400
_HANG_COUNTS_AS = 40
_MOST_OPS_THAT_HANG = 2
_CASES_BETWEEN_UPDATES = 256


@dataclass
class Part:
    ledgers: dict[str, Ledger] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    interrupted: bool = False
    own_fault: bool = False
    stderr: str = ""

    @property
    def may_go_on(self) -> bool:
        return not (self.interrupted or self.own_fault)

    @contextmanager
    def noting_trouble(self) -> Iterator[None]:
        """Whatever ends the work, what was found until then is kept."""
        try:
            yield
        except LabelspecError as problem:
            self.problems.append(problem.on_one_line())
        except KeyboardInterrupt:
            self.problems.append("The run was interrupted.")
            self.interrupted = True
        except Exception as problem:
            self.problems.append(f"This is a fault in labelspec itself, not in the candidate: {describe(problem)}.")
            self.own_fault = True

    def absorb(self, other: "Part") -> None:
        for name, ledger in other.ledgers.items():
            self.ledgers.setdefault(name, Ledger(ledger.op, ledger.expected)).absorb(ledger)
        self.problems += other.problems
        self.interrupted |= other.interrupted
        self.own_fault |= other.own_fault
        self.stderr = self.stderr or other.stderr


def _judge(
    session: Session, planned: Iterable[Case | NotSent], ledger: Ledger, options: Options, progress: Progress
) -> Failed | None:
    """Gives the result at which it gave up, if the candidate broke down too often."""

    def to_send() -> Iterator[Case]:
        for case in planned:
            if isinstance(case, Case):
                yield case
            else:
                ledger.add(case)

    most_breakdowns = _MOST_BREAKDOWNS_RECORDED if options.update_baseline else _MOST_BREAKDOWNS
    breakdowns = Counter[str]()
    for number, result in enumerate(session.results(to_send())):
        if is_too_slow(result):
            # Only a baseline's entry can be large here.
            ledger.too_slow.append(extent_in_words(ledger.op, result.case.input))
            ledger.add(NotSent("left out", "the candidate was too slow for it", result.case.entry))
            continue
        standing = ledger.add(result)
        if standing == "failed" and len(ledger.failing) == 1 and not options.baseline:
            clause, detail = result.violations[0].clause, result.violations[0].detail
            progress(f"{FIRST_FAILURE} in {ledger.op.name}, not yet shrunk: {clause}: {excerpt(detail)}")
        if not isinstance(result, Passed) and result.costly and (standing != "known" or options.update_baseline):
            counted_as = "recorded" if options.update_baseline else standing
            breakdowns[counted_as] += _HANG_COUNTS_AS if result.kind == "hung" else 1
            if breakdowns[counted_as] >= most_breakdowns and (result.case.place or standing != "uncovered"):
                return result
        if number % _CASES_BETWEEN_UPDATES == 0:
            counts = ledger.counts()
            progress(f"{ledger.op.name}: {counts.decided:,} cases, {counts.failed:,} failed")
    return None


def _judge_generated(
    session: Session, plan: Plan, ledger: Ledger, options: Options, progress: Progress
) -> Failed | None:
    last = _judge(session, plan.generated(), ledger, options, progress)
    # Each breakdown costs a restart, so a baseline records the generated cases only up to where it gave up.
    if last and last.case.place and (options.update_baseline or not ledger.expected.covers(last.case)):
        ledger.cut_at = last.case.place.number + 1
        return None
    return last


def judge_ops(
    part: Part, session: Session, ops: Sequence[tuple[AnyOp, Expected]], options: Options, progress: Progress
) -> None:
    """The frozen vectors of every op come first, since most faults show on them."""

    def goes_on(ledger: Ledger, last: Failed | None) -> bool:
        if last:
            part.problems.append(f"{ledger.op.name} was cut short, because the candidate {last.kind} on its cases.")
        hung = sum(any(result.kind == "hung" for result in each.failing) for each in part.ledgers.values())
        if hung >= _MOST_OPS_THAT_HANG and not options.update_baseline:
            raise LabelspecError("The run was stopped, because the candidate keeps hanging.")
        return not last

    plans = {}
    for op, expected in ops:
        ledger = part.ledgers[op.name] = Ledger(op, expected, recording=options.update_baseline)
        plan = Plan(op, options, expected)
        if goes_on(ledger, _judge(session, plan.fixed(), ledger, options, progress)):
            plans[op.name] = plan
    whole = []
    for name, plan in plans.items():
        ledger = part.ledgers[name]
        if goes_on(ledger, _judge_generated(session, plan, ledger, options, progress)):
            whole.append(ledger)
    # Large cases come last, so that none is in the history of a small one.
    for ledger in whole:
        if climbs(ledger.op, options):
            climb(session, ledger, options, progress)
