"""A whole check: the cases of every claimed op, a counterexample for each cause, the baseline, and the report."""

import time
from collections.abc import Collection
from pathlib import Path

from labelspec._support.errors import LabelspecError
from labelspec._support.files import require_writable, status_of
from labelspec._support.text import encodable
from labelspec.candidates.targets import Target
from labelspec.cases.baseline import Baseline
from labelspec.cases.baseline_file import read_baseline, write_baseline
from labelspec.cases.stored import write_case
from labelspec.ladder.recipes import LEAST_LARGE_SIZE
from labelspec.ops.base import AnyOp
from labelspec.report.record import Report, Stale, replay_command
from labelspec.running.causes import failure_of
from labelspec.running.expected import Expected
from labelspec.running.gate.accounting import account_for, as_known, update_command
from labelspec.running.gate.resemblance import KnownFaults
from labelspec.running.gate.settling import Settlement
from labelspec.running.gate.updating import updated
from labelspec.running.identifying.suggestion import suggested_claims
from labelspec.running.investigation import Inquiry
from labelspec.running.jobs import judge_ops_in_jobs
from labelspec.running.ledger import Ledger
from labelspec.running.options import Options
from labelspec.running.part import Part, Progress, judge_ops
from labelspec.running.session import Session
from labelspec.running.verdict import concluded, new_report
from labelspec_tables import OPS


def _baseline(options: Options) -> Baseline:
    if options.baseline and options.update_baseline:
        require_writable(options.baseline)
        if not status_of(options.baseline):
            return Baseline()
    return read_baseline(options.baseline) if options.baseline else Baseline()


def _greet(session: Session, options: Options, baseline: Baseline, report: Report) -> list[tuple[AnyOp, Expected]]:
    """Notes in the report who the candidate is, and gives the ops to judge."""
    report.candidate = session.identity
    claimed = session.claimed_ops()
    report.unclaimed_ops = [name for name in OPS if name not in claimed]
    chosen = options.chosen_among(claimed)
    report.skipped_ops = [name for name in claimed if name not in chosen]
    if not options.only and options.owns(0):
        gone = (cause for cause in baseline.causes if cause.op not in claimed)
        report.stale += (
            Stale(entry.op, entry.id, entry.clause, Stale.UNCLAIMED) for cause in gone for entry in cause.entries
        )
    return [(claimed[name], Expected.of(claimed[name], baseline)) for name in chosen]


def _set_unrelated_warnings_aside(ledger: Ledger, session: Session) -> None:
    """A baseline's own finding stands, since a part of the cases could give another."""
    coverage, unrelated = ledger.expected.coverage, ledger.warning_counts.unrelated()
    if coverage:
        unrelated = (unrelated | set(coverage.unrelated_warnings)) - set(coverage.related_warnings)
    session.unrelated_warnings[ledger.op.name] = unrelated
    ledger.ignore_warnings(unrelated)


def _update_baseline(
    before: Baseline, settlements: list[Settlement], session: Session, options: Options, part: Part, report: Report
) -> bool:
    """Says whether the file was written."""
    assert options.baseline
    if not part.problems and all(ledger.counts().decided for ledger in part.ledgers.values()):
        with part.noting_trouble():
            baseline, recorded, changes = updated(before, settlements, session, options)
            write_baseline(options.baseline, baseline)
            report.recorded, report.stale = recorded, []
            report.baseline_changes = changes or ["Nothing was added or dropped."]
            report.known = [as_known(cause, cause.count) for cause in baseline.causes]
            return True
    part.problems.append(encodable(f"{options.baseline} was left as it was, because the run was not whole."))
    return False


def _save_failures(report: Report, folder: Path, with_given_claims: Collection[str]) -> None:
    """A folder that cannot be written costs the files, never the verdict."""
    # A witness may be a counterexample's own input, and then the file is the counterexample's.
    for failure in (*report.witnesses, *report.failures, *report.recorded, *report.uncovered):
        path = folder / failure.file_name
        try:
            write_case(path, failure)
        except LabelspecError as problem:
            report.notes.append(f"{problem.message} Choose another folder for failing cases with --save.")
            return
        failure.file = encodable(str(path))
        failure.replay = replay_command(failure.file, report.candidate, with_claims=failure.op in with_given_claims)


def _how_to_go_further(part: Part, options: Options) -> list[str]:
    dense = [
        name
        for name, ledger in part.ledgers.items()
        if getattr(ledger.op.claims, "graph", None) == "dense"
        and not (ledger.op.arithmetic.exact or ledger.op.claims.max_size or options.max_size or ledger.failing)
        and ledger.largest >= LEAST_LARGE_SIZE
    ]
    return (
        [f'The claim graph "sparse" would take {", ".join(dense)} past 70,000 vertices, with W in compressed rows.']
        if dense
        else []
    )


def run_check(target: Target, options: Options, progress: Progress) -> Report:
    started, baseline = time.monotonic(), _baseline(options)
    report, part, recorded = new_report(target.words, options), Part(), False
    with Session(target, options) as session:
        with part.noting_trouble():
            ops = _greet(session, options, baseline, report)
            if options.jobs == 1:
                judge_ops(part, session, ops, options, progress)
            else:
                judge_ops_in_jobs(part, session, ops, options, progress)
        for ledger in part.ledgers.values():
            _set_unrelated_warnings_aside(ledger, session)
        settlements = [Settlement(ledger, session) for ledger in part.ledgers.values() if options.baseline]
        with part.noting_trouble():
            for settlement in settlements if part.may_go_on else ():
                settlement.run(options)
        if options.update_baseline:
            progress("recording the failures")
            recorded = _update_baseline(baseline, settlements, session, options, part, report)
        inquiries = {name: Inquiry([] if recorded else ledger.failing) for name, ledger in part.ledgers.items()}
        with part.noting_trouble():
            for name, ledger in part.ledgers.items() if part.may_go_on and not recorded else ():
                progress(f"{name}: shrinking")
                avoiding = KnownFaults(ledger).might_explain if ledger.known else None
                inquiries[name].refine(session, avoiding)
                report.witnesses += inquiries[name].witnesses(session, avoiding)
                claims = None if options.baseline else suggested_claims(session, ledger, options.max_size)
                if claims is not None:
                    report.suggested_claims[name] = claims

    for name, ledger in part.ledgers.items():
        report.ops.append(ledger.summary(inquiries[name].failures, recorded=recorded))
        report.failures += inquiries[name].failures
        report.advice += map(failure_of, ledger.advised[:1])
    if options.baseline and not recorded:
        report.update_command = update_command(baseline, options, target.words)
        for settlement in settlements:
            account_for(settlement, options, report)
    report.notes += _how_to_go_further(part, options)
    report.problems = list(dict.fromkeys(part.problems))
    report.interrupted, report.own_fault = part.interrupted, part.own_fault
    report.stderr = part.stderr or session.stderr
    if options.save:
        _save_failures(report, options.save, options.claims)
    report.seconds = round(time.monotonic() - started, 2)
    return concluded(report)
