"""Triangular solves that are wrong."""

from fractions import Fraction

import numpy as np

from tests.candidates.base.harmonic import to_half
from tests.candidates.base.substitute import ExactSubstitute, FloatSubstitute, LiteralSubstitute


class BackwardReadsTheUpperTriangle(ExactSubstitute):
    """Reads R where it needs Rᵀ, and so finds only the diagonal."""

    def backward_numerator(self, start, xs, ys):
        return start


class ZeroSideGivesZero(ExactSubstitute):
    """Skips every row whose right-hand side is zero, although only leading ones may be skipped."""

    def minus_dot(self, start, xs, ys):
        return start and super().minus_dot(start, xs, ys)


class BandEndsAtFirstZero(ExactSubstitute):
    """Stops reading a column of R at the first zero below the diagonal."""

    def backward_numerator(self, start, xs, ys):
        end = xs.index(0) if 0 in xs else len(xs)
        return self.minus_dot(start, xs[:end], ys[:end])


class CancellationSnappedToZero(ExactSubstitute):
    """Takes an exact difference below 1e-15 of its first term for zero."""

    def minus_dot(self, start, xs, ys):
        difference = super().minus_dot(start, xs, ys)
        return Fraction(0) if abs(difference) * 10**15 < abs(start) else difference


class DiagonalHasAFloor(FloatSubstitute):
    """Raises diagonal entries to 1e-12 so as not to divide by a small number."""

    def read(self, R, b):
        R = R.copy()
        np.fill_diagonal(R, np.maximum(np.diag(R), 1e-12))
        return R, b


class SixteenTermsInARow(FloatSubstitute):
    """Treats R as banded, with 16 diagonals below the main one."""

    def read(self, R, b):
        return np.triu(R, -16), b


class HalfPrecisionBackward(FloatSubstitute):
    """Declares binary32 and passes v to the second solve in 11 bits."""

    arithmetic = "binary32"

    def backward(self, R, v):
        return super().backward(R, to_half(v))


class BackwardByColumns(LiteralSubstitute):
    """Claims the source's bits and subtracts each unknown from the others as soon as it is found."""

    def backward_numerator(self, start, xs, ys):
        for x, y in zip(xs[::-1], ys[::-1], strict=True):
            start -= x * y
        return start


class ReciprocalDiagonal(LiteralSubstitute):
    """Claims the source's bits and multiplies by the reciprocal of the diagonal."""

    def divide(self, x, y):
        return x * (1 / y)
