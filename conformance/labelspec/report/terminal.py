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
from labelspec.report.output_table import OutputRow
from labelspec.report.presentation import heading, input_text, present, size_text
from labelspec.report.record import Counts, Failure, OpResult, Report, Tally
from labelspec_tables import CLAUSES

STYLES = {
    "pass": "green",
    "partial": "yellow",
    "known": "yellow",
    "advice": "yellow",
    "fail": "bold red",
    "error": "bold yellow",
}
_MOST_IN_FULL = 3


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
        return f"{tally.failed or tally.known:,} of {counted(tally.decided, 'case')} that test it"
    return counted(tally.passed, "case")


def counts_text(counts: Counts) -> str:
    shown = (name for name in Counts.__struct_fields__ if name not in ("known", "uncovered") or getattr(counts, name))
    return ", ".join(f"{getattr(counts, name):,} {name}" for name in shown)


def _print_op(console: Console, result: OpResult, *, in_brief: bool) -> None:
    claims = f" {msgspec.json.encode(result.claims).decode()}" if result.claims and not in_brief else ""
    reach = f", up to {result.reach}" if result.largest else ""
    console.print(text(result.op, "bold") + text(f"{claims}: {counts_text(result.counts)}{reach}"), soft_wrap=True)
    verdicts = {clause: clause_verdict(clause, tally) for clause, tally in result.clauses.items()}
    # The protocol's clauses are the same for every op, so those that pass share a line.
    quiet = [c for c in verdicts if verdicts[c] == "pass" and (in_brief or c.startswith("protocol."))]
    rows = [(verdicts[c], c, tally_text(tally)) for c, tally in result.clauses.items() if c not in quiet]
    if quiet and not in_brief:
        rows.append(("pass", "protocol.*", counted(len(quiet), "clause")))
    if rows:
        console.print(grid(((text(v, STYLES[v]), text(clause), text(n, "dim")) for v, clause, n in rows), 3))
    if not in_brief:
        for warning, times in list(result.warnings.items())[:3]:
            console.print(text(f"  warned on {counted(times, 'case')}: {excerpt(warning)}", "yellow"), soft_wrap=True)
        console.print()


def _print_remarks(console: Console, remarks: Iterable[tuple[str, str]]) -> None:
    for label, remark in remarks:
        console.print(text(f"  {label}: ", "dim") + text(remark), soft_wrap=True)
    console.print()


def _print_heading(console: Console, failure: Failure, number: int | None) -> None:
    style, start = STYLES["advice" if failure.kind == "advice" else "fail"], f"{number}. " if number else ""
    console.print(text(start, "bold") + text(failure.clause, style) + text(heading(failure), "bold"), soft_wrap=True)


def _observed(row: OutputRow) -> Text:
    return Text().join(text(piece.text, "bold red" if piece.is_wrong else "") for piece in row.observed)


def print_failure(console: Console, failure: Failure, number: int | None = None) -> None:
    view = present(failure)
    _print_heading(console, failure, number)
    console.print(grid([(text("Rule", "dim"), text(view.statement)), (text("Found", "dim"), text(failure.detail))], 2))
    console.print()
    given = [*view.given, *([("", view.caption)] if view.caption else [])]
    console.print(grid(((text(name, "dim"), text(value)) for name, value in given), 2, indent=4))
    console.print()
    # A log has no colour, so a wrong row has a sign too.
    rows = [(text(" "), text(""), text("expected", "dim"), text("observed", "dim"))]
    rows += [
        (text("✗" if row.is_wrong else "", "red"), text(row.name, "dim"), text(row.expected), _observed(row))
        for row in view.comparison
    ]
    console.print(grid(rows, 4, indent=1))
    if view.omitted:
        console.print(text(f"    {view.omitted}", "dim"))
    console.print()
    _print_remarks(console, [*view.remarks(), *view.commands()])


def _print_causes(console: Console, failures: list[Failure]) -> None:
    names = ("", "op", "clause", "kind", "cases", "smallest", "input")
    rows = [[text(name, "dim") for name in names]]
    for number, failure in enumerate(failures, start=1):
        facts = (failure.kind, f"{failure.count:,}", size_text(failure), input_text(failure))
        rows.append([text(f"{number}."), text(failure.op), text(failure.clause, STYLES["fail"]), *map(text, facts)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    # A row runs over a narrow terminal, since folded names could not be read.
    for row in rows:
        line = Text("  ").join(cell + " " * (width - len(cell)) for cell, width in zip(row, widths, strict=True))
        line.rstrip()
        console.print(line, soft_wrap=True)
    console.print()


def _print_failures(console: Console, failures: list[Failure]) -> None:
    for number, failure in enumerate(failures, start=1):
        if number <= _MOST_IN_FULL:
            print_failure(console, failure, number)
        else:
            _print_heading(console, failure, number)
            remarks = {"Found": failure.detail, "Likely cause": failure.hint, "Replay": failure.replay}
            _print_remarks(console, ((label, remark) for label, remark in remarks.items() if remark))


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


def known_lines(report: Report) -> Iterable[str]:
    for cause in report.known if not (report.baseline_changes or report.failures) else ():
        reason = f" {cause.reason}" if cause.reason else ""
        if cause.count:
            yield f"Known: {cause.clause} in {cause.op}: {cause.kind}, on {counted(cause.count, 'case')}.{reason}"


def uncovered_lines(report: Report) -> Iterable[str]:
    for failure in report.uncovered:
        replay = f" Replay: {failure.replay}" if failure.replay else ""
        yield f"Not counted, but unlike any known failure: {failure.clause}{heading(failure)}.{replay}"


def _closing_lines(report: Report) -> Iterable[Text]:
    shown = {(failure.op, clause) for failure in report.failures for clause in failure.clauses}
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
    yield from map(text, known_lines(report))
    yield from (text(line, "yellow") for line in uncovered_lines(report))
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
        console.print()
    failures = report.failures or sorted(report.recorded, key=lambda failure: failure.urgency)
    if failures:
        _print_causes(console, failures)
        _print_failures(console, failures)
    for advice in report.advice:
        print_failure(console, advice)
    for result in report.ops:
        _print_op(console, result, in_brief=bool(failures))
    if failures:
        console.print()
    for note in candidate.notes:
        console.print(text(f"Note: {note}", "dim"), soft_wrap=True)
    for line in _closing_lines(report):
        console.print(line, soft_wrap=True)
