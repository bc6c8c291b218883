"""`compare` and `merge`."""

from pathlib import Path
from typing import Annotated

import typer

from labelspec._support.outputs import OutputFile, require_apart
from labelspec.cli.output import HtmlFile, JsonFile, JunitFile, console
from labelspec.cli.report_files import ReportFiles, ReportingCommand, is_page

Reports = Annotated[list[Path], typer.Argument(metavar="REPORT.json", help="Reports from check --json.")]


def _is_a_whole_report(path: Path) -> bool:
    """`merge --json 1.json 2.json`, with the output's name forgotten, must not cost the first shard."""
    from labelspec.running.merging import read_report

    _, is_a_report = ReportFiles.kinds["json"]
    return is_a_report(path) and read_report(path).run.shard[1] == 1


class MergedFiles(ReportFiles):
    kinds = {**ReportFiles.kinds, "json": ("the report of a whole run", _is_a_whole_report)}  # noqa: RUF012


class MergeCommand(ReportingCommand):
    files = MergedFiles


def compare(reports: Reports, html: HtmlFile = None) -> None:
    """Show reports side by side, clause by clause."""
    from labelspec.report.comparison import print_comparison
    from labelspec.report.pages import comparison_page
    from labelspec.running.merging import read_report

    page = OutputFile(html, "a page from labelspec", is_page) if html else None
    if page:
        require_apart(page, reports)
    records = list(map(read_report, reports))
    if page:
        page.write(comparison_page(records))
    print_comparison(console(), records)


def merge(reports: Reports, json: JsonFile = None, junit: JunitFile = None, html: HtmlFile = None) -> None:
    """Join the reports of a run's shards into one verdict."""
    from labelspec.running.merging import merged_shards, read_report

    files = MergedFiles(json=json, junit=junit, html=html)
    with files.guarding(*reports):
        report = merged_shards(list(map(read_report, reports)))
    files.finish(report)
