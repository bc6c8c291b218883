"""`solve`: the scores themselves, with a proved bound or exactly."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from numbers import Rational
from typing import Any, NamedTuple, cast

import numpy as np

from labelspec._support.errors import LabelspecError
from labelspec.certify.arrays import Array, row_batches, side_by_side
from labelspec.certify.definition import Spreading
from labelspec.certify.graph import UNLABELED, LabeledGraph
from labelspec.certify.proof.rounding import EPS, Enclosure
from labelspec.certify.proof.system import System, system_of
from labelspec.certify.solvers.refinement import Progress
from labelspec.certify.truth import Truth, system_for

LOOSEST_BOUND = 1e-3
"""Scores are at least this good, whatever the tolerance."""

_COLUMNS_MOVED_AT_A_TIME = 8


class Predicted(NamedTuple):
    codes: Array
    is_close: Array

    def without(self, unreached: Array) -> "Predicted":
        return Predicted(np.where(unreached, UNLABELED, self.codes), self.is_close & ~unreached)


@dataclass(frozen=True)
class CertifiedScores:
    scores: Array
    """The array has a row for each vertex and a column for each class: floats, or Fraction objects if exact."""
    bound: float
    """No score is further than this from the truth."""
    vertices: Sequence[Any]
    classes: list[Any]
    method: str
    unreached: Array
    """This mask has the vertices that reach no label. Their scores are NaN, or 0 in label spreading."""
    predicted: Predicted | None
    """Real boundary values have no classes to predict."""

    @cached_property
    def labels(self) -> list[Any] | None:
        """Each vertex has the class of its greatest score, or None if it reaches no label."""
        if self.predicted is None:
            return None
        names = [*self.classes, None]
        return [names[code] for code in self.predicted.codes.tolist()]

    @property
    def too_close(self) -> Array | None:
        """This mask has the vertices at which another class may have as great a true score."""
        return None if self.predicted is None else self.predicted.is_close


@Rational.register
@dataclass
class _Reduced:
    """Fraction copies any Rational as it is, and so does not look for a common factor again."""

    numerator: int
    denominator: int


def _fraction(value: Any) -> Fraction:
    return Fraction(cast(Rational, _Reduced(int(value.p), int(value.q))))


def _for_every_vertex(system: System, unknown: Array, fixed: Array, scores: Array | None = None) -> Array:
    """The unknown vertices' rows may be the first rows of `scores` itself."""
    table = np.empty((len(system.unreached), system.columns), dtype=unknown.dtype) if scores is None else scores

    def move(first: int) -> None:
        columns = slice(first, first + _COLUMNS_MOVED_AT_A_TIME)
        table[system.order, columns] = unknown[:, columns].copy()

    side_by_side(move, range(0, system.columns, _COLUMNS_MOVED_AT_A_TIME))
    table[system.unreached], table[system.fixed] = np.nan, fixed
    return table


def _predicted(ranking: Array, radius: Array) -> Predicted:
    codes, is_close = np.empty(len(ranking), dtype=np.int32), np.empty(len(ranking), dtype=bool)

    @np.errstate(all="ignore")
    def classify(batch: slice) -> None:
        codes[batch] = ranking[batch].argmax(axis=1)
        is_close[batch] = ~(Enclosure(ranking[batch], None, radius[batch], "").lead_of(codes[batch])[0] > 0)

    side_by_side(classify, row_batches(*ranking.shape))
    return Predicted(codes, is_close)


def _predicted_exactly(scores: Array, unreached: Array) -> Predicted:
    known = np.where(unreached[:, None], 0, scores)
    return Predicted(known.argmax(axis=1), (known == known.max(axis=1, keepdims=True)).sum(axis=1) > 1).without(
        unreached
    )


def solve_in_floats(
    given: LabeledGraph, spreading: Spreading | None, tolerance: float, progress: Progress
) -> CertifiedScores:
    largest = float(abs(given.labels.rows()).max())
    if tolerance < EPS * largest:
        raise LabelspecError(
            f"Floats of size {largest:g} cannot be promised to within {tolerance:g}.",
            "Raise the tolerance, or ask for exact scores instead.",
        )
    system = system_for(given, spreading)
    given.graph.weights = None  # The system has its own copy.
    # One array holds the scores from the first guess to the result.
    table = np.zeros((len(system.unreached), system.columns))
    truth = Truth(system, progress, table[: system.unknowns])
    # The target leaves room for rounding each score to one double.
    truth.tighten(min(tolerance - EPS * largest * 0.75, LOOSEST_BOUND * max(1, largest)) * 0.99)
    enclosure, ranking, limits = truth.scores, truth.solution, truth.limits
    del truth
    bound = float(enclosure.radius_of_high().max(initial=0))
    if not bound <= tolerance:
        raise LabelspecError(f"The scores could not be certified to within {tolerance:g}: {'; '.join(limits)}.")
    # The truth is in this range, so clipping can only bring a score nearer.
    if system.is_a_walk:
        enclosure.high.clip(system.boundary.min(), system.boundary.max(), out=enclosure.high)
    elif system.has_classes:
        enclosure.high.clip(0, out=enclosure.high)
    fixed = system.fixed_scores()
    scores = table if ranking is enclosure else _for_every_vertex(system, enclosure.high, fixed)
    ranks = _for_every_vertex(system, ranking.high, fixed, table)
    radius = np.zeros(len(scores))
    radius[system.order] = ranking.radius_of_high()
    predicted = _predicted(ranks, radius).without(system.unreached) if system.has_classes else None
    names = given.graph.names
    return CertifiedScores(scores, bound, names, given.labels.classes, enclosure.method, system.unreached, predicted)


def solve_exactly(given: LabeledGraph) -> CertifiedScores:
    from labelspec.certify.solvers.exact import TooLarge, exact_scores

    system = system_of(given, rescaled=False)
    try:
        columns = exact_scores(system, given.graph.exact_weights)
    except TooLarge as limit:
        raise LabelspecError(
            f"The graph is too large: {limit}.", "Certified floats need far less; leave out --exact."
        ) from None
    fractions = np.array([[_fraction(value) for value in column] for column in columns], dtype=object)
    scores = _for_every_vertex(system, fractions.T, np.asarray(np.frompyfunc(Fraction, 1, 1)(system.boundary)))
    predicted = _predicted_exactly(scores, system.unreached) if system.has_classes else None
    names = given.graph.names
    return CertifiedScores(scores, 0.0, names, given.labels.classes, "exact arithmetic", system.unreached, predicted)
