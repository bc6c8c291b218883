"""Correct candidates for `solve`."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from tests.candidates.base.cholesky import Recurrence
from tests.candidates.base.harmonic import ExactSystem, FloatSystem, Graph
from tests.candidates.base.substitute import plain

DEFAULT_READING = {"sum_from_zero": False, "empty_subtraction": True, "residual_test": True}


def counting(**flags):
    """The claims of a solver that declares a reading."""
    return {"solve": {"counting": flags}}


def reply(status, columns=(), residuals=()):
    return {"status": status, "columns": list(columns), "residuals": list(residuals)}


class Counting:
    """The cost of one column, added up from the source's steps under the declared reading."""

    def flag(self, name):
        return self.claims.get("solve", {}).get("counting", {}).get(name, DEFAULT_READING[name])

    def dot_cost(self, terms):
        if terms == 0:
            return 0
        return 2 * terms - 1 + self.flag("sum_from_zero")

    def minus_dot_cost(self, terms):
        return self.dot_cost(terms) + 1 if terms else int(self.flag("empty_subtraction"))

    def side_cost(self, p):
        return p.u * (self.dot_cost(len(p.labeled)) + 1)

    def pivot_cost(self, j):
        """Forming pivot j and comparing it with zero."""
        return self.minus_dot_cost(j) + 1

    def factor_column_cost(self, p, j):
        return self.pivot_cost(j) + 1 + (p.u - j - 1) * (self.minus_dot_cost(j) + 1)

    def factor_cost(self, p):
        return sum(self.factor_column_cost(p, j) for j in range(p.u))

    def substitution_cost(self, p):
        """Forward and backward together."""
        return 2 * sum(self.minus_dot_cost(i) + 1 for i in range(p.u))

    def residual_cost(self, p):
        return p.u * (self.dot_cost(p.u) + 1)

    def norm_cost(self, p):
        return self.dot_cost(p.u) + 1 + self.flag("residual_test")

    def cost(self, p):
        phases = self.side_cost, self.factor_cost, self.substitution_cost, self.residual_cost, self.norm_cost
        return sum(phase(p) for phase in phases)

    def affords(self, p, cost):
        return cost <= p.cap


class Solve(Counting, Graph):
    """The statuses in their order. Each stage returns a reply, or None to hand over to the next."""

    stages = ("invalid", "unanchored", "all_labeled", "over_budget", "run")

    def solve(self, W, labeled, Y, cap, tolerance):
        p = replace(self.read(W, labeled, Y), cap=cap, tolerance=tolerance)
        return next(filter(None, (getattr(self, stage)(p) for stage in self.stages)))

    def pairs(self, p):
        return [(i, j) for i in range(p.n) for j in range(i)]

    def symmetric(self, p):
        return all(self.equal(p.W[i][j], p.W[j][i]) for i, j in self.pairs(p))

    def equal(self, x, y):
        return x == y

    def nonnegative(self, p):
        # One triangle is enough beside the test of symmetry.
        return not any(self.negative(p.W[i][j]) for i, j in self.pairs(p))

    def negative(self, w):
        return w < 0

    def hollow(self, p):
        return not any(p.W[i][i] for i in range(p.n))

    def invalid(self, p):
        valid = self.hollow(p) and self.symmetric(p) and self.nonnegative(p)
        return None if valid else {"status": "invalid-input"}

    def unanchored(self, p):
        if islands := self.islands(p):
            return {"status": "unanchored-component", "components": self.listed(p, islands)}
        return None

    def listed(self, p, islands):
        return islands

    def all_labeled(self, p):
        return None if p.free else {**reply("no-unlabeled-vertices"), "Y": p.Y}

    def over_budget(self, p):
        return None if self.affords(p, self.cost(p)) else reply("budget-exhausted")

    def run(self, p):
        M, sides = self.block(p), self.sides(p)
        columns = self.unknowns(M, sides)
        residuals = [self.residual(M, z, b) for z, b in zip(columns, sides, strict=True)]
        return self.conclude(p, plain(columns), residuals)

    def conclude(self, p, columns, residuals):
        for c, rho in enumerate(residuals):
            if self.rejects(rho, p.tolerance):
                return self.failure(columns, residuals, c)
        return self.success(columns, residuals)

    def rejects(self, rho, tolerance):
        return not rho <= tolerance

    def failure(self, columns, residuals, c):
        return reply("residual-failure", columns[: c + 1], residuals[: c + 1])

    def success(self, columns, residuals):
        return reply("residual-passed", columns, residuals)


class ExactSolve(ExactSystem, Solve):
    def residual(self, M, z, b):
        return Fraction(0)


class FloatSolve(FloatSystem, Solve):
    def run(self, p):
        try:
            return super().run(p)
        except np.linalg.LinAlgError:
            return reply("factorization-failure")

    def residual(self, M, z, b):
        # The squares can underflow in binary32.
        return math.hypot(*(M @ z - b).tolist())


class LiteralSolve(Recurrence, Solve):
    """Every column would compute the same factor, so it is computed once."""

    claims = {"solve": {"literal": True}}
    # A pivot can fail before the budget runs out, so `run` looks at the budget itself.
    stages = ("invalid", "unanchored", "all_labeled", "run")

    def run(self, p):
        M = self.block(p)
        R, pivots = self.factor(M)
        for j, pivot in enumerate(pivots):
            if self.bad_pivot(pivot, M[j][j]):
                reached = self.affords(p, self.cost_to_pivot(p, j))
                return reply("factorization-failure" if reached else "budget-exhausted")
        if exhausted := self.over_budget(p):
            return exhausted
        sides = self.sides(p)
        columns = [self.column(M, R, b) for b in sides]
        return self.conclude(p, columns, [self.residual(M, z, b) for z, b in zip(columns, sides, strict=True)])

    def bad_pivot(self, pivot, degree):
        return not pivot > 0

    def cost_to_pivot(self, p, j):
        return self.side_cost(p) + sum(self.factor_column_cost(p, k) for k in range(j)) + self.pivot_cost(j)

    def column(self, M, R, b):
        return self.backward(R, self.forward(R, b))

    def residual(self, M, z, b):
        return self.norm([self.residual_entry(row, z, x) for row, x in zip(M, b, strict=True)])

    def residual_entry(self, row, z, b):
        return self.dot(row, z) - b

    def norm(self, e):
        return self.root(self.dot(e, e))
