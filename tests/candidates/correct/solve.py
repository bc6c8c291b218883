"""Solvers that conform and differ as much as the rulings allow."""

import math

import numpy as np
from scipy.linalg import lu_factor, lu_solve

from tests.candidates.base.cholesky import RationalLDL, Recurrence, ratio_text
from tests.candidates.base.harmonic import transpose
from tests.candidates.base.solve import ExactSolve, FloatSolve, LiteralSolve, counting
from tests.candidates.base.substitute import ExactSubstitute


class DefaultReading(ExactSolve):
    """Exact, with the default reading spelled out."""

    claims = counting(sum_from_zero=False, empty_subtraction=True, residual_test=True)


class FreeTest(ExactSolve):
    """Exact, and the residual test is free."""

    claims = counting(residual_test=False)


class FreeEmptySubtraction(ExactSolve):
    """Exact, and subtracting an empty sum is free."""

    claims = counting(empty_subtraction=False)


class FreeEmptySubtractionAndTest(FloatSolve):
    """Binary64, under the cheapest reading."""

    claims = counting(empty_subtraction=False, residual_test=False)


class FromZero(ExactSolve):
    """Exact, and sums start from zero."""

    claims = counting(sum_from_zero=True)


class FromZeroFreeTest(FloatSolve):
    """Binary64, sums start from zero and the residual test is free."""

    claims = counting(sum_from_zero=True, residual_test=False)


class FromZeroFreeEmptySubtraction(ExactSolve):
    """Exact, sums start from zero and subtracting an empty sum is free."""

    claims = counting(sum_from_zero=True, empty_subtraction=False)


class LiteralWithEveryFlagFlipped(LiteralSolve):
    """Literal, under a reading that moves the cap at which a failing pivot is met."""

    claims = {
        "solve": {
            "literal": True,
            "counting": {"sum_from_zero": True, "empty_subtraction": False, "residual_test": False},
        }
    }


class CachedLDL(RationalLDL, ExactSolve):
    """Solves through LDLᵀ, and keeps the factor for as long as M stays the same."""

    matrix = cached = None

    def unknowns(self, M, sides):
        if self.matrix != M:
            self.matrix, self.cached = M, self.decompose(M)
        L, pivots = self.cached
        steps = ExactSubstitute()
        return [
            steps.backward(L, [x / pivot for x, pivot in zip(steps.forward(L, b), pivots, strict=True)]) for b in sides
        ]


class OtherSpellings(ExactSolve):
    """Writes unreduced fractions and integer residuals, reverses components and omits empty fields."""

    def solve(self, W, labeled, Y, cap, tolerance):
        answer = super().solve(W, labeled, Y, cap, tolerance)
        for field in answer.keys() & {"columns", "Y"}:
            rows = answer[field]
            answer[field] = [[ratio_text(6 * x.numerator, 6 * x.denominator) for x in row] for row in rows]
        return {field: value for field, value in answer.items() if value}

    def listed(self, p, islands):
        return [island[::-1] for island in reversed(islands)]

    def residual(self, M, z, b):
        return 0


class ConsumesItsInputs(ExactSolve):
    """Empties the lists that it is given, and returns components as sets."""

    def solve(self, W, labeled, Y, cap, tolerance):
        answer = super().solve(W, labeled, Y, cap, tolerance)
        for value in (*W, *Y, W, labeled, Y):
            value.clear()
        return answer

    def listed(self, p, islands):
        return [set(island) for island in islands]


class PivotedLU(FloatSolve):
    """Solves by LU with row swaps."""

    def apply_inverse(self, M, B):
        return lu_solve(lu_factor(M), B)


class ReversedSums(Recurrence, FloatSolve):
    """Runs the source's recurrence with every sum reversed, and does not claim its bits."""

    def total(self, terms):
        return super().total(terms[::-1])

    def apply_inverse(self, M, B):
        R = self.factor(M.tolist())[0]
        return np.array([self.backward(R, self.forward(R, b)) for b in transpose(B.tolist())]).T

    def residual(self, M, z, b):
        return math.hypot(*(math.fsum([*(row * z), -x]) for row, x in zip(M, b, strict=True)))


class Binary32(FloatSolve):
    """Solves in binary32."""

    arithmetic = "binary32"


class Literal(LiteralSolve):
    """Reproduces the source's bits, and fails on NaN."""


class LiteralLetsNaNThrough(LiteralSolve):
    """Reproduces the source's bits with its own tests, p ≤ 0 and ρ > ε, which NaN passes."""

    def bad_pivot(self, pivot, degree):
        return pivot <= 0

    def rejects(self, rho, tolerance):
        return rho > tolerance
