"""Bounds on each entry of a factor or a solution, derived from the bounds on their residuals."""

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from labelspec.arithmetic.reals import WireArithmetic, from_float
from labelspec.judging.admission import Inconclusive
from labelspec_reference.inputs import ZERO, Matrix

_GREATEST_SHARE = 1e-3


def _absolute(matrix: arb_mat) -> arb_mat:
    return arb_mat([[entry.abs_upper() for entry in row] for row in matrix.tolist()])


def _absolute_inverse(A: Matrix) -> arb_mat:
    return _absolute(arb_mat(fmpq_mat(A).inv()))


def _summed_powers(G: arb_mat) -> arb_mat:
    """Gives G + G² + …, which holds the terms of every order. Its powers must fall."""
    n = G.nrows()
    identity = arb_mat([[int(i == j) for j in range(n)] for i in range(n)])
    return _absolute((identity - G).solve(G))


def _upper_bounds(matrix: arb_mat, arithmetic: WireArithmetic) -> Matrix:
    # The least bound leaves room for underflow.
    least = arithmetic.least_normal * 2 ** (3 * arithmetic.widest_exponent)
    return [[max(least, from_float(float(entry.upper()))) for entry in row] for row in matrix.tolist()]


def factor_errors(R: Matrix, arithmetic: WireArithmetic) -> Matrix:
    """With |M − R Rᵀ| ≤ E and G = |R⁻¹| E |R⁻ᵀ|, the factor is within |R|·tril(G + G² + …) of the true one."""
    n = len(R)
    with ctx.workprec(256):
        size = _absolute(arb_mat(fmpq_mat(R)))
        half = _absolute_inverse(R) * size
        G = half * half.transpose() * arb(arithmetic.rounding(n))
        if not all(sum(row) < _GREATEST_SHARE for row in G.tolist()):
            raise Inconclusive("right factors of this matrix may differ widely")
        sums = _summed_powers(G).tolist()
        lower = arb_mat([[entry if j <= i else 0 for j, entry in enumerate(row)] for i, row in enumerate(sums)])
        # Both factors are computed ones, and each bound is in terms of its own factor.
        bounds = _upper_bounds(size * lower * 4, arithmetic)
    return [[bound if j <= i else ZERO for j, bound in enumerate(row)] for i, row in enumerate(bounds)]


def solution_errors(A: Matrix, x: Matrix, inherited: Matrix | None, arithmetic: WireArithmetic) -> Matrix:
    """Bounds the error in A⁻¹b when the residual is within 8·n·eps·|A||x|, and b is itself off by `inherited`."""
    with ctx.workprec(1024):
        inverse = _absolute_inverse(A)
        H = inverse * _absolute(arb_mat(fmpq_mat(A))) * arb(arithmetic.rounding(len(A)))
        carried = inverse * arb_mat(fmpq_mat(inherited or [[fmpq(0)] * len(row) for row in x]))
        return _upper_bounds(
            (_summed_powers(H) * (_absolute(arb_mat(fmpq_mat(x))) + carried) + carried) * 2, arithmetic
        )
