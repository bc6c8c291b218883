"""Where the command's results go: the terminal, and the options that name files."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from labelspec._support.errors import LabelspecError
from labelspec._support.text import FIRST_FAILURE, printable

if TYPE_CHECKING:
    from rich.console import Console


JsonFile = Annotated[Path | None, typer.Option("--json", metavar="FILE", help="Write the report as JSON.")]
JunitFile = Annotated[Path | None, typer.Option("--junit", metavar="FILE", help="Write the report as JUnit XML.")]
HtmlFile = Annotated[Path | None, typer.Option("--html", metavar="FILE", help="Write one self-contained page.")]


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    screen = Console(stderr=stderr, highlight=False)
    return screen if screen.is_terminal else Console(stderr=stderr, highlight=False, width=120)


def print_error(problem: LabelspecError) -> None:
    typer.secho(f"Error: {printable(problem.message)}", fg="red", err=True)
    if problem.hint:
        typer.echo(printable(problem.hint), err=True)


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """Shows progress on standard error: a live line in a terminal, and otherwise a line for each stage."""
    if sys.stderr.isatty():
        from rich.text import Text

        with console(stderr=True).status("starting") as status:

            def show(message: str) -> None:
                if message.startswith(FIRST_FAILURE):
                    status.console.print(Text(printable(message), "dim"), soft_wrap=True)
                else:
                    status.update(Text(message))

            yield show
        return
    stages = set[str]()

    def log(message: str) -> None:
        if message.startswith(FIRST_FAILURE):
            typer.echo(printable(message), err=True)
        elif (stage := message.partition(":")[0]) not in stages:
            stages.add(stage)
            typer.echo(f"{stage} …", err=True)

    yield log


def as_json(record: msgspec.Struct) -> bytes:
    return msgspec.json.format(msgspec.json.encode(record)) + b"\n"
