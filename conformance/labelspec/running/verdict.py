"""Opens a report, and closes it with the verdict."""

import platform
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from typing import TypeVar

import msgspec
from msgspec.structs import astuple

from labelspec._support.errors import LabelspecError
from labelspec._support.text import counted, encodable
from labelspec.ops.claims import narrowing_claims
from labelspec.report.record import REPORT_VERSION, Counts, Identity, Report, Run, Stale, Tally, Verdict
from labelspec.running.options import Options

T = TypeVar("T", bound=Tally)

_NOW = {
    Stale.PASSES: ("now passes", "now pass"),
    Stale.MILDER: ("now fails less badly", "now fail less badly"),
    Stale.DIFFERENT: ("now fails differently", "now fail differently"),
    Stale.UNSENDABLE: ("can no longer be sent", "can no longer be sent"),
    Stale.UNCLAIMED: ("is in an op that is no longer claimed", "are in an op that is no longer claimed"),
}


def new_report(target: str, options: Options) -> Report:
    baseline = encodable(str(options.baseline)) if options.baseline else None
    versions = {name: version(name) for name in ("labelspec", "hypothesis", "sympy", "python-flint")}
    return Report(
        format="labelspec-report",
        version=REPORT_VERSION,
        candidate=Identity(target, "", "", target),
        versions=versions | {"python": platform.python_version()},
        run=Run(
            options.seed,
            options.cases,
            list(options.only),
            options.frozen,
            options.generated,
            baseline,
            options.shard,
            max_size=options.max_size,
        ),
    )


def total(kind: type[T], tallies: Iterable[T]) -> T:
    return kind(*map(sum, zip(*map(astuple, tallies), strict=True)))


def not_run(run: Run, skipped_ops: list[str], cut_ops: Sequence[str] = ()) -> Iterator[str]:
    if skipped_ops:
        yield f"the claimed {'op' if len(skipped_ops) == 1 else 'ops'} {', '.join(skipped_ops)}"
    if run.generated or run.replay:
        yield "the frozen vectors"
    if run.frozen or run.replay or run.cases == 0:
        yield "generated cases"
    elif cut_ops:
        yield f"some generated cases for {', '.join(cut_ops)}, where a known fault made them too costly"
    if run.max_size:
        yield f"cases of a size above {run.max_size:,}"
    index, count = run.shard
    if count > 1:
        yield f"every shard but {index}/{count}"


def _reach(report: Report) -> str:
    """Where ops got to different sizes, the greatest alone would overstate the others."""
    reached = sorted((result for result in report.ops if result.largest), key=lambda result: result.largest)
    if not reached:
        return ""
    least, greatest = reached[0], reached[-1]
    lowest = f" ({least.reach} for {least.op})" if least.largest < greatest.largest else ""
    return f", up to {greatest.reach}{lowest}"


def _staleness(stale: list[Stale]) -> Iterator[str]:
    reasons = Counter(entry.reason.partition(":")[0] for entry in stale if entry.id)
    for reason, count in reasons.items():
        singular, plural = _NOW.get(reason, ("has changed", "have changed"))
        yield f"{counted(count, 'known failure')} {singular if count == 1 else plural}"
    yield from (f"in {entry.op}, {entry.reason}" for entry in stale if not entry.id)


def _beyond_the_baseline(report: Report) -> str:
    ops = [result for result in report.ops if result.beyond_baseline]
    if not ops:
        return ""
    cases, failed = sum(result.beyond_baseline for result in ops), report.counts.uncovered
    names = ", ".join(result.op for result in ops)
    outcome = f"{failed:,} failed, which may be the known faults' doing and is not counted" if failed else "all passed"
    return f" The baseline cannot speak for {counted(cases, 'case')} of {names}: they ran, and {outcome}."


def _verdict(report: Report) -> tuple[Verdict, str]:
    counts, cases = report.counts, counted(report.cases, "case")
    if report.own_fault:
        return "error", "Could not be judged, through a fault in labelspec."
    if report.failures or counts.failed:
        newly = " anew, or in a worse way than the baseline says" if report.run.baseline else ""
        return "fail", f"Does not conform: {counts.failed:,} of {cases} failed{newly}{_reach(report)}."
    if report.stale:
        none_new = "; none is new" if all(entry.id for entry in report.stale) else "; no failure is new"
        if report.problems or any(entry.reason == Stale.OUTDATED for entry in report.stale):
            none_new = ""
        return "fail", f"The baseline is stale: {'; '.join(_staleness(report.stale))}{none_new}."
    if report.problems:
        return "error", "Could not be judged."
    # One shard of many may get no case of an op. The merged report must have one.
    empty = [result.op for result in report.ops if not result.counts.decided and report.run.shard[1] == 1]
    if empty or not report.cases:
        return "error", f"Could not be judged: no case of {', '.join(empty) or 'any op'} was decided."
    if counts.known:
        return "pass", f"Fails only as its baseline says: {counts.known:,} of {cases}{_reach(report)}."
    return "pass", f"Conforms on {cases}{_reach(report)}."


def _narrowed(report: Report) -> Iterator[str]:
    for result in report.ops:
        claims = narrowing_claims(result.op, result.claims)
        if stated := ", ".join(f"{name} {msgspec.json.encode(value).decode()}" for name, value in claims.items()):
            yield f"{result.op}: {stated}"


def concluded(report: Report) -> Report:
    report.counts = total(Counts, (result.counts for result in report.ops))
    report.cases = report.counts.decided
    report.failures.sort(key=lambda failure: failure.urgency)
    cut_ops = [result.op for result in report.ops if not result.ran_generated]
    report.not_run = list(not_run(report.run, report.skipped_ops, cut_ops))
    report.verdict, report.summary = _verdict(report)
    if report.verdict != "error":
        report.summary += _beyond_the_baseline(report)
    if report.not_run and report.verdict != "error":
        report.summary += f" Not run: {'; '.join(report.not_run)}."
    slow = [
        f"{result.op} at {' and '.join(dict.fromkeys(result.too_slow))}" for result in report.ops if result.too_slow
    ]
    if slow and report.verdict != "error":
        report.summary += f" Too slow for some large cases, which is no failure: {'; '.join(slow)}."
    if (narrowed := "; ".join(_narrowed(report))) and report.verdict != "error":
        report.summary += f" Claims narrow the inputs of {narrowed}."
    if report.stale and report.update_command and not report.failures:
        report.summary += f" To accept this, run: {report.update_command}"
    return report


def failed_to_start(target: str, problem: LabelspecError) -> Report:
    report = new_report(encodable(target), Options())
    report.problems.append(problem.on_one_line())
    return concluded(report)
