"""The report as JUnit XML: a suite for each op, and a test for each clause."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

import msgspec

from labelspec._support.text import printable
from labelspec.report.record import OpResult, Report
from labelspec.report.terminal import clause_verdict, counts_text, failure_text, stale_lines, tally_text


def _add(parent: Element, tag: str, body: str | None = None, **attributes: str) -> Element:
    element = SubElement(parent, tag, {name: printable(value) for name, value in attributes.items()})
    element.text = body and "\n".join(map(printable, body.split("\n")))
    return element


def _suite(root: Element, name: str, properties: dict[str, str]) -> Element:
    suite = _add(root, "testsuite", name=name)
    listed = _add(suite, "properties")
    for key, value in properties.items():
        _add(listed, "property", name=key, value=value)
    return suite


def _op_suite(root: Element, report: Report, result: OpResult) -> None:
    counts = {name: str(count) for name, count in msgspec.structs.asdict(result.counts).items()}
    suite = _suite(root, result.op, {"claims": msgspec.json.encode(result.claims).decode()} | counts)
    for clause, tally in result.clauses.items():
        case, verdict = (
            _add(suite, "testcase", classname=f"labelspec.{result.op}", name=clause),
            clause_verdict(clause, tally),
        )
        if verdict == "fail":
            shown = [f for f in (*report.failures, *report.witnesses) if f.op == result.op and clause in f.clauses]
            _add(case, "failure", "\n\n".join(map(failure_text, shown)), message=f"broken on {tally_text(tally)}")
        elif verdict != "pass":
            _add(case, "skipped", message=f"{verdict}: {tally_text(tally)}")


def _run_suite(root: Element, report: Report) -> None:
    """The verdict is a test too, so that a run that judged nothing is never green."""
    candidate = report.candidate
    facts = {"candidate": candidate.name, "version": candidate.version, "arithmetic": candidate.arithmetic}
    facts |= {
        "seed": str(report.run.seed),
        "counts": counts_text(report.counts),
        "unclaimed ops": ", ".join(report.unclaimed_ops),
    }
    suite = _suite(root, "run", facts | {f"{name} version": number for name, number in report.versions.items()})
    case = _add(suite, "testcase", classname="labelspec", name="verdict", time=str(report.seconds))
    if report.verdict != "pass":
        reasons = [*report.problems, *stale_lines(report)]
        _add(case, "error" if report.verdict == "error" else "failure", "\n".join(reasons), message=report.summary)
    for part in report.not_run:
        _add(_add(suite, "testcase", classname="labelspec", name=part), "skipped", message="not run")
    _add(suite, "system-err", report.stderr)


def junit_xml(report: Report) -> bytes:
    root = Element("testsuites", name="labelspec", time=str(report.seconds))
    for result in report.ops:
        _op_suite(root, report, result)
    _run_suite(root, report)
    counted_tags = {"tests": "testcase", "failures": "failure", "errors": "error"}
    # The junit-10 schema, which Jenkins enforces, allows `skipped` on a suite but not on the root.
    for element, tags in ((root, counted_tags), *((suite, counted_tags | {"skipped": "skipped"}) for suite in root)):
        for attribute, tag in tags.items():
            element.set(attribute, str(len(list(element.iter(tag)))))
    indent(root)
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True))
