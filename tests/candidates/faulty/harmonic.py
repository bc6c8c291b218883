"""Harmonic extensions that are wrong, under the default claims and under each of the others."""

import math
from fractions import Fraction

import numpy as np

from tests.candidates.base.harmonic import (
    ExactHarmonic,
    FloatHarmonic,
    conjugate_gradients,
    to_bits,
    to_half,
    transpose,
)

_LABELS = {"harmonic": {"boundary": "one-hot", "output": "labels"}}
_UNANCHORED = {"harmonic": {"unanchored": True}}


class LabeledRowsFirst(ExactHarmonic):
    """Stacks the boundary on top of the interior and does not restore the vertex order."""

    def scores(self, p):
        rows = super().scores(p)
        return [rows[i] for i in p.labeled + p.free]


class BoundaryRowsAveraged(ExactHarmonic):
    """Ends with one averaging step over all vertices and does not clamp the labeled ones again."""

    def scores(self, p):
        rows = super().scores(p)
        columns = transpose(rows)
        for i in p.labeled:
            if degree := self.degree(p, i):
                rows[i] = [self.dot(p.W[i], column) / degree for column in columns]
        return rows


class ClippedAtZero(ExactHarmonic):
    """Clips negative scores although it accepts any real boundary."""

    def interior(self, p):
        return [[max(x, Fraction(0)) for x in row] for row in super().interior(p)]


class LeaksPastTheRange(ExactHarmonic):
    """Inflates every degree by 1e-30 of itself, which pulls scores out of the range of the boundary."""

    def degree(self, p, i):
        return super().degree(p, i) * (1 + Fraction(1, 10**30))


class SixteenNeighbours(FloatHarmonic):
    """Keeps only the first 16 edges into B of each vertex when it forms the right-hand side."""

    def sides(self, p):
        ties = self.weights(p)[np.ix_(p.free, p.labeled)]
        return (np.where(np.cumsum(ties > 0, axis=1) <= 16, ties, 0) @ np.array(p.Y)).T


class StopsOnSmallResidual(FloatHarmonic):
    """Stops conjugate gradients at a relative residual of 1e-8, which ignores weakly tied vertices."""

    def unknowns(self, M, sides):
        return np.array([conjugate_gradients(M, b, 1e-8, 20 * len(M)) for b in sides])


class FixedNumberOfSweeps(FloatHarmonic):
    """Takes 65,536 averaging steps, by repeated squaring, for the limit."""

    def apply_inverse(self, M, B):
        degrees = np.diag(M)[:, None]
        step, Z = np.eye(len(M)) - M / degrees, B / degrees
        for _ in range(16):
            Z, step = Z + step @ Z, step @ step
        return Z


class PseudoInverse(FloatHarmonic):
    """Applies a pseudo-inverse that discards singular values below 1e-6 of the largest."""

    def apply_inverse(self, M, B):
        return np.linalg.pinv(M, 1e-6, hermitian=True) @ B


class ConstantColumnIsNaN(FloatHarmonic):
    """Rescales each column of Y to [0, 1] and back, which gives NaN for a constant one."""

    def interior(self, p):
        low, span = np.min(p.Y, axis=0), np.ptp(p.Y, axis=0)
        with np.errstate(all="ignore"):
            return ((np.array(super().interior(p)) - low) / span * span + low).tolist()


class HalfPrecisionScores(FloatHarmonic):
    """Declares binary32 and stores the scores in 11 bits."""

    arithmetic = "binary32"

    def unknowns(self, M, sides):
        return to_half(super().unknowns(M, sides))


class AccuracyOverstated(FloatHarmonic):
    """Promises 1e-3 and rounds to steps of 1/256 of the largest boundary magnitude."""

    claims = {"harmonic": {"accuracy": 1e-3}}

    def interior(self, p):
        step = (np.abs(p.Y).max() or 1.0) / 256
        return (np.round(np.array(super().interior(p)) / step) * step).tolist()


class AccuracyNotRelative(FloatHarmonic):
    """Promises 1e-3 and rounds to four decimals however small the boundary is."""

    claims = {"harmonic": {"accuracy": 1e-3}}

    def interior(self, p):
        return [[round(x, 4) for x in row] for row in super().interior(p)]


class RowsNormalised(ExactHarmonic):
    """Accepts any nonnegative boundary and rescales rows to sum to 1 as if it were one-hot."""

    claims = {"harmonic": {"boundary": "nonnegative"}}

    def interior(self, p):
        return [[x / (sum(row) or 1) for x in row] for row in super().interior(p)]


class ClassesBalanced(ExactHarmonic):
    """Divides each class by its number of labeled vertices, so rows leave the simplex."""

    claims = {"harmonic": {"boundary": "one-hot"}}

    def side_entry(self, weights, y):
        return super().side_entry(weights, y) / sum(y)


class LabelNeedsAMajority(ExactHarmonic):
    """Picks the class that scores at least 1/2, and class 0 when none does."""

    claims = _LABELS

    def label(self, row):
        return next((c for c, x in enumerate(row) if 2 * x >= 1), 0)


class LabelChosenInFloats(ExactHarmonic):
    """Compares exact scores after rounding them to 53 bits, so a near tie goes to the first class."""

    claims = _LABELS

    def label(self, row):
        return super().label([to_bits(x) for x in row])


class LabelsByClassMass(FloatHarmonic):
    """Divides each class's scores by their total before it picks the largest."""

    claims = _LABELS

    def scores(self, p):
        rows = np.array(super().scores(p))
        return (rows / rows.sum(axis=0)).tolist()


class IslandsNotConstant(ExactHarmonic):
    """Pins one vertex of each unanchored component at 1 and leaves the others at 0."""

    claims = _UNANCHORED

    def island_row(self, p, island, vertex):
        return [Fraction(vertex == island[0])] * p.r


class IsolatedVertexIsNaN(FloatHarmonic):
    """Accepts unanchored graphs and divides by the zero degree of an isolated vertex."""

    claims = _UNANCHORED

    def island_row(self, p, island, vertex):
        return [math.nan if len(island) == 1 else 0.0] * p.r


class RidgeWhenUnanchored(FloatHarmonic):
    """Regularises the whole system when some component is unanchored, which biases the anchored ones."""

    claims = _UNANCHORED

    def block(self, p):
        M = super().block(p)
        if p.u + len(p.labeled) < p.n:
            M += np.diag(1e-8 * np.diag(M))
        return M


class OnlyUnlabeledRows(ExactHarmonic):
    """Returns the rows of U alone, as the budgeted solver does."""

    def harmonic(self, W, labeled, Y):
        return {"scores": [row for i, row in enumerate(super().harmonic(W, labeled, Y)["scores"]) if i not in labeled]}
