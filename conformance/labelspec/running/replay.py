"""One saved case, judged again."""

import time

from labelspec._support.errors import LabelspecError
from labelspec.candidates.targets import Target
from labelspec.cases.case import NotSent, stored_case
from labelspec.cases.stored import SavedCase
from labelspec.judging.admission import Inconclusive
from labelspec.ops import op_class
from labelspec.ops.base import AnyOp
from labelspec.report.record import Report
from labelspec.running.causes import failure_of
from labelspec.running.climb import is_too_slow
from labelspec.running.ledger import Ledger
from labelspec.running.options import Options
from labelspec.running.session import Session
from labelspec.running.verdict import concluded, new_report


def _claimed(ops: dict[str, AnyOp], name: str) -> AnyOp:
    if op_class(name).name not in ops:
        raise LabelspecError(f"The candidate does not claim {name}.")
    return ops[name]


def _judge(session: Session, saved: SavedCase, report: Report) -> None:
    ops = session.claimed_ops()
    ledger = Ledger(_claimed(ops, saved.op))
    report.skipped_ops = [name for name in ops if name != saved.op]
    try:
        case = stored_case(ledger.op, saved.input, saved.related)
        history = [(step.op, stored_case(_claimed(ops, step.op), step.input).wire) for step in saved.history]
    except Inconclusive as reason:
        ledger.add(NotSent("inconclusive", str(reason)))
        report.problems.append(f"The case is inconclusive in {session.hello.arithmetic}: {reason}.")
    else:
        if is_too_slow(result := session.ask_afresh(case, history)):
            raise LabelspecError("The candidate was too slow for this large case.", "Raise --timeout.")
        ledger.add(result)
        if result.violations or result.advice:
            failure = failure_of(result, saved.clause)
            failure.history = saved.history
            (report.failures if result.violations else report.advice).append(failure)
    report.ops.append(ledger.summary())


def run_replay(target: Target, saved: SavedCase, options: Options) -> Report:
    started, report = time.monotonic(), new_report(target.words, options)
    report.run.replay = True
    with Session(target, options) as session:
        report.candidate = session.identity
        _judge(session, saved, report)
    report.stderr, report.seconds = session.stderr, round(time.monotonic() - started, 2)
    return concluded(report)
