"""`check`, `replay`, `identify` and `adapters`."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar

import typer

from labelspec._support.errors import LabelspecError
from labelspec._support.outputs import Recogniser, is_json_of
from labelspec._support.text import printable
from labelspec.cli.output import HtmlFile, JsonFile, JunitFile, console, status_line
from labelspec.cli.report_files import ReportFiles, ResultFiles
from labelspec.cli.target_options import (
    CommandAfterDashes,
    Settings,
    StartupTimeout,
    TargetName,
    Timeout,
    end_gently_on_signals,
    settings_of,
    target_of,
)
from labelspec.running.options import DEFAULT_SAVE, DEFAULT_STARTUP_TIMEOUT, DEFAULT_TIMEOUT

if TYPE_CHECKING:
    from labelspec.report.identification import Identification

ClaimsFile = Annotated[
    Path | None, typer.Option("--claims", metavar="FILE", help="Judge by these claims, as identify --json writes them.")
]


def _shard(text: str) -> tuple[int, int]:
    if not (parts := re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", text)):
        raise LabelspecError(f"--shard takes I/N, such as 1/4, not {text!r}.")
    return int(parts[1]), int(parts[2])


def check(
    context: typer.Context,
    target: TargetName = None,
    settings: Settings = None,
    claims: ClaimsFile = None,
    only: Annotated[list[str] | None, typer.Option(metavar="OP", help="Judge just this op. Repeatable.")] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Picks the generated cases.")] = 0,
    cases: Annotated[
        int | None, typer.Option(metavar="N", help="Generated cases for each op.  [default: 600 to 3,000, by op]")
    ] = None,
    max_size: Annotated[
        int | None, typer.Option(metavar="N", help="Send no case with more vertices, points or rows. The least is 8.")
    ] = None,
    frozen: Annotated[bool, typer.Option("--frozen", help="Frozen vectors only: the same on every machine.")] = False,
    generated: Annotated[bool, typer.Option("--generated", help="Generated cases only.")] = False,
    timeout: Timeout = DEFAULT_TIMEOUT,
    startup_timeout: StartupTimeout = DEFAULT_STARTUP_TIMEOUT,
    json: JsonFile = None,
    junit: JunitFile = None,
    html: HtmlFile = None,
    baseline: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Known failures. A new or worse one fails, and so does a stale file."),
    ] = None,
    update_baseline: Annotated[
        bool, typer.Option("--update-baseline", help="Record today's failures in the baseline.")
    ] = False,
    shard: Annotated[str, typer.Option(metavar="I/N", help="Judge part I of N of the cases.")] = "1/1",
    jobs: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="Run N copies of the candidate side by side.  [default: 1, or up to 4 for an adapter]"
        ),
    ] = None,
    save: Annotated[Path, typer.Option(metavar="DIR", help="The folder for failing cases.")] = DEFAULT_SAVE,
) -> None:
    """Judge a candidate. It runs with your own rights."""
    files = ReportFiles(target or "", json=json, junit=junit, html=html)
    with files.guarding(baseline, claims), status_line() as status:
        from labelspec.running import api

        end_gently_on_signals()
        try:
            report = api.check(
                target_of(context, target),
                settings=settings_of(settings),
                progress=status,
                claims=claims,
                only=only or (),
                seed=seed,
                cases=cases,
                max_size=max_size,
                frozen=frozen,
                generated=generated,
                timeout=timeout,
                startup_timeout=startup_timeout,
                baseline=baseline,
                update_baseline=update_baseline,
                shard=_shard(shard),
                jobs=jobs,
                save=save,
            )
        except api.Interrupted as interruption:
            report = interruption.report
    files.finish(report)


def replay(
    context: typer.Context,
    case: Annotated[Path, typer.Argument(metavar="CASE.json", help="A saved case, or any object with op and input.")],
    target: TargetName = None,
    settings: Settings = None,
    claims: ClaimsFile = None,
    timeout: Timeout = DEFAULT_TIMEOUT,
    startup_timeout: StartupTimeout = DEFAULT_STARTUP_TIMEOUT,
    json: JsonFile = None,
    junit: JunitFile = None,
    html: HtmlFile = None,
) -> None:
    """Judge one saved case."""
    files = ReportFiles(target or "", json=json, junit=junit, html=html)
    with files.guarding(case, claims):
        from labelspec.candidates.targets import started

        end_gently_on_signals()
        with started(target_of(context, target), settings_of(settings)) as candidate:
            from labelspec.running import api

            report = api.replay(case, candidate, claims=claims, timeout=timeout, startup_timeout=startup_timeout)
    files.finish(report)


class ClaimsFiles(ResultFiles):
    kinds: ClassVar[Mapping[str, tuple[str, Recogniser]]] = {"json": ("a file from identify", is_json_of("claims"))}

    def without_result(self, cause: LabelspecError) -> "Identification":
        from labelspec.report.identification import Identification

        return Identification(verdict="error", summary=cause.message)


class IdentifyCommand(CommandAfterDashes):
    files = ClaimsFiles


def identify(
    context: typer.Context,
    target: TargetName = None,
    settings: Settings = None,
    only: Annotated[list[str] | None, typer.Option(metavar="OP", help="Probe just this op. Repeatable.")] = None,
    timeout: Timeout = DEFAULT_TIMEOUT,
    startup_timeout: StartupTimeout = DEFAULT_STARTUP_TIMEOUT,
    json: Annotated[
        Path | None, typer.Option("--json", metavar="FILE", help="Write the claims, for check --claims.")
    ] = None,
) -> None:
    """Say what a candidate computes, and which claims describe it."""
    files = ClaimsFiles(json=json)
    with files.guarding(), status_line() as status:
        from labelspec.candidates.targets import started

        end_gently_on_signals()
        with started(target_of(context, target), settings_of(settings), tiny_inputs=True) as candidate:
            from labelspec.report.identification import print_identification
            from labelspec.running import api

            found = api.identify(
                candidate, only=only or (), timeout=timeout, startup_timeout=startup_timeout, progress=status
            )
    files.write(found)
    print_identification(console(), found)
    raise typer.Exit(found.exit_status)


def adapters() -> None:
    """List the candidates that can be checked by name."""
    from labelspec.candidates.adapters import adapters as known

    for name, adapter in known().items():
        missing = "" if adapter.installed else f"  (needs: {adapter.install_command})"
        print(printable(f"{name:<16}{adapter.summary}{missing}"))
