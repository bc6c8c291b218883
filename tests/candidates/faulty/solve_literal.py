"""Solvers that claim the source's bits and are only as accurate."""

import math
import sys
from fractions import Fraction

import numpy as np

from tests.candidates.base.solve import LiteralSolve, reply


class DegreesLabeledLast(LiteralSolve):
    """Adds a vertex's edges into U first and its edges into B afterwards."""

    def degree(self, p, i):
        return self.total([p.W[i][j] for j in p.free + p.labeled])


class SideSummedBackwards(LiteralSolve):
    """Sums the right-hand side from the last labeled vertex to the first."""

    def side_entry(self, weights, y):
        return self.dot(weights[::-1], y[::-1])


class NumPySums(LiteralSolve):
    """Sums with NumPy, which leaves index order from 8 terms on."""

    def total(self, terms):
        if len(terms) < 8:
            return super().total(terms)
        with np.errstate(all="ignore"):
            return float(np.sum(terms))


class CompensatedSums(LiteralSolve):
    """Carries the rounding error of each sum along, as built-in sum does from Python 3.12."""

    def total(self, terms):
        result = lost = 0.0
        for term in terms:
            large, small = (result, term) if abs(result) >= abs(term) else (term, result)
            result += term
            lost += (large - result) + small
        return result + lost if math.isfinite(lost) else result


class FusedResidual(LiteralSolve):
    """Accumulates the residual with fused multiply-adds."""

    def residual_entry(self, row, z, b):
        result = 0.0
        try:
            for x, y in zip(row, z, strict=True):
                if x:
                    result = float(Fraction(x) * Fraction(y) + Fraction(result))
        except (OverflowError, ValueError):
            return super().residual_entry(row, z, b)
        return result - b


class TermsSubtractedOneByOne(LiteralSolve):
    """Subtracts each product in turn in place of subtracting their sum."""

    def minus_dot(self, start, xs, ys):
        for x, y in zip(xs, ys, strict=True):
            start -= x * y
        return start


class BackwardSumsDescend(LiteralSolve):
    """Sums the backward substitution in the order in which its unknowns were found."""

    def backward_numerator(self, start, xs, ys):
        return self.minus_dot(start, xs[::-1], ys[::-1])


class MultipliesByReciprocal(LiteralSolve):
    """Multiplies by the reciprocal of the diagonal in place of dividing."""

    def divide(self, x, y):
        return x * super().divide(1.0, y)


class ResidualStartsFromSide(LiteralSolve):
    """Starts each entry of the residual at -b in place of subtracting b last."""

    def residual_entry(self, row, z, b):
        return self.dot([b, *row], [-1.0, *z])


class NormByHypot(LiteralSolve):
    """Takes the norm with hypot, which rounds less often than the source and never underflows."""

    def norm(self, e):
        return math.hypot(*e)


class ResidualAssumedZero(LiteralSolve):
    """Reports the residual of exact arithmetic without computing its own."""

    def residual(self, M, z, b):
        return 0.0


class SubnormalsFlushed(LiteralSolve):
    """Flushes subnormal products to zero, as code built for fast math does."""

    def total(self, terms):
        return super().total([0.0 if abs(term) < sys.float_info.min else term for term in terms])


class EqualResidualFails(LiteralSolve):
    """Fails a nonzero residual that equals ε."""

    def rejects(self, rho, tolerance):
        return rho != 0 and not rho < tolerance


class SmallPivotFails(LiteralSolve):
    """Fails a positive pivot that has lost all but its last few bits."""

    def bad_pivot(self, pivot, degree):
        return not pivot > 0 or pivot < degree * 2.0**-48


class ZeroPivotPasses(LiteralSolve):
    """Tests for a negative pivot only, and divides by a zero one."""

    def bad_pivot(self, pivot, degree):
        return not pivot >= 0


class BudgetBeforePivot(LiteralSolve):
    """Demands the cost of a whole column up front, although a pivot may fail sooner."""

    def cost_to_pivot(self, p, j):
        return self.cost(p)


class PivotBeforeBudget(LiteralSolve):
    """Reports a failing pivot that the budget would not have reached."""

    def cost_to_pivot(self, p, j):
        return 0


class FailingPivotTestIsFree(LiteralSolve):
    """Charges for a pivot's comparison only once it has passed."""

    def cost_to_pivot(self, p, j):
        return super().cost_to_pivot(p, j) - 1


class FailureKeepsOnlyItsColumn(LiteralSolve):
    """Leaves the columns that passed out of residual-failure."""

    def failure(self, columns, residuals, c):
        return reply("residual-failure", [columns[c]], [residuals[c]])


class FailureOmitsItsColumn(LiteralSolve):
    """Returns the columns before the failing one, as for the other failures."""

    def failure(self, columns, residuals, c):
        return reply("residual-failure", columns[:c], residuals[:c])


class FailureRunsToTheEnd(LiteralSolve):
    """Goes on after a column fails and returns the later ones too."""

    def failure(self, columns, residuals, c):
        return reply("residual-failure", columns, residuals)


class ResidualNotRooted(LiteralSolve):
    """Reports and tests ρ² in place of ρ."""

    def norm(self, e):
        return super().norm(e) * super().norm(e)
