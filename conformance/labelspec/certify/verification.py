"""`verify`: the user's scores against a proved enclosure of the true ones."""

import math
from collections.abc import Iterator
from typing import Any, Literal

import msgspec
import numpy as np

from labelspec.certify.graph import Array
from labelspec.certify.labels import UNLABELED
from labelspec.certify.problem import Problem
from labelspec.certify.refinement import Progress, Refinement
from labelspec.certify.rounding import EPS, Enclosure
from labelspec.certify.system import System, system_of

VERIFICATION_VERSION = 1
_WORST_SHOWN = 5
_VERTICES_AT_A_TIME = 2**15
_LARGEST_DOUBLE = float(np.finfo(np.float64).max)


class VertexError(msgspec.Struct):
    vertex: int | str
    column: int | str
    score: float | str
    truth: tuple[float, float]
    error: tuple[float, float]


class LabelCounts(msgspec.Struct):
    """Of the unlabeled vertices, each with the class of its greatest given score."""

    right: int = 0
    wrong: int = 0
    too_close: int = 0


class Properties(msgspec.Struct):
    nonsingular: bool
    positive_definite: bool | None
    """Null where W is not symmetric."""
    maximum_principle: bool
    simplex_rows: bool


class Verification(msgspec.Struct, kw_only=True):
    format: Literal["labelspec-verification"] = "labelspec-verification"
    version: int = VERIFICATION_VERSION
    verdict: Literal["pass", "fail", "error"]
    summary: str
    tolerance: float | None = None
    error: tuple[float, float] = (0.0, _LARGEST_DOUBLE)
    """Encloses the largest absolute error. An infinite one is written as the largest finite number."""
    vertices: int = 0
    unlabeled: int = 0
    classes: list[int | str] = []
    worst: list[VertexError] = []
    labels: LabelCounts | None = None
    properties: Properties | None = None
    method: str = ""

    @property
    def exit_status(self) -> int:
        return {"pass": 0, "fail": 1, "error": 2}[self.verdict]


def _name(name: Any) -> int | str:
    return int(name) if isinstance(name, int | np.integer) else str(name)


class _Comparison:
    """Everything is in the system's order, with a row for each class."""

    def __init__(self, system: System, scores: Array):
        self.system, self.scores = system, scores.T.take(system.order, axis=1)

    def pieces(self, enclosure: Enclosure, c: int) -> Iterator[tuple[slice, Enclosure]]:
        """One class's truth, some vertices at a time, which keeps temporaries small. The labeled ones come last."""
        u, given = self.system.unknowns, self.system.boundary(c)
        for part in (slice(first, min(u, first + _VERTICES_AT_A_TIME)) for first in range(0, u, _VERTICES_AT_A_TIME)):
            yield (part, Enclosure(enclosure.high[c, part], enclosure.low[c, part], enclosure.radius[c, part], ""))
        yield slice(u, u + len(given)), Enclosure(given, 0 * given, 0 * given, "")

    def truth_at(self, enclosure: Enclosure, c: int, i: int) -> tuple[float, float]:
        part, piece = next(found for found in self.pieces(enclosure, c) if i < found[0].stop)
        low, high = piece.interval()
        return float(low[i - part.start]), float(high[i - part.start])

    @np.errstate(all="ignore")
    def errors(self, enclosure: Enclosure) -> tuple[Array, Array, Array]:
        """Bounds on each vertex's largest error, and the class where the upper one is met."""
        below, above = np.zeros((2, self.scores.shape[1]))
        where = np.zeros(len(below), dtype=np.int32)
        for c, scores in enumerate(self.scores):
            for part, piece in self.pieces(enclosure, c):
                (low, high), broken = piece.distance_from(scores[part]), ~np.isfinite(scores[part])
                low, high = (
                    np.where(broken, np.inf, np.nan_to_num(low)),
                    np.where(broken | np.isnan(high), np.inf, high),
                )
                where[part][high > above[part]] = c
                below[part], above[part] = np.maximum(below[part], low), np.maximum(above[part], high)
        return below, above, where

    def label_counts(self, enclosure: Enclosure) -> LabelCounts:
        counts, u = LabelCounts(), self.system.unknowns
        for pieces in zip(*(self.pieces(enclosure, c) for c in range(self.system.classes)), strict=True):
            if (part := pieces[0][0]).start < u:
                low, high = np.array([piece.interval() for _, piece in pieces]).swapaxes(0, 1)
                scores = self.scores[:, part]
                chosen, scored = (
                    np.arange(len(scores))[:, None] == scores.argmax(axis=0),
                    np.isfinite(scores).all(axis=0),
                )
                right = scored & ((low * chosen).max(axis=0) >= (high * ~chosen).max(axis=0))
                wrong = ~scored | ((high * chosen).max(axis=0) < (low * ~chosen).max(axis=0))
                counts.right, counts.wrong = counts.right + int(right.sum()), counts.wrong + int(wrong.sum())
        counts.too_close = u - counts.right - counts.wrong
        return counts

    @np.errstate(all="ignore")
    def properties(self, tolerance: float) -> Properties:
        """Every vertex reaches a label, which proves the block nonsingular, and definite if it is symmetric."""
        scores, classes = self.scores, self.system.classes
        slack = np.nextafter(tolerance, np.inf) + 2 * EPS * (tolerance > 0)
        least = 1.0 if classes == 1 else 0.0
        in_range = bool((scores >= least - slack).all() and (scores <= 1 + slack).all())
        sums_to_one = (abs(scores.sum(axis=0) - 1) <= classes * (tolerance + 4 * EPS * (1 + classes * tolerance))).all()
        return Properties(True, self.system.symmetric or None, in_range, bool(sums_to_one and (scores >= -slack).all()))


