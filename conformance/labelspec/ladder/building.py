"""From a recipe to a request, and from the reply to findings."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import msgspec
import numpy as np

from labelspec._support.errors import LabelspecError, suggestion
from labelspec.judging.findings import Findings
from labelspec.ladder import affinity, classify, factors, harmonic, pseudo_label, risk, solve, walks
from labelspec.ladder.recipes import Excerpt, Neighbourhood, Recipe
from labelspec.ladder.replies import LargeReply
from labelspec.ladder.shapes import MOST_JUDGED_EXACTLY, LargeInput, Maker, Shape
from labelspec.ladder.wire import require_claimed_magnitudes, wire_form
from labelspec.ops.base import AnyOp
from labelspec_tables import OPS

_SHAPES: dict[str, Callable[[AnyOp], Iterator[Shape]]] = {
    "solve": solve.shapes,
    "harmonic": harmonic.shapes,
    "cholesky": factors.cholesky_shapes,
    "substitute": factors.substitute_shapes,
    "pseudo_label": pseudo_label.shapes,
    "propagate": walks.shapes,
    "affinity": affinity.shapes,
    "spread": walks.shapes,
    "classify": classify.shapes,
    "risk": risk.shapes,
}
_JUDGED_EXACTLY_WITHOUT_HELP = ("pseudo_label", "affinity")
_NEIGHBOURS_DRAWN = 8


def shapes_of(op: AnyOp) -> dict[str, Shape]:
    return {shape.name: shape for shape in _SHAPES[op.name](op)} if op.name in _SHAPES else {}


def shape_of(op: AnyOp, recipe: Recipe) -> Shape:
    """Raises LabelspecError for a recipe that these claims cannot build."""
    shapes = shapes_of(op)
    if not (shape := shapes.get(recipe.shape)):
        raise LabelspecError(
            f"Under these claims, {op.name} has no large case of the shape {recipe.shape!r}.",
            suggestion(recipe.shape, shapes),
        )
    if not shape.least <= recipe.extent <= shape.rungs[-1]:
        raise LabelspecError(
            f"Under these claims, the extent of the shape {shape.name!r} is from {shape.least} to {shape.rungs[-1]:,}."
        )
    return shape


def _neighbourhood(fields: dict[str, Any], centre: int) -> Neighbourhood | None:
    if "W" not in fields:
        return None
    row = fields["W"][[centre]]
    heaviest = sorted(zip(row.data.tolist(), row.indices.tolist(), strict=True), key=lambda arc: -arc[0])
    arcs = [(centre, head, weight) for weight, head in heaviest[:_NEIGHBOURS_DRAWN]]
    labeled = set(
        np.asarray(fields["labeled"] if "labeled" in fields else np.flatnonzero(fields["labels"] >= 0)).tolist()
    )
    return Neighbourhood(centre, arcs, sorted(labeled & {centre, *(head for _, head, _ in arcs)}))


@dataclass(frozen=True)
class Built:
    op: AnyOp
    large: LargeInput
    request: bytes
    features: list[str]
    admitted: tuple[Any, Any] | None
    """The op's own input and truth are here, if its own judge is to be used."""

    def _judge_exactly(self, output: msgspec.Raw, reply: LargeReply) -> None:
        assert self.admitted
        decoded = self.op.read_output(output)
        self.op.judge(*self.admitted, decoded, reply.findings)
        if reply.findings.broken and not self.large.judge:
            reply.expected = self.op.arithmetic.to_builtins(self.op.answer(self.admitted[0]))
            reply.observed = self.op.arithmetic.to_builtins(decoded)

    def judge(self, output: msgspec.Raw, findings: Findings) -> Excerpt:
        """Raises Misshapen or NotFinite if the output cannot be read."""
        reply = LargeReply(output, self.op.arithmetic, findings)
        if self.large.judge:
            self.large.judge(reply)
        if self.admitted and not findings.broken:
            self._judge_exactly(output, reply)
        describe, noun = self.large.surroundings, OPS[self.op.name].unit[0]
        surroundings = {f"{noun} {place}": describe(place) for place in reply.wrong_places if describe}
        around = _neighbourhood(self.large.fields, reply.wrong_places[0]) if reply.wrong_places else None
        return Excerpt(reply.expected, reply.observed, surroundings, reply.wrong_entries, around)


@lru_cache(maxsize=1)
def built(op: AnyOp, recipe: Recipe) -> Built:
    """Raises Unclaimed or Inconclusive for an input that must not be sent. Only the latest input is kept."""
    maker = Maker(op, recipe)
    large = shape_of(op, recipe).build(maker, recipe.extent)
    require_claimed_magnitudes(large.fields, op)
    request, admitted = wire_form(large.fields, op), None
    # Floats cannot show whether an exact candidate's fractions are exactly right.
    needs_fractions = op.arithmetic.exact and op.name not in _JUDGED_EXACTLY_WITHOUT_HELP
    if not large.judge or (needs_fractions and large.size <= MOST_JUDGED_EXACTLY):
        given = op.read(request)
        admitted = given, op.admit(given)
    return Built(op, large, request, maker.features, admitted)
