"""Cholesky factors that conform and differ as much as the rulings allow."""

import numpy as np

from tests.candidates.base.cholesky import ExactCholesky, FloatCholesky, LiteralCholesky, ratio_text


class Exact(ExactCholesky):
    """Writes each entry as a fraction times the root of its column's pivot."""


class EverythingUnderTheRoot(ExactCholesky):
    """Writes each entry as a sign and the root of its square, unreduced."""

    def entry(self, factor, pivot):
        if not factor:
            return 0
        square = ratio_text(factor.numerator**2 * pivot.numerator, factor.denominator**2 * pivot.denominator)
        return f"{'-' if factor < 0 else ''}sqrt({square})"


class ScaledLDLInPlace(FloatCholesky):
    """Eliminates inside the array that it is given, and takes the roots last."""

    def factor(self, M):
        for k in range(len(M) - 1):
            column = M[k + 1 :, k]
            M[k + 1 :, k + 1 :] -= np.outer(column / M[k, k], column)
        return np.tril(M) / np.sqrt(np.diag(M))


class Binary32(FloatCholesky):
    """Calls LAPACK in binary32."""

    arithmetic = "binary32"


class Literal(LiteralCholesky):
    """Reproduces the source's bits, with negative zeros above the diagonal."""

    def factor(self, M):
        R, pivots = super().factor(M)
        return [row[: i + 1] + [-0.0] * (len(R) - i - 1) for i, row in enumerate(R)], pivots
