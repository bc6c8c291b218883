"""The right scores with the room that each is allowed, and a candidate's scores or labels held against them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from flint import arb, ctx, fmpq

from labelspec.arithmetic.notation import roughly, show
from labelspec.arithmetic.reals import Misshapen, WireArithmetic, from_float
from labelspec.judging.findings import require_length, require_shape
from labelspec.judging.leeway import Leeway
from labelspec.judging.number_systems import nearest_table, require_printable
from labelspec.judging.oracle import magnitude, require_conclusive
from labelspec_reference.diffusion import is_zero, transposed
from labelspec_reference.inputs import ONE, ZERO, Matrix, Vector
from labelspec_reference.number_systems import Table

ANY_FINITE_VALUE = fmpq(2) ** 1100
"""This is the slack of an entry that rounding could decide."""
_VAST = fmpq(2) ** 1000


@dataclass(frozen=True, slots=True)
class Expectation:
    scores: Matrix
    slack: Sequence[Vector]
    arithmetic: WireArithmetic
    noun: str = "vertex"

    @staticmethod
    def by_column(scores: Matrix, slack: Vector, arithmetic: WireArithmetic) -> "Expectation":
        return Expectation(scores, [slack] * len(scores), arithmetic)

    def rows(self, part: slice, noun: str) -> "Expectation":
        return Expectation(self.scores[part], self.slack[part], self.arithmetic, noun)

    def loosened(self, more: Vector) -> "Expectation":
        """Adds to the slack of each column."""
        if not any(more):
            return self
        slack = [[allowed + extra for allowed, extra in zip(row, more, strict=True)] for row in self.slack]
        return Expectation(self.scores, slack, self.arithmetic, self.noun)

    def leeway_of_scores(self, field: str = "scores") -> Leeway:
        places = ((i, c) for i, row in enumerate(self.slack) for c, allowed in enumerate(row) if allowed > _VAST)
        tolerance = [[ZERO if allowed > _VAST else allowed for allowed in row] for row in self.slack]
        return Leeway({field: tolerance} if tolerance else {}, {(field, *place): None for place in places})

    def leeway_of_labels(self, field: str = "labels") -> Leeway:
        rows = range(len(self.scores))
        right = {i: [c for c in range(len(self.scores[i])) if self._may_be_best(i, c)] for i in rows}
        return Leeway(alternatives={(field, i): classes for i, classes in right.items() if len(classes) > 1})

    def _may_be_best(self, i: int, label: int) -> bool:
        row, slack = self.scores[i], self.slack[i]
        best = row.index(max(row))
        return bool(row[best] - row[label] <= slack[best] + slack[label])

    def required_scores(self, observed: Matrix | None, field: str = "scores") -> Matrix:
        if observed is None:
            raise Misshapen(f"the output has no {field}")
        require_shape(observed, field, len(self.scores), len(self.scores[0]) if self.scores else 0)
        return observed

    def required_labels(self, observed: list[int] | None, field: str = "labels") -> list[int]:
        if observed is None:
            raise Misshapen(f"the output has no {field}")
        require_length(observed, field, len(self.scores))
        return observed

    def differences(self, observed: Matrix, among: Iterable[int] | None = None) -> Iterator[str]:
        for i in range(len(self.scores)) if among is None else among:
            for c, (got, wanted, allowed) in enumerate(zip(observed[i], self.scores[i], self.slack[i], strict=False)):
                if got != wanted and abs(got - wanted) > allowed:
                    room = (
                        f", off by {roughly(abs(got - wanted))} where {roughly(allowed)} is allowed" if allowed else ""
                    )
                    got_text, wanted_text = show(got, self.arithmetic), show(wanted, self.arithmetic)
                    yield f"{self.noun} {i} has {got_text} in column {c}, not {wanted_text}{room}"

    def wrong_labels(self, observed: Sequence[int], among: Iterable[int] | None = None) -> Iterator[str]:
        for i in range(len(self.scores)) if among is None else among:
            label, row = observed[i], self.scores[i]
            best = row.index(max(row))
            if not 0 <= label < len(row):
                yield f"{self.noun} {i} has the label {label}, which is not a class"
            elif not self._may_be_best(i, label):
                yield (
                    f"{self.noun} {i} has class {label}, whose true score is {show(row[label], self.arithmetic)}; "
                    f"class {best} has {show(row[best], self.arithmetic)}"
                )


def _radius(ball: Any) -> fmpq:
    return from_float(float(ball.rad().upper())) if ball.is_finite() and ball.rad() < 2**100 else ANY_FINITE_VALUE


def leads_into_a_zero_row(W: Table, scores: Table) -> bool:
    empty = {i for i, row in enumerate(scores) if all(map(is_zero, row))}
    return any(not is_zero(row[j]) for i, row in enumerate(W) if i not in empty for j in empty)


@dataclass(frozen=True)
class RawScores:
    """These are the scores after a diffusion's last step, with the error that a right program may have there."""

    scores: Table
    unlabeled: Sequence[int]
    rounding: fmpq
    accuracy: fmpq
    arithmetic: WireArithmetic
    zeros_may_blur: bool
    """Row swaps, or an iteration that stops short, can leave noise where a whole row or class is truly zero."""

    def as_they_are(self) -> Expectation:
        scores = nearest_table(self.scores)
        require_conclusive(self.rounding, max(ONE, magnitude(scores)), self.arithmetic)
        return Expectation.by_column(scores, [self.rounding + self.accuracy] * len(scores[0]), self.arithmetic)

    def _blurred(self, error: fmpq, *, empty_lines_too: bool) -> Table:
        """A row with no score, and a class with none at any unlabeled vertex, are zero in any right program."""
        blur = arb(0, error)
        columns = transposed([self.scores[i] for i in self.unlabeled])
        empty = {c for c, column in enumerate(columns) if all(map(is_zero, column))}
        blurred = []
        for row in self.scores:
            kept = () if empty_lines_too else range(len(row)) if all(map(is_zero, row)) else empty
            blurred.append([arb(0) if c in kept and is_zero(x) else x + blur for c, x in enumerate(row)])
        return blurred

    def carried_through(
        self, finish: Callable[[Table], Table], finish_in_balls: Callable[[Table], Table] | None = None
    ) -> Expectation:
        """Applies the later parts of a definition to the scores, and in ball arithmetic to their error."""
        scores, finish_in_balls = nearest_table(finish(self.scores)), finish_in_balls or finish
        if self.arithmetic.exact:
            require_printable(scores)
        if not (self.rounding or self.accuracy):
            return Expectation.by_column(scores, [ZERO] * len(scores[0]), self.arithmetic)

        def radii(error: fmpq, *, empty_lines_too: bool) -> Matrix:
            with ctx.workprec(max(ctx.prec, 128)):
                balls = finish_in_balls(self._blurred(error, empty_lines_too=empty_lines_too))
            return [[_radius(ball) for ball in row] for row in balls]

        scale, carried = max(ONE, magnitude(scores)), radii(self.rounding, empty_lines_too=False)
        require_conclusive(magnitude(carried), scale, self.arithmetic)
        if self.accuracy or self.zeros_may_blur:
            carried = radii(self.rounding + self.accuracy, empty_lines_too=self.zeros_may_blur)
        # The later parts round too.
        more = self.arithmetic.rounding(len(scores) + len(scores[0])) * scale + self.rounding + self.accuracy
        return Expectation(scores, [[radius + more for radius in row] for row in carried], self.arithmetic)
