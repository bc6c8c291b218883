"""`vectors`, `serve`, `expand` and `explain`."""

import sys
from itertools import islice
from pathlib import Path
from typing import Annotated, Literal

import typer

from labelspec._support.errors import LabelspecError
from labelspec._support.outputs import OutputFile, opens_with
from labelspec._support.text import printable
from labelspec.cli.output import status_line
from labelspec.running.options import Options
from labelspec_tables import OPS

Arithmetic = Annotated[
    Literal["exact", "binary64"],
    typer.Option(help="In binary64, ops with a fixed order of operations follow it bit for bit."),
]
_is_vectors = opens_with(rb'\{"id":"[0-9a-f]{16}","version":[0-9]+,"op":')


def vectors(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="Gets one OP.jsonl for each op.")],
    arithmetic: Arithmetic = "exact",
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed and versions give the same bytes.")] = 0,
    cases: Annotated[int, typer.Option(metavar="N", min=1, help="Vectors for each op.")] = 200,
    only: Annotated[list[str] | None, typer.Option(metavar="OP", help="Write just this op. Repeatable.")] = None,
    claims: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the ops in this file, under its claims.")
    ] = None,
) -> None:
    """Write test vectors."""
    from labelspec.cases.generated import generated_cases
    from labelspec.cases.vectors import as_lines, op_for_vectors, vector_of

    options = Options.of({"only": only or (), "claims": claims})
    names = options.only or options.claims or OPS
    ops = {name: op_for_vectors(name, arithmetic, options.claims.get(name)) for name in names}
    outputs = {name: OutputFile(directory / f"{name}.jsonl", "a file of vectors", _is_vectors) for name in names}
    for output in outputs.values():
        output.require_usable()
    with status_line() as status:
        for name, output in outputs.items():
            status(name)
            generated = islice(generated_cases(ops[name], seed), cases)
            output.write(as_lines(map(vector_of, generated)))
    each = "each of " if len(outputs) > 1 else ""
    print(printable(f"Wrote {cases:,} vectors for {each}{', '.join(outputs)} to {directory}."))


def serve(arithmetic: Arithmetic = "exact") -> None:
    """Run the reference as a candidate, on standard input and output."""
    from labelspec.candidates.serve import serve as replies

    for line in replies(sys.stdin.buffer, arithmetic):
        sys.stdout.buffer.write(line)
        sys.stdout.buffer.flush()


def expand(case: Annotated[Path, typer.Argument(metavar="CASE.json", help="A saved case.")]) -> None:
    """Print a saved case's whole input, as it is sent."""
    from labelspec.cases.case import stored_case
    from labelspec.cases.stored import read_case
    from labelspec.judging.admission import Inconclusive
    from labelspec.ops import claimed

    saved = read_case(case)
    try:
        request = stored_case(claimed(saved.op, saved.arithmetic, saved.claims), saved.input).request
    except Inconclusive as reason:
        raise LabelspecError(f"The case is never sent in {saved.arithmetic}: {reason}.") from None
    sys.stdout.buffer.write(request + b"\n")
    sys.stdout.buffer.flush()


def explain(
    entry: Annotated[str | None, typer.Argument(metavar="ID", help="Leave it out to list every id.")] = None,
) -> None:
    """Say what an op, a clause, a claim, a status or a ruling is."""
    from labelspec.cli.explain import explanation, index

    print(explanation(entry) if entry else index())
