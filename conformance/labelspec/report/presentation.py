"""A failure laid out for reading, in plain strings that every view can use."""

import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import msgspec

from labelspec._support.errors import LabelspecError
from labelspec._support.text import counted
from labelspec.arithmetic.notation import show
from labelspec.arithmetic.reals import ARITHMETICS, Misshapen, NotFinite, WireArithmetic
from labelspec.cases.case import UNFIT
from labelspec.judging.leeway import Leeway, Place, wrong_places
from labelspec.ops import claimed
from labelspec.ops.base import AnyOp, Picture, Working
from labelspec.ops.sparse_form import with_dense_graph
from labelspec.report.output_table import OutputRow, is_split_by_row, output_table, value_text
from labelspec.report.record import Failure, LargeView
from labelspec.report.sketch import Sketch, sketch_of, sketch_of_a_neighbourhood
from labelspec_reference import DomainError
from labelspec_tables import CLAUSES, OPS

_MOST_ROWS = 12
_MOST_EDGES = 32
_MOST_EDGES_LISTED = 12


def size_text(failure: Failure) -> str:
    singular, plural = OPS[failure.op].unit if failure.op in OPS else ("point", "points")
    return f"{failure.size:,} {singular if failure.size == 1 else plural}"


def input_text(failure: Failure) -> str:
    return {True: "ordinary", False: "extreme only", None: ""}[failure.ordinary]


def heading(failure: Failure) -> str:
    """This follows the clause's name. The clause's own tally has only the cases that break it."""
    some = failure.breaking and failure.breaking < failure.count
    of_which = f", {failure.breaking:,} of them under this clause" if some else ""
    return f" in {failure.op}: {failure.kind}, on {counted(failure.count, 'case')}{of_which}"


@dataclass(frozen=True)
class Presentation:
    failure: Failure
    given: list[tuple[str, str]]
    comparison: list[OutputRow]
    omitted: str | None
    sketch: Sketch | None
    caption: str | None = None
    working: Working | None = None

    @property
    def statement(self) -> str:
        return CLAUSES[self.failure.clause].statement if self.failure.clause in CLAUSES else ""

    def remarks(self) -> Iterator[tuple[str, str]]:
        failure = self.failure
        yield from self.working.lines if self.working else ()
        yield from (("Also breaks", f"{also.clause}: {also.detail}") for also in failure.also)
        yield from (("It warned", warning) for warning in failure.warnings)
        if failure.history:
            yield ("Sent first", f"{counted(len(failure.history), 'request')}, kept in the saved case as `history`")
        if failure.hint:
            yield "Likely cause", failure.hint

    def commands(self) -> Iterator[tuple[str, str]]:
        if self.failure.large and self.failure.file:
            yield "Whole input", f"labelspec expand {shlex.quote(self.failure.file)}"
        if self.failure.replay:
            yield "Replay", self.failure.replay


def _edge_row(picture: Picture, wrong: list[int]) -> str:
    edges = picture.edges
    if len(edges) > _MOST_EDGES:
        edges = sorted(edges, key=lambda edge: not {*edge[:2]} & {*wrong[:3]})
    words = [f"[{i},{j}] = {weight}" for i, j, weight in edges[:_MOST_EDGES]]
    words += [f"… {len(edges) - _MOST_EDGES} more"] if len(edges) > _MOST_EDGES else []
    n = len(picture.notes)
    shape = f"{n} × {n}" if picture.directed else f"{n} × {n} symmetric"
    return f"{shape}, zero but for  {',  '.join(words)}" if words else f"{n} × {n}, all zero"


def _input_rows(failure: Failure, picture: Picture | None, wrong: list[int]) -> Iterator[tuple[str, str]]:
    """Where not all rows fit, those of the wrong vertices come first."""
    arithmetic = ARITHMETICS[failure.arithmetic]
    fields = msgspec.json.decode(with_dense_graph(msgspec.json.encode(failure.input)))

    def text(value: Any) -> str:
        return value_text(value, lambda x: show(arithmetic.parse(x), arithmetic, as_input=True))

    for name, value in fields.items():
        is_sparse = picture and len(picture.edges) <= max(_MOST_EDGES_LISTED, 2 * len(picture.notes))
        if picture and name == picture.field and (is_sparse or len(value) > _MOST_ROWS):
            yield name, _edge_row(picture, wrong)
        elif name == "Y" or is_split_by_row(value):
            rows = dict(zip(fields["labeled"], value, strict=True) if name == "Y" else enumerate(value))
            shown = sorted(sorted(rows, key=lambda i: i not in wrong)[:_MOST_ROWS])
            yield from ((f"Y at vertex {i}" if name == "Y" else f"{name}[{i}]", text(rows[i])) for i in shown)
            if len(rows) > len(shown):
                yield f"{name}[…]", f"{counted(len(rows) - len(shown), 'more row')}, in the saved case"
        else:
            yield name, text(value)


