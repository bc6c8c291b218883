"""The report and the comparison as self-contained HTML pages."""

from base64 import b64encode
from collections.abc import Sequence
from typing import Any

import msgspec
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from labelspec._support.text import counted, printable
from labelspec.cases.stored import case_text
from labelspec.report import comparison, terminal
from labelspec.report.drawing import drawing
from labelspec.report.presentation import heading, present, size_text
from labelspec.report.record import Failure, Report, replay_command
from labelspec_tables import CLAUSES


def _as_text(value: Any) -> Any:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _shown(report: Report) -> list[Failure]:
    return [*report.failures, *report.recorded, *report.uncovered, *report.advice, *report.witnesses]


def _render(template: str, reports: Sequence[Report], /, **values: Any) -> bytes:
    numbers = {id(failure): n for n, failure in enumerate((f for report in reports for f in _shown(report)), start=1)}
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        finalize=_as_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        CLAUSES=CLAUSES,
        anchor=lambda failure: f"counterexample-{numbers[id(failure)]}",
        as_json=lambda value: msgspec.json.encode(value).decode(),
        case_text=lambda failure: case_text(failure).decode(),
        case_url=lambda failure: f"data:application/json;base64,{b64encode(case_text(failure)).decode()}",
        cell=comparison.cell,
        heading=heading,
        replay_command=replay_command,
        size_text=size_text,
        stale_lines=terminal.stale_lines,
        standing=comparison.standing,
        counted=counted,
        counts_text=terminal.counts_text,
        drawing=drawing,
        present=present,
        suggestions=terminal.suggestions,
        tally_text=terminal.tally_text,
        title=comparison.title,
    )
    return environment.get_template(template).render(**values).encode()


def report_page(report: Report) -> bytes:
    return _render("report.html", [report], report=report)


def comparison_page(reports: Sequence[Report]) -> bytes:
    return _render("comparison.html", reports, reports=reports, rows=comparison.rows(reports))
