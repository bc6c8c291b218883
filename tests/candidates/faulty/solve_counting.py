"""Solvers whose columns are right and whose budget is wrong."""

from tests.candidates.base.harmonic import transpose
from tests.candidates.base.solve import DEFAULT_READING, ExactSolve, FloatSolve, counting, reply


class CapIsExclusive(ExactSolve):
    """Stops when the counter would reach the cap, not when it would exceed it."""

    def affords(self, p, cost):
        return cost < p.cap


class ChecksBeforeCounting(FloatSolve):
    """Tests the counter before adding to it, so the last operation is free."""

    def affords(self, p, cost):
        return cost - 1 <= p.cap


class ZeroCapIsUnlimited(ExactSolve):
    """Reads a cap of 0 as no cap."""

    def affords(self, p, cost):
        return not p.cap or cost <= p.cap


class CapIn32Bits(ExactSolve):
    """Keeps only the low 32 bits of the cap."""

    def affords(self, p, cost):
        return cost <= p.cap % 2**32


class CounterIn16Bits(FloatSolve):
    """Counts in 16 bits that saturate, so a large system looks cheaper than it is."""

    def cost(self, p):
        return min(super().cost(p), 2**16 - 1)


class NegationIsFree(ExactSolve):
    """Does not count the negation in the right-hand side."""

    def side_cost(self, p):
        return super().side_cost(p) - p.u


class PivotTestIsFree(ExactSolve):
    """Does not count the comparison of a pivot with zero."""

    def pivot_cost(self, j):
        return self.minus_dot_cost(j)


class OneSubstitutionCounted(ExactSolve):
    """Counts the forward substitution and not the backward one."""

    def substitution_cost(self, p):
        return super().substitution_cost(p) // 2


class ResidualSkipsZeros(ExactSolve):
    """Counts only the nonzero entries of M in the residual."""

    def residual_cost(self, p):
        return sum(self.dot_cost(1 + sum(1 for j in p.free if p.W[i][j])) + 1 for i in p.free)


class ZeroLabelsAreFree(ExactSolve):
    """Does not count products with a boundary value of zero."""

    def side_cost(self, p):
        terms = max(sum(1 for y in column if y) for column in transpose(p.Y))
        return p.u * (self.dot_cost(terms) + 1)


class IsolatedLabelsAreFree(ExactSolve):
    """Leaves isolated labeled vertices out of the count of the right-hand side."""

    def side_cost(self, p):
        return p.u * (self.dot_cost(sum(any(p.W[j]) for j in p.labeled)) + 1)


class ZeroBoundaryIsFree(ExactSolve):
    """Answers an all-zero Y without spending anything."""

    def cost(self, p):
        return super().cost(p) if any(map(any, p.Y)) else 0


class PanelsRestartSums(ExactSolve):
    """Factors in panels of 8 columns and does not count the additions that join their partial sums."""

    def factor_column_cost(self, p, j):
        return super().factor_column_cost(p, j) - (p.u - j) * (max(j - 1, 0) // 8)


class CounterSharedByColumns(ExactSolve):
    """Does not reset the counter between columns."""

    def conclude(self, p, columns, residuals):
        done = p.cap // self.cost(p)
        if done < p.r:
            return reply("budget-exhausted", columns[:done], residuals[:done])
        return super().conclude(p, columns, residuals)


class FactorCostSpread(ExactSolve):
    """Factors once and divides the cost among the columns."""

    def factor_cost(self, p):
        return super().factor_cost(p) // p.r


class CounterSurvivesExhaustion(ExactSolve):
    """Resets its counter only after a column, so a call that ran out of budget charges the next one."""

    spent = 0

    def over_budget(self, p):
        enough = self.spent + self.cost(p) <= p.cap
        self.spent = 0 if enough else p.cap
        return None if enough else reply("budget-exhausted")


class UndeclaredFreeEmptySubtraction(ExactSolve):
    """Declares the default reading and does not count the subtraction of an empty sum."""

    def flag(self, name):
        return name != "empty_subtraction" and super().flag(name)


class DeclaredFreeTestIsCounted(ExactSolve):
    """Declares that the residual test is free and counts by the default reading."""

    claims = counting(residual_test=False)

    def flag(self, name):
        return DEFAULT_READING[name]


class EmptySumFromZeroCostsOne(ExactSolve):
    """Declares sums from zero and charges an addition even for a sum of no terms."""

    claims = counting(sum_from_zero=True)

    def minus_dot_cost(self, terms):
        return super().minus_dot_cost(terms) + (terms == 0)