def _read_input(failure: Failure) -> tuple[AnyOp, Any]:
    try:
        op = claimed(failure.op, failure.arithmetic, failure.claims)
        given = op.read(msgspec.json.encode(failure.input))
        op.validate(given)
    except (DomainError, msgspec.ValidationError) as problem:
        raise LabelspecError(f"The report has an input of {failure.op} that is not legal: {problem}.") from None
    return op, given


def _wrong_places(op: AnyOp, given: Any, failure: Failure) -> list[Place]:
    # Where only the judge can tell what is right, any difference is marked.
    leeway = Leeway()
    with suppress(*UNFIT):
        leeway = op.leeway(given, op.truth(given))
    places = wrong_places(failure.expected, failure.observed, leeway, op.arithmetic)
    # Entries that may each be one of several can still be wrong together.
    return places or wrong_places(failure.expected, failure.observed, Leeway(leeway.tolerance), op.arithmetic)


def _entry_at(output: Any, place: Place) -> Any:
    with suppress(LookupError, TypeError):
        for step in place:
            output = output[step]
        return output
    return None


def _contrast(expected: Any, observed: Any, arithmetic: WireArithmetic) -> tuple[str, str]:
    """Writes two entries with as few digits as tell them apart."""
    if type(expected) is float and type(observed) in (float, int):
        with suppress(OverflowError):
            shortest = ((f"{expected:.{digits}g}", f"{observed:.{digits}g}") for digits in range(3, 18))
            return next((pair for pair in shortest if pair[0] != pair[1]), (repr(expected), repr(observed)))
    right, got = (value_text(value, lambda x: show(arithmetic.parse(x), arithmetic)) for value in (expected, observed))
    return right, "nothing" if observed is None else got


def _mark(failure: Failure, place: Place) -> tuple[str, str]:
    right, got = _entry_at(failure.expected, place), _entry_at(failure.observed, place)
    return _contrast(right, got, ARITHMETICS[failure.arithmetic])


def _present_large(failure: Failure, large: LargeView) -> tuple[list[Place], Sketch | None]:
    wrong: list[Place] = []
    for name, right in failure.expected.items():
        if name in large.wrong:
            wrong += ((name, column) for column in large.wrong[name])
        elif _entry_at(failure.observed, (name,)) != right:
            wrong.append((name,))
    around = large.neighbourhood
    return wrong, sketch_of_a_neighbourhood(around, _mark(failure, wrong[0])) if around and wrong else None


def present(failure: Failure) -> Presentation:
    arithmetic = ARITHMETICS[failure.arithmetic]

    def table(wrong: list[Place]) -> tuple[list[OutputRow], str | None]:
        return output_table(failure.expected, failure.observed, wrong, lambda x: show(arithmetic.parse(x), arithmetic))

    if failure.large:
        wrong, sketch = _present_large(failure, failure.large)
        rows = [("input", failure.large.about), *failure.large.surroundings.items()]
        return Presentation(failure, rows, *table(wrong), sketch)
    op, given = _read_input(failure)
    is_an_answer = isinstance(failure.observed, dict) and "error" not in failure.observed
    wrong, working = _wrong_places(op, given, failure) if is_an_answer else [], None
    with suppress(Misshapen, NotFinite):
        working = op.workings(given, op.read_output(msgspec.json.encode(failure.observed)))
    marks = {working.vertex: (working.expected, working.observed)} if working else {}
    for place in () if working else wrong:
        if (vertex := op.vertex_at(given, place)) is not None and vertex < op.size(given) and vertex not in marks:
            marks[vertex] = _mark(failure, place)
    picture = op.picture(given)
    sketch = sketch_of(picture, marks, working.neighbours if working else None) if picture else None
    rows = list(_input_rows(failure, picture, list(marks)))
    return Presentation(failure, rows, *table(wrong), sketch, op.caption(given), working)