def _is_settled(low: float, high: float, tolerance: float) -> bool:
    return high <= tolerance or (low > tolerance and high <= 1.005 * low)


def _worst(
    problem: Problem, comparison: _Comparison, enclosure: Enclosure, errors: tuple[Array, Array, Array]
) -> list[VertexError]:
    below, above, where = errors
    rank = below / 2 + np.minimum(above, _LARGEST_DOUBLE) / 2 if np.isfinite(above).any() else below
    places = np.argpartition(-rank, min(_WORST_SHOWN, len(rank)) - 1)[:_WORST_SHOWN]
    places = places[np.lexsort((comparison.system.order[places], -rank[places]))]
    worst = []
    for i, c in zip(places.tolist(), where[places].tolist(), strict=True):
        score, (low, high) = float(comparison.scores[c, i]), comparison.truth_at(enclosure, c, i)
        vertex, column = problem.graph.names[comparison.system.order[i]], problem.labels.classes[c]
        if above[i] > 0:
            worst.append(
                VertexError(
                    _name(vertex),
                    _name(column),
                    score if math.isfinite(score) else str(score),
                    (low, high),
                    _finite(below[i], above[i]),
                )
            )
    return worst


def _finite(low: float, high: float) -> tuple[float, float]:
    return min(float(low), _LARGEST_DOUBLE), min(float(high), _LARGEST_DOUBLE)


def _conclusion(
    low: float, high: float, tolerance: float, limits: list[str]
) -> tuple[Literal["pass", "fail", "error"], str]:
    if high <= tolerance:
        return "pass", f"Proved: every score is within {tolerance:g} of the truth."
    if low == math.inf:
        return "fail", "Proved wrong: some scores are not finite."
    if low > tolerance:
        size = f"{'about' if _is_settled(low, high, tolerance) else 'at least'} {low:.3g}"
        return "fail", f"Proved wrong: the largest error is {size}, above the tolerance of {tolerance:g}."
    return (
        "error",
        f"Could not be decided: {'; '.join(limits) or 'the error is too close to the tolerance for binary64 to tell'}.",
    )


def verification(problem: Problem, scores: Array, tolerance: float, progress: Progress) -> Verification:
    system = system_of(problem.graph, problem.labels, rescaled=True)
    problem.graph.weights = None  # the system has its own copy
    comparison = _Comparison(system, scores)
    del scores
    # If the scores are right, they are the answer already, and need only their certificate.
    refinement = Refinement(system, progress, np.nan_to_num(comparison.scores[:, : system.unknowns]).clip(0, 1))
    target = min(max(tolerance / 2, 1e-12), 1e-3 if system.unknowns > 10_000 else 1e-12)
    while True:
        reached = refinement.tighten(target)
        progress("comparing")
        errors = comparison.errors(refinement.enclosure)
        low, high = float(errors[0].max()), float(errors[1].max())
        if _is_settled(low, high, tolerance) or not reached or not refinement.radius:
            break
        target = refinement.radius / 1000
    verdict, summary = _conclusion(low, high, tolerance, refinement.limits)
    return Verification(
        verdict=verdict,
        summary=summary,
        tolerance=tolerance,
        error=_finite(low, high),
        vertices=len(problem.graph.names),
        unlabeled=int((problem.labels.codes == UNLABELED).sum()),
        classes=list(map(_name, problem.labels.classes)),
        worst=_worst(problem, comparison, refinement.enclosure, errors),
        labels=comparison.label_counts(refinement.enclosure),
        properties=comparison.properties(tolerance),
        method=refinement.enclosure.method,
    )
