"""Correct candidates for `cholesky`."""

import math
from decimal import Decimal
from fractions import Fraction

import scipy.linalg

from tests.candidates.base.substitute import Substitutions, plain


def ratio_text(numerator, denominator):
    # Decimal is exempt from the interpreter's limit on the digits of a printed integer.
    return f"{Decimal(numerator):f}/{Decimal(denominator):f}"


def root_text(factor, radicand):
    """The wire form of factor·√radicand."""
    if not factor:
        return "0"
    return f"{ratio_text(*factor.as_integer_ratio())}*sqrt({ratio_text(*radicand.as_integer_ratio())})"


class Recurrence(Substitutions):
    """The source's Cholesky recurrence on Python floats, operation for operation."""

    def root(self, x):
        return math.sqrt(x) if x >= 0 else math.nan

    def factor(self, M):
        """R and the pivots. A bad pivot spoils only what follows it, so the caller can look afterwards."""
        n = len(M)
        R, pivots = [[] for _ in M], []
        for j in range(n):
            left = R[j]
            pivots.append(self.minus_dot(M[j][j], left, left))
            diagonal = self.root(pivots[j])
            for i in range(j + 1, n):
                R[i].append(self.divide(self.minus_dot(M[i][j], R[i], left), diagonal))
            R[j] = [*left, diagonal] + [0.0] * (n - j - 1)
        return R, pivots


class LiteralCholesky(Recurrence):
    claims = {"cholesky": {"literal": True}}

    def cholesky(self, M):
        return {"R": self.factor(plain(M))[0]}


class RationalLDL:
    """M = L·diag(pivots)·Lᵀ in fractions, with a unit diagonal in L."""

    def decompose(self, M):
        n = len(M)
        A = [list(row[: i + 1]) for i, row in enumerate(M)]
        L = [[Fraction(i == j) for j in range(n)] for i in range(n)]
        for k in range(n):
            reached = [i for i in range(k + 1, n) if A[i][k]]
            for place, i in enumerate(reached):
                L[i][k] = self.multiplier(A[i][k], A[k][k])
                for j in reached[: place + 1]:
                    if self.updates(M, i, j, k):
                        A[i][j] -= L[i][k] * A[j][k]
        return L, [A[k][k] for k in range(n)]

    def multiplier(self, entry, pivot):
        return entry / pivot

    def updates(self, M, i, j, k):
        """Whether eliminating column k is applied to entry (i, j)."""
        return True


class ExactCholesky(RationalLDL):
    arithmetic = "exact"

    def cholesky(self, M):
        return {"R": self.assemble(*self.decompose(M))}

    def assemble(self, L, pivots):
        return [[self.entry(x, pivot) for x, pivot in zip(row, pivots, strict=True)] for row in L]

    def entry(self, factor, pivot):
        return root_text(factor, pivot)


class FloatCholesky:
    """LAPACK, in the precision of the array that arrives."""

    def cholesky(self, M):
        return {"R": self.factor(M)}

    def factor(self, M):
        return scipy.linalg.cholesky(M, lower=True, check_finite=False)
