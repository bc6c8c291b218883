"""Several candidates by clauses."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.table import Table

from labelspec._support.text import excerpt
from labelspec.judging.findings import KINDS
from labelspec.ops import op_class
from labelspec.report.record import Failure, Report
from labelspec.report.terminal import STYLES, clause_verdict, text
from labelspec_tables import CLAUSES, OPS

_SHORT_KINDS = {"silently wrong": "silent", "wrong with a warning": "warned"}
LEGEND = (
    "silent: wrong with no warning. warned: wrong, with a warning. refused: it raised or returned an error. "
    "known: it fails as its baseline says. pass*: it passed, in a run that left cases out. "
    "–: the op is not claimed. ·: no case tested the clause."
)


@dataclass(frozen=True)
class Cell:
    word: str
    style: str = ""
    failure: Failure | None = None


@dataclass(frozen=True)
class Row:
    op: str
    clause: str
    cells: list[Cell]


def _left_out_cases(report: Report) -> bool:
    """A run of some ops alone still judges those in full."""
    cases, ops = report.run.cases, [result.op for result in report.ops if result.op in OPS]
    has_few_cases = cases is not None and any(cases < op_class(op).default_cases for op in ops)
    return has_few_cases or bool(report.problems) or len(report.not_run) > bool(report.skipped_ops)


def standing(report: Report) -> Cell:
    """Only a whole run with no known failure gets a plain pass."""
    if report.verdict != "pass":
        return Cell("stale baseline" if report.stale and not report.failures else report.verdict, report.verdict)
    if report.counts.known or report.counts.uncovered:
        return Cell("known failures", "known")
    return Cell("pass*", "partial") if report.not_run or _left_out_cases(report) else Cell("pass", "pass")


def cell(report: Report, op: str, clause: str) -> Cell:
    result = next((result for result in report.ops if result.op == op), None)
    if result is None or clause not in result.clauses:
        return Cell("–" if op in report.unclaimed_ops else "·")
    verdict = clause_verdict(clause, result.clauses[clause])
    if verdict == "pass":
        return Cell("pass*", "partial") if _left_out_cases(report) else Cell("pass", "pass")
    shown = (*report.failures, *report.witnesses, *report.recorded, *report.advice)
    breaking = [failure for failure in shown if failure.op == op and clause in failure.clauses]
    found = min(breaking, key=lambda failure: (KINDS.index(failure.kind), failure.clause != clause), default=None)
    if verdict != "fail" or not found:
        return Cell(verdict, verdict, found)
    return Cell(_SHORT_KINDS.get(found.kind, found.kind), verdict, found)


def rows(reports: Sequence[Report]) -> list[Row]:
    every = (Row(op, clause, [cell(report, op, clause) for report in reports]) for op in OPS for clause in CLAUSES)
    return [
        row
        for row in every
        if any(
            c.style and (c.style not in ("pass", "partial") or not row.clause.startswith("protocol."))
            for c in row.cells
        )
    ]


def title(report: Report) -> str:
    return excerpt(f"{report.candidate.name} {report.candidate.version}".strip(), 60)


def print_comparison(console: Console, reports: Sequence[Report]) -> None:
    table = Table(box=SIMPLE_HEAD, pad_edge=False)
    table.add_column(text("clause"), no_wrap=True)
    for number, report in enumerate(reports, start=1):
        table.add_column(text(str(number)), no_wrap=True)
        settings = "" if report.candidate.target == report.candidate.name else f"  ({excerpt(report.candidate.target)})"
        console.print(
            text(f"{number}  {title(report)}{settings}: ") + text(report.summary, STYLES[report.verdict]),
            soft_wrap=True,
        )
    shown: dict[int, tuple[str, Failure]] = {}
    op = None
    for row in rows(reports):
        if row.op != op:
            table.add_row(text(op := row.op, "bold"))
        table.add_row(text(f"  {row.clause}"), *(text(c.word, STYLES.get(c.style, "dim")) for c in row.cells))
        shown |= {
            id(c.failure): (title(report), c.failure) for c, report in zip(row.cells, reports, strict=True) if c.failure
        }
    # A table wider than the terminal runs over, since cut cells would hide verdicts.
    table.width = console.measure(table, options=console.options.update_width(10_000)).maximum
    console.print(table, crop=False, width=table.width)
    console.print(text(LEGEND, "dim"))
    for name, failure in shown.values():
        line = f"{name}, {failure.op}, {failure.clause}: {failure.detail}"
        console.print(text(line) + text(f"  ({failure.replay})" if failure.replay else "", "dim"), soft_wrap=True)
