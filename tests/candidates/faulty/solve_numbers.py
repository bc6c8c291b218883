"""Exact and tolerant solvers that get the columns or the residuals wrong."""

import math
from fractions import Fraction

import numpy as np

from tests.candidates.base.cholesky import RationalLDL
from tests.candidates.base.harmonic import conjugate_gradients, to_bits, to_half
from tests.candidates.base.solve import ExactSolve, FloatSolve, reply


class _PivotGuard(RationalLDL, ExactSolve):
    def run(self, p):
        M = self.block(p)
        pivots = self.decompose(M)[1]
        if any(self.bad_pivot(pivot, M[j][j]) for j, pivot in enumerate(pivots)):
            return reply("factorization-failure")
        return super().run(p)


class PivotSignInFloats(_PivotGuard):
    """Tests the sign of an exact pivot on its nearest float, which is zero far enough down."""

    def bad_pivot(self, pivot, degree):
        return pivot < 1 and float(pivot) <= 0


class RelativePivotFloor(_PivotGuard):
    """Calls an exact pivot below 1e-16 of its degree a failure, which a weak bridge provokes."""

    def bad_pivot(self, pivot, degree):
        return pivot * 10**16 < degree


class HugeWeightsCapped(ExactSolve):
    """Clamps weights at 1e30, its stand-in for infinity."""

    def run(self, p):
        p.W = [[Fraction(10**30) if w > 10**30 else w for w in row] for row in p.W]
        return super().run(p)


class NearlyConstantBoundary(ExactSolve):
    """Takes a column of Y for constant when its values agree to 12 digits, as under a large offset."""

    def side_entry(self, weights, y):
        if (max(y) - min(y)) * 10**12 < abs(y[0]):
            y = [y[0]] * len(y)
        return super().side_entry(weights, y)


class DenominatorsIn64Bits(ExactSolve):
    """Rounds each result to the nearest fraction whose denominator fits in 63 bits."""

    def unknowns(self, M, sides):
        return [[x.limit_denominator(2**63 - 1) for x in z] for z in super().unknowns(M, sides)]


class LongNumeratorsRounded(ExactSolve):
    """Reads a boundary value through a float when its numerator does not fit in 64 bits."""

    def sides(self, p):
        p.Y = [[to_bits(y) if y.numerator.bit_length() > 64 else y for y in row] for row in p.Y]
        return super().sides(p)


class ColumnBatchesOfEight(ExactSolve):
    """Solves columns in batches of 8 and loads the first batch every time."""

    def unknowns(self, M, sides):
        return super().unknowns(M, [sides[c % 8] for c in range(len(sides))])


class BlockCachedByPattern(ExactSolve):
    """Keeps M from the last call when U and the edges are the same, although the weights may differ."""

    key = cached = None

    def block(self, p):
        key = p.free, [self.neighbours(p.W, i) for i in p.free]
        if key != self.key:
            self.key, self.cached = key, super().block(p)
        return self.cached


class RefusesZeroColumn(ExactSolve):
    """Scales each right-hand side by its largest entry, and raises when that is zero."""

    def unknowns(self, M, sides):
        scales = [max(map(abs, b)) for b in sides]
        scaled = [[x / scale for x in b] for b, scale in zip(sides, scales, strict=True)]
        return [[x * scale for x in z] for z, scale in zip(super().unknowns(M, scaled), scales, strict=True)]


class ResidualMustBeBelowTolerance(ExactSolve):
    """Demands ρ < ε, so an exact solution fails at ε = 0."""

    def rejects(self, rho, tolerance):
        return rho >= tolerance


class SideInSinglePrecision(FloatSolve):
    """Rounds the right-hand sides to 24 bits."""

    def sides(self, p):
        mantissa, exponent = np.frexp(super().sides(p))
        return np.ldexp(mantissa.astype(np.float32).astype(np.float64), exponent)


class AbsoluteRidge(FloatSolve):
    """Adds 1e-18 to the diagonal, which shows only on a graph with tiny weights."""

    def block(self, p):
        return super().block(p) + 1e-18 * np.eye(p.u)


class IterativePast16(FloatSolve):
    """Switches to conjugate gradients with a tolerance of 1e-5 past 16 unknowns."""

    def unknowns(self, M, sides):
        if len(M) <= 16:
            return super().unknowns(M, sides)
        return np.array([conjugate_gradients(M, b, 1e-5, 10 * len(M)) for b in sides])


class HalfPrecisionBlock(FloatSolve):
    """Declares binary32 and stores the weights in 11 bits."""

    arithmetic = "binary32"

    def weights(self, p):
        return to_half(super().weights(p))


class ResidualOfTheStart(FloatSolve):
    """Reports 1e-6 of the starting residual, its stopping target, as the residual it reached."""

    def residual(self, M, z, b):
        return 1e-6 * math.hypot(*b.tolist())


class SignedResidual(FloatSolve):
    """Reports the largest entry of the residual with its sign, so a negative one always passes."""

    def residual(self, M, z, b):
        return max((M @ z - b).tolist(), key=abs)


class ToleranceHasAFloor(FloatSolve):
    """Raises ε to 1e-12, so it passes columns whose own residuals exceed ε."""

    def rejects(self, rho, tolerance):
        return super().rejects(rho, max(tolerance, 1e-12))


class OnlyLastResidualTested(FloatSolve):
    """Tests the residual after the loop over the columns, so only the last one counts."""

    def conclude(self, p, columns, residuals):
        if self.rejects(residuals[-1], p.tolerance):
            return self.failure(columns, residuals, p.r - 1)
        return self.success(columns, residuals)


class FailureWithoutPayload(FloatSolve):
    """Returns no columns or residuals with residual-failure."""

    def failure(self, columns, residuals, c):
        return reply("residual-failure")
