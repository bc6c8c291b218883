"""The report in a terminal. Everything is printed as `Text`, so nothing is ever read as markup."""

from collections import Counter
from collections.abc import Iterable
from io import StringIO

import msgspec
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from labelspec._support.text import counted, excerpt, printable
from labelspec.report.presentation import present
from labelspec.report.record import Counts, Failure, OpResult, Report, Tally
from labelspec_tables import CLAUSES

STYLES = {"pass": "green", "known": "yellow", "advice": "yellow", "fail": "bold red", "error": "bold yellow"}


def text(content: str, style: str = "") -> Text:
    return Text(printable(content), style)


def grid(rows: Iterable[Iterable[Text]], columns: int, indent: int = 2) -> Padding:
    table = Table.grid(padding=(0, 2))
    for _ in range(columns):
        table.add_column(overflow="fold")
    for row in rows:
        table.add_row(*row)
    return Padding(table, (0, 0, 0, indent), expand=False)


def clause_verdict(clause: str, tally: Tally) -> str:
    if tally.failed:
        return "advice" if clause in CLAUSES and CLAUSES[clause].level == "should" else "fail"
    return "known" if tally.known else "pass"


def tally_text(tally: Tally) -> str:
    if tally.failed or tally.known:
        return f"{tally.failed or tally.known:,} of {counted(tally.decided, 'case')}"
    return counted(tally.passed, "case")


def counts_text(counts: Counts) -> str:
    shown = (name for name in Counts.__struct_fields__ if name not in ("known", "uncovered") or getattr(counts, name))
    return ", ".join(f"{getattr(counts, name):,} {name}" for name in shown)


def _print_op(console: Console, result: OpResult) -> None:
    claims = f" {msgspec.json.encode(result.claims).decode()}" if result.claims else ""
    reach = f", up to {result.reach}" if result.largest else ""
    console.print(text(result.op, "bold") + text(f"{claims}: {counts_text(result.counts)}{reach}"), soft_wrap=True)
    verdicts = {clause: clause_verdict(clause, tally) for clause, tally in result.clauses.items()}
    # The protocol's clauses are the same for every op, so those that pass share a line.
    quiet = [clause for clause in verdicts if clause.startswith("protocol.") and verdicts[clause] == "pass"]
    rows = [(verdicts[c], c, tally_text(tally)) for c, tally in result.clauses.items() if c not in quiet]
    if quiet:
        rows.append(("pass", "protocol.*", counted(len(quiet), "clause")))
    console.print(grid(((text(v, STYLES[v]), text(clause), text(n, "dim")) for v, clause, n in rows), 3))
    for warning, times in list(result.warnings.items())[:3]:
        console.print(text(f"  warned on {counted(times, 'case')}: {excerpt(warning)}", "yellow"), soft_wrap=True)
    console.print()


def print_failure(console: Console, failure: Failure) -> None:
    view, style = present(failure), STYLES["advice" if failure.kind == "advice" else "fail"]
    heading = f" in {failure.op}: {failure.kind}, on {counted(failure.count, 'case')}"
    console.print(text(failure.clause, style) + text(heading, "bold"), soft_wrap=True)
    console.print(grid([(text("Rule", "dim"), text(view.statement)), (text("Found", "dim"), text(failure.detail))], 2))
    console.print()
    given = [*view.given, *([("", view.caption)] if view.caption else [])]
    console.print(grid(((text(name, "dim"), text(value)) for name, value in given), 2, indent=4))
    console.print()
    rows = [(text(""), text("expected", "dim"), text("observed", "dim"))]
    rows += [
        (text(name, "dim"), text(right), text(got, "" if got == right else "red"))
        for name, right, got in view.comparison
    ]
    if view.omitted:
        rows.append((text("…"), text(counted(view.omitted, "more row")), text("")))
    console.print(grid(rows, 3, indent=4))
    console.print()
    for label, remark in view.remarks():
        console.print(text(f"  {label}: ", "dim") + text(remark), soft_wrap=True)
    console.print()


def failure_text(failure: Failure) -> str:
    plain = StringIO()
    print_failure(Console(file=plain, width=100, color_system=None), failure)
    return "\n".join(line.rstrip() for line in plain.getvalue().rstrip().splitlines())


def suggestions(report: Report) -> Iterable[str]:
    for op, claims in report.suggested_claims.items():
        stated = msgspec.json.encode({op: claims}).decode()
        yield f"{op} follows another definition, and passes under the claims {stated}. Declare them if that is meant."


def stale_lines(report: Report) -> Iterable[str]:
    for (op, clause, reason), count in Counter(
        (entry.op, entry.clause, entry.reason) for entry in report.stale
    ).items():
        yield (
            f"Stale: {clause} in {op}, on {counted(count, 'case')}: {reason}." if clause else f"Stale: {op}: {reason}."
        )


def _closing_lines(report: Report) -> Iterable[Text]:
    shown = {(f.op, clause) for f in report.failures for clause in (f.clause, *(also.clause for also in f.also))}
    failing = (
        (result.op, c)
        for result in report.ops
        for c, tally in result.clauses.items()
        if clause_verdict(c, tally) == "fail"
    )
    if others := dict.fromkeys(clause for op, clause in failing if (op, clause) not in shown):
        yield text(f"Other cases of the causes above also break {', '.join(others)}.", "dim")
    yield from (text(line, "yellow") for line in stale_lines(report))
    yield from (text(f"Baseline: {change}", "yellow") for change in report.baseline_changes)
    if report.verdict != "pass":
        yield from (
            text(f"standard error | {excerpt(line)}", "dim") for line in report.stderr.strip().splitlines()[-3:]
        )
    if report.unclaimed_ops:
        yield text(f"Not claimed: {', '.join(report.unclaimed_ops)}.", "dim")
    yield from map(text, suggestions(report))
    yield from map(text, report.notes)
    yield from (text(problem, "yellow") for problem in report.problems)
    yield text(report.summary, STYLES[report.verdict]) + text(f" ({report.seconds:.1f} s)", "dim")


def print_report(console: Console, report: Report) -> None:
    candidate = report.candidate
    if candidate.arithmetic:
        how = "replay" if report.run.replay else "frozen vectors" if report.run.frozen else f"seed {report.run.seed}"
        shard_number, shards = report.run.shard
        shard = f", shard {shard_number}/{shards}" if shards > 1 else ""
        title = text(excerpt(f"{candidate.name} {candidate.version}".strip()), "bold")
        console.print(title + text(f" ({excerpt(candidate.arithmetic)}, {how}{shard})"), soft_wrap=True)
        for note in candidate.notes:
            console.print(text(f"Note: {note}", "dim"), soft_wrap=True)
        console.print()
    for result in report.ops:
        _print_op(console, result)
    for failure in (*report.advice, *report.recorded, *report.failures):
        print_failure(console, failure)
    for line in _closing_lines(report):
        console.print(line, soft_wrap=True)
