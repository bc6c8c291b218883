"""Cholesky factors that are wrong."""

from fractions import Fraction

import numpy as np

from tests.candidates.base.cholesky import ExactCholesky, FloatCholesky, LiteralCholesky
from tests.candidates.base.harmonic import to_bits, to_half, transpose


class UpperFactor(ExactCholesky):
    """Returns Rᵀ."""

    def assemble(self, L, pivots):
        return transpose(super().assemble(L, pivots))


class NoFillIn(ExactCholesky):
    """Updates only the entries that are nonzero in M, as an incomplete factorization does."""

    def updates(self, M, i, j, k):
        return M[i][j] != 0


class PanelsOfSixteen(ExactCholesky):
    """Factors in panels of 16 columns and never applies a panel's last column to the next panel."""

    def updates(self, M, i, j, k):
        return k % 16 != 15


class TinyMultipliersDropped(ExactCholesky):
    """Takes exact multipliers below 1e-20 for zero."""

    def multiplier(self, entry, pivot):
        return entry / pivot if abs(entry) * 10**20 >= pivot else Fraction(0)


class LongRadicandsRounded(ExactCholesky):
    """Rounds a pivot to 53 bits before its root when the numerator does not fit in 64."""

    def entry(self, factor, pivot):
        return super().entry(factor, to_bits(pivot) if pivot.numerator.bit_length() > 64 else pivot)


class LastColumnNegated(FloatCholesky):
    """Leaves the last diagonal entry negative, as a QR factorization may, so RRᵀ is still M."""

    def factor(self, M):
        R = super().factor(M)
        R[-1, -1] *= -1
        return R


class PivotedFactor(FloatCholesky):
    """Eliminates the largest diagonal entries first, so RRᵀ is M and R is not triangular."""

    def factor(self, M):
        order = np.argsort(-np.diag(M), kind="stable")
        back = np.argsort(order)
        return super().factor(M[np.ix_(order, order)])[np.ix_(back, back)]


class JitterFromLargestEntry(FloatCholesky):
    """Adds one roundoff of the largest entry to the whole diagonal, which swamps the small ones."""

    def factor(self, M):
        return super().factor(M + 2.0**-53 * M.max() * np.eye(len(M)))


class HalfPrecisionFactor(FloatCholesky):
    """Declares binary32 and stores the factor in 11 bits."""

    arithmetic = "binary32"

    def factor(self, M):
        return to_half(super().factor(M))


class DiagonalScaledWithItsColumn(LiteralCholesky):
    """Claims the source's bits and stores p/√p on the diagonal."""

    def factor(self, M):
        R, pivots = super().factor(M)
        for j, pivot in enumerate(pivots):
            R[j][j] = self.divide(pivot, R[j][j])
        return R, pivots


class UnrolledByFour(LiteralCholesky):
    """Claims the source's bits and keeps four partial sums, which matters from five terms on."""

    def total(self, terms):
        add = super().total
        return add([add(terms[lane::4]) for lane in range(4)])


class FromTheLastRow(ExactCholesky):
    """Eliminates from the last row up, which gives the R with Rᵀ R = M."""

    def cholesky(self, M):
        R = super().cholesky([row[::-1] for row in M[::-1]])["R"]
        return {"R": transpose([row[::-1] for row in R[::-1]])}
