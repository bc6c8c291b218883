"""`solve` and `verify`."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar

import typer

from labelspec._support.errors import LabelspecError
from labelspec._support.outputs import Recogniser, is_json_of, require_named_once
from labelspec._support.text import counted, excerpt, printable
from labelspec.certify.definition import Form
from labelspec.certify.limits import DEFAULT_TOLERANCE
from labelspec.certify.summary import left_out_in_words
from labelspec.cli.output import JsonFile, status_line
from labelspec.cli.report_files import ReportingCommand, ResultFiles

if TYPE_CHECKING:
    from labelspec.certify.readers.options import WeightChoice
    from labelspec.certify.record import Verification

GraphFile = Annotated[
    Path,
    typer.Option(
        metavar="FILE",
        help=".npz, .npy, .mtx, .graphml, .csv or .parquet with source,target,weight, or a .txt list of edges. "
        "Text may be .gz.",
    ),
]
LabelsFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help=".npy with -1 for unlabeled, or a table with vertex,label.")
]
ValuesFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Real boundary values in place of labels, in the format of scores.")
]
ScoresFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help=".npy, or a table with vertex and a column for each class.")
]
PredictionsFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Hard labels in place of scores, in the format of labels.")
]
Alpha = Annotated[
    float | None,
    typer.Option(metavar="NUMBER", help="Label spreading with this α, between 0 and 1, in place of clamping."),
]
SpreadingForm = Annotated[
    Form | None,
    typer.Option(
        help="With --alpha: rows as they are, scaled to sum 1, or as scikit-learn has them.  [default: plain]"
    ),
]
Tolerance = Annotated[float, typer.Option(metavar="NUMBER", help="The largest absolute error allowed in a score.")]
Weight = Annotated[
    str | None, typer.Option(metavar="NAME", help="The CSV column or GraphML attribute that holds the weights.")
]
Unweighted = Annotated[bool, typer.Option("--unweighted", help="Give every edge the weight 1.")]
Directed = Annotated[
    bool | None,
    typer.Option(
        "--directed/--undirected",
        help="Read each row of an edge list as an arc from source to target, or as an edge.",
        show_default=False,
    ),
]
Unlabeled = Annotated[
    list[str] | None,
    typer.Option(metavar="TEXT", help="A label that means no label. Repeat it for several, or give '' for none."),
]

_VERDICT_COLOURS = {"pass": "green", "fail": "red", "error": "yellow"}


def _rounded(value: float, rounding: str, digits: int) -> str:
    decimal = Context(digits, rounding).create_decimal_from_float(value)
    return f"{float(decimal):.{digits}g}"


def _interval(bounds: tuple[float, float], digits: int = 4) -> str:
    """The bounds are rounded outward."""
    low, high = bounds
    return f"[{_rounded(low, ROUND_FLOOR, digits)}, {_rounded(high, ROUND_CEILING, digits)}]"


def _weight_choice(weight: str | None, unweighted: bool) -> "WeightChoice":
    from labelspec.certify.readers.options import Unstated

    if unweighted and weight is not None:
        raise LabelspecError("--weight and --unweighted contradict each other.", "Pass only one of them.")
    if unweighted:
        return None
    return Unstated.WEIGHT if weight is None else weight


@contextmanager
def _progress_and_warnings() -> Iterator[Callable[[str], None]]:
    """Warnings are shown once the status line has gone, and without the source line that Python would add."""
    with warnings.catch_warnings(record=True) as caught:
        try:
            with status_line() as status:
                yield status
        finally:
            for warning in caught:
                typer.secho(printable(f"Warning: {warning.message}"), fg="yellow", err=True)


def solve(
    graph: GraphFile,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The scores, as .npy or .csv.")],
    labels: LabelsFile = None,
    values: ValuesFile = None,
    alpha: Alpha = None,
    spreading: SpreadingForm = None,
    details: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the predicted labels, as .csv.")] = None,
    exact: Annotated[bool, typer.Option("--exact", help="Write fractions, to a .csv file.")] = False,
    tolerance: Tolerance = DEFAULT_TOLERANCE,
    weight: Weight = None,
    unweighted: Unweighted = False,
    directed: Directed = None,
    unlabeled: Unlabeled = None,
) -> None:
    """Compute certified scores for your own graph."""
    from labelspec.certify import api

    with _progress_and_warnings() as status:
        result = api.solve(
            graph,
            labels,
            values=values,
            alpha=alpha,
            spreading=spreading,
            details=details,
            tolerance=tolerance,
            exact=exact,
            weight=_weight_choice(weight, unweighted),
            directed=directed,
            unlabeled=unlabeled or None,
            out=out,
            progress=status,
        )
    size = f"{len(result.vertices):,} × {len(result.classes):,}"
    bound = _rounded(result.bound, ROUND_CEILING, digits=2)
    proof = f"each proved within {bound} of the truth" if result.bound else "all exact"
    unreached, is_spreading = int(result.unreached.sum()), alpha is not None
    if unreached:
        print(left_out_in_words(unreached, len(result.vertices), is_spreading=is_spreading))
    if result.too_close is not None and (too_close := int(result.too_close.sum())):
        print(f"The label is too close to call at {too_close:,} of the vertices.")
    print(printable(f"Wrote {size} scores to {out}, {proof} ({result.method})."))


def _findings(result: "Verification") -> Iterator[str]:
    yield f"{result.vertices:,} vertices, {result.unlabeled:,} unlabeled, {counted(len(result.classes), 'column')}"
    yield f"Largest error: in {_interval(result.error)}, by {result.method}"
    if counts := result.labels:
        certain = f"{counts.right:,} certainly right, {counts.wrong:,} certainly wrong"
        yield f"Labels: {certain}, {counts.too_close:,} too close to call"
    if properties := result.properties:
        block = "positive definite" if properties.positive_definite else "nonsingular; W is not symmetric"
        yield f"The block of unlabeled vertices is {block}."
        for name, holds in (
            ("The maximum principle", properties.maximum_principle),
            ("The simplex property", properties.simplex_rows),
        ):
            if holds is not None:
                yield f"{name} {'holds' if holds else 'is broken'}, with the tolerance as slack."
    yield from result.notes
    if result.wrong:
        from labelspec.certify.graph import listed

        yield f"Wrong labels at {listed(result.wrong)}. --details lists every vertex."
    if result.verdict != "pass" and result.worst:
        yield "The worst scores:"
        for worst in result.worst:
            place = f"vertex {excerpt(repr(worst.vertex), 60)}, class {excerpt(repr(worst.column), 60)}"
            yield f"  {place}: given {worst.score}, true score in {_interval(worst.truth, digits=9)}"


class VerificationFiles(ResultFiles):
    kinds: ClassVar[Mapping[str, tuple[str, Recogniser]]] = {"json": ("a report of verify", is_json_of("verification"))}

    def without_result(self, cause: LabelspecError) -> "Verification":
        from labelspec.certify.record import Verification

        return Verification(verdict="error", summary=cause.message)


class VerifyCommand(ReportingCommand):
    files = VerificationFiles


def verify(
    graph: GraphFile,
    labels: LabelsFile = None,
    values: ValuesFile = None,
    scores: ScoresFile = None,
    predictions: PredictionsFile = None,
    alpha: Alpha = None,
    spreading: SpreadingForm = None,
    tolerance: Tolerance = DEFAULT_TOLERANCE,
    json: JsonFile = None,
    details: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a row for each vertex, as .csv.")] = None,
    weight: Weight = None,
    unweighted: Unweighted = False,
    directed: Directed = None,
    unlabeled: Unlabeled = None,
) -> None:
    """Prove saved scores or labels right or wrong on your own graph."""
    from labelspec.certify import api

    files = VerificationFiles(json=json)
    inputs = [graph, labels, values, scores, predictions]
    with files.guarding(*inputs), _progress_and_warnings() as status:
        require_named_once(details, [json])
        result = api.verify(
            graph,
            labels,
            scores,
            predictions=predictions,
            values=values,
            alpha=alpha,
            spreading=spreading,
            details=details,
            tolerance=tolerance,
            weight=_weight_choice(weight, unweighted),
            directed=directed,
            unlabeled=unlabeled or None,
            progress=status,
        )
    files.write(result)
    for line in _findings(result):
        print(printable(line))
    typer.secho(printable(result.summary), fg=_VERDICT_COLOURS[result.verdict])
    raise typer.Exit(result.exit_status)
