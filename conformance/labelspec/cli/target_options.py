"""The ways to name a candidate on the command line."""

import signal
from typing import Annotated, Any

import msgspec
import typer

from labelspec._support.errors import LabelspecError
from labelspec.cli.report_files import ReportingCommand

TargetName = Annotated[
    str | None,
    typer.Argument(
        metavar="TARGET",
        help="A Python file, file.py:object, module:object, or an adapter's name. For a program, give the options "
        "first and end with: -- COMMAND ...",
        show_default=False,
    ),
]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="A setting for the adapter or class, such as tol=1e-9. Repeatable."
    ),
]
Timeout = Annotated[float, typer.Option(metavar="SECONDS", help="The time limit for each case.")]
StartupTimeout = Annotated[float, typer.Option(metavar="SECONDS", help="The time limit for the candidate to start.")]


class CommandAfterDashes(ReportingCommand):
    """The words after `--` are kept apart, since the parser would mix them with the other arguments."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if "--" in args:
            split = args.index("--")
            args, ctx.meta["command"] = args[:split], args[split + 1 :]
        return super().parse_args(ctx, args)


def _setting(assignment: str) -> tuple[str, Any]:
    """A value is read as JSON, or else as a word."""
    key, equals, value = assignment.partition("=")
    if not (key and equals):
        raise LabelspecError(f"--set takes KEY=VALUE, not {assignment!r}.")
    try:
        return key, msgspec.json.decode({"True": "true", "False": "false", "None": "null"}.get(value, value))
    except ValueError:
        return key, value


def settings_of(assignments: list[str] | None) -> dict[str, Any]:
    return dict(map(_setting, assignments or ()))


def target_of(context: typer.Context, name: str | None) -> str | list[str]:
    words: list[str] | None = context.meta.get("command")
    if (name is None) == (words is None):
        raise LabelspecError(
            "Name one candidate: a TARGET, or a command after --.", "`labelspec adapters` lists the names."
        )
    return name if name is not None else words or []


def end_gently_on_signals() -> None:
    """Makes a terminated run end like an interrupted one: the candidate is stopped and the results are kept."""
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) is signal.SIG_DFL:
            signal.signal(ending, signal.default_int_handler)
