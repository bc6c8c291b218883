"""The `labelspec` command. Each subcommand imports what it needs when it runs, so that help is quick."""

import sys
import traceback

import typer

from labelspec._support.errors import LabelspecError
from labelspec._support.garbage import collect_rarely, skip_the_last_collections
from labelspec.cli import certifying, judging, reference, reports
from labelspec.cli.output import print_error
from labelspec.cli.streams import StandardStreams
from labelspec.cli.target_options import CommandAfterDashes

app = typer.Typer(
    help="Conformance suite for graph label propagation and pseudo-labeling.\n\n"
    "Exit status: 0 conforms, 1 does not conform, 2 could not be judged.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command(cls=CommandAfterDashes)(judging.check)
app.command(cls=CommandAfterDashes)(judging.replay)
app.command(cls=judging.IdentifyCommand)(judging.identify)
app.command()(judging.adapters)
app.command()(certifying.solve)
app.command(cls=certifying.VerifyCommand)(certifying.verify)
app.command()(reports.compare)
app.command(cls=reports.MergeCommand)(reports.merge)
for command in (reference.vectors, reference.serve, reference.expand, reference.explain):
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"labelspec {version('labelspec')}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(False, "--version", callback=_print_version, is_eager=True, help="Print the version."),
) -> None:
    pass


def _run() -> int | str | None:
    try:
        app(prog_name="labelspec")
    except SystemExit as ending:
        return ending.code
    except LabelspecError as problem:
        print_error(problem)
    except MemoryError:
        print_error(LabelspecError("There is not enough memory for this input."))
    except Exception:
        # Python's own exit status, 1, would read as a verdict on the candidate.
        traceback.print_exc()
        print_error(LabelspecError("This is a fault in labelspec itself. Nothing was judged."))
    return 2


def main() -> None:
    collect_rarely()
    streams = StandardStreams()
    status = _run()
    if cause := streams.lost_output():
        print_error(LabelspecError(f"Cannot write to standard output: {cause}."))
        status = 2
    skip_the_last_collections()
    sys.exit(status)
