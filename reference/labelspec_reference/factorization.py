"""The Cholesky recurrence."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import Any

from labelspec_reference import inputs
from labelspec_reference.arithmetic import ArithmeticName, Scalar, arithmetic_named
from labelspec_reference.inputs import DomainError, Matrix
from labelspec_reference.meter import Meter
from labelspec_tables.symbolic import sympy


class PivotNotPositive(DomainError):
    def __init__(self, index: int, pivot: Scalar):
        super().__init__(f"M is not positive definite in this arithmetic: pivot {index} is {pivot}")
        self.pivot = pivot


def check_symmetric(M: Matrix) -> None:
    inputs.require_square(M, "M")
    for i, j in combinations(range(len(M)), 2):
        if M[i][j] != M[j][i]:
            raise DomainError(f"M is not symmetric: M[{i}][{j}] differs from M[{j}][{i}]")


def factor(M: Sequence[Sequence[Scalar]], meter: Meter) -> list[list[Scalar]]:
    n = len(M)
    R = [[meter.arithmetic.zero] * n for _ in range(n)]
    for j in range(n):
        pivot = meter.subtract_dot(M[j][j], R[j][:j], R[j][:j])
        if not meter.is_positive(pivot):
            raise PivotNotPositive(j, pivot)
        R[j][j] = meter.sqrt(pivot)
        for i in range(j + 1, n):
            R[i][j] = meter.divide(meter.subtract_dot(M[i][j], R[i][:j], R[j][:j]), R[j][j])
    return R


def cholesky(M: Any, *, arithmetic: ArithmeticName = "exact") -> sympy.Matrix:
    """The lower triangular R with a positive diagonal and R Rᵀ = M."""
    numbers, exact = arithmetic_named(arithmetic), inputs.matrix(M, "M")
    check_symmetric(exact)
    R = factor(numbers.matrix(exact), Meter(numbers))
    return sympy.Matrix([[numbers.for_caller(entry) for entry in row] for row in R])
