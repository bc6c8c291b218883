"""The reports of a run's shards as one."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from labelspec._support.errors import LabelspecError
from labelspec._support.files import read_json
from labelspec.report.record import REPORT_VERSION, Counts, Failure, Known, OpResult, Report, Tally
from labelspec.running.verdict import concluded, total
from labelspec_tables import CLAUSES, OPS


def read_report(path: Path) -> Report:
    return read_json(path, Report, "report", REPORT_VERSION)


def _op_result(parts: list[OpResult]) -> OpResult:
    tallies = {clause: [part.clauses[clause] for part in parts if clause in part.clauses] for clause in CLAUSES}
    return replace(
        parts[0],
        counts=total(Counts, (part.counts for part in parts)),
        clauses={clause: total(Tally, found) for clause, found in tallies.items() if found},
        warnings=dict(sum((Counter(part.warnings) for part in parts), Counter[str]())),
        largest=max(part.largest for part in parts),
        too_slow=[rung for part in parts for rung in part.too_slow],
        ran_generated=all(part.ran_generated for part in parts),
        beyond_baseline=sum(part.beyond_baseline for part in parts),
    )


def _one_for_each_cause(failures: Iterable[Failure]) -> list[Failure]:
    smallest: dict[object, Failure] = {}
    for failure in sorted(failures, key=lambda failure: (failure.size, len(str(failure.input)))):
        if kept := smallest.get(failure.cause):
            smallest[failure.cause] = replace(
                kept,
                count=kept.count + failure.count,
                breaking=kept.breaking and failure.breaking and kept.breaking + failure.breaking,
                ordinary=kept.ordinary or failure.ordinary,
            )
        else:
            smallest[failure.cause] = failure
    return list(smallest.values())


def _known(parts: Sequence[Report]) -> list[Known]:
    every = [cause for part in parts for cause in part.known]
    distinct = {cause.id: cause for cause in every}
    return [
        replace(cause, count=sum(each.count for each in every if each.id == cause.id)) for cause in distinct.values()
    ]


def _merged(parts: Sequence[Report]) -> Report:
    results = {op: [result for part in parts for result in part.ops if result.op == op] for op in OPS}
    return replace(
        max(parts, key=lambda part: len(part.ops)),
        seconds=max(part.seconds for part in parts),
        interrupted=any(part.interrupted for part in parts),
        own_fault=any(part.own_fault for part in parts),
        problems=list(dict.fromkeys(problem for part in parts for problem in part.problems)),
        notes=list(dict.fromkeys(note for part in parts for note in part.notes)),
        ops=[_op_result(found) for found in results.values() if found],
        failures=_one_for_each_cause(failure for part in parts for failure in part.failures),
        witnesses=_one_for_each_cause(failure for part in parts for failure in part.witnesses),
        advice=_one_for_each_cause(advice for part in parts for advice in part.advice),
        suggested_claims={op: claims for part in parts for op, claims in part.suggested_claims.items()},
        stale=[entry for part in parts for entry in part.stale],
        known=_known(parts),
        uncovered=_one_for_each_cause(failure for part in parts for failure in part.uncovered),
        stderr=next((part.stderr for part in parts if part.stderr), ""),
    )


def _setting(report: Report) -> object:
    generators = [report.versions.get(name) for name in ("labelspec", "hypothesis")]
    return replace(report.run, shard=(1, report.run.shard[1])), report.candidate.target, generators


def merged_shards(shards: Sequence[Report]) -> Report:
    """A missing shard leaves a problem in the report, so that the verdict cannot be pass."""
    greeted = [
        (shard.candidate, [(result.op, result.claims) for result in shard.ops])
        for shard in shards
        if not shard.problems
    ]
    if any(_setting(shard) != _setting(shards[0]) for shard in shards) or any(one != greeted[0] for one in greeted):
        raise LabelspecError("These reports are not shards of one run: their candidate, options or versions differ.")
    seen, count = Counter(shard.run.shard[0] for shard in shards), shards[0].run.shard[1]
    if repeated := [index for index, times in seen.items() if times > 1]:
        raise LabelspecError(f"Shard {repeated[0]}/{count} is given twice.")
    report = _merged(shards)
    report.run = replace(report.run, shard=(1, 1))
    if len(seen) < count:
        missing = next(index for index in range(1, count + 1) if index not in seen)
        report.problems.append(f"Only {len(seen)} of {count} shards were merged; shard {missing}/{count} is missing.")
    return concluded(report)
