"""Exact scores: by floating solves lifted a few digits at a time where the graph allows, and otherwise by FLINT."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq, fmpz, fmpz_mat
from scipy import sparse
from scipy.sparse.linalg import splu

from labelspec.certify.graph import Array, Sparse
from labelspec.certify.limits import MOST_EXACT_WORK, MOST_UNKNOWNS_EXACTLY
from labelspec.certify.system import System, row_of_each_entry

_DIGIT_BITS = 32
_MOST_DIGITS_HELD = 10**8


class TooLarge(Exception):
    pass


def _integer_weights(system: System, rationals: Mapping[tuple[int, int], Fraction]) -> Array:
    """Each row times its common denominator, which changes no score. The entries are Python integers."""
    arcs = system.arcs
    if not rationals and arcs.data.max() < 2**53 and (arcs.data == np.floor(arcs.data)).all():
        return np.asarray(arcs.data.astype(np.int64).astype(object))
    places = zip(system.order[row_of_each_entry(arcs)].tolist(), system.order[arcs.indices].tolist(), strict=True)
    ratios = [
        rationals.get(place, weight).as_integer_ratio()
        for place, weight in zip(places, arcs.data.tolist(), strict=True)
    ]
    weights: list[int] = []
    for start, end in zip(arcs.indptr[:-1], arcs.indptr[1:], strict=True):
        common = math.lcm(*(q for _, q in ratios[start:end]))
        row = [p * (common // q) for p, q in ratios[start:end]]
        shared = math.gcd(*row)
        weights += (weight // shared for weight in row)
    return np.array(weights, dtype=object)


@dataclass
class IntegerSystem:
    """M x = B in integers."""

    system: System
    weights: Array

    @staticmethod
    def of(system: System, rationals: Mapping[tuple[int, int], Fraction]) -> "IntegerSystem":
        if system.unknowns > MOST_UNKNOWNS_EXACTLY:
            raise TooLarge(f"an exact solve takes at most {MOST_UNKNOWNS_EXACTLY:,} unlabeled vertices")
        return IntegerSystem(system, _integer_weights(system, rationals))

    @cached_property
    def degrees(self) -> Array:
        return np.asarray(np.add.reduceat(self.weights, self.system.arcs.indptr[:-1]))

    @cached_property
    def bits(self) -> int:
        """An M-matrix's determinant, which every denominator divides, is at most the product of its diagonal."""
        return math.ceil(sum(map(math.log2, self.degrees))) + 1

    def dense(self) -> tuple[fmpz_mat, fmpz_mat]:
        arcs, u = self.system.arcs, self.system.unknowns
        rows, inner = row_of_each_entry(arcs), arcs.indices < u
        M, B = np.zeros((u, u), dtype=object), np.zeros((u, self.system.classes), dtype=object)
        M[rows[inner], arcs.indices[inner]] = -self.weights[inner]
        np.fill_diagonal(M, self.degrees)
        np.add.at(B, (rows[~inner], self.system.codes[arcs.indices[~inner] - u]), self.weights[~inner])
        return fmpz_mat(M.tolist()), fmpz_mat(B.tolist())

    def holds_for(self, numerators: Array, denominator: Any, c: int) -> bool:
        """Whether these are exactly the scores of class c."""
        arcs = self.system.arcs
        values = np.concatenate([numerators, self.system.boundary(c).astype(int).astype(object) * denominator])
        return bool(
            (np.add.reduceat(self.weights * values[arcs.indices], arcs.indptr[:-1]) == self.degrees * numerators).all()
        )


def _digits(M: Sparse, residual: Array, count: int) -> Array | None:
    """The solution in base 2^32, by rows of signed digits. Residuals stay exact, and small if the solves are good."""
    try:
        factor = splu(sparse.csc_array(M, dtype=np.float64), "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
    except RuntimeError:
        return None
    digits = np.empty((count, *residual.shape), dtype=np.int64)
    for digit in digits:
        scaled = np.rint(np.ldexp(factor.solve(residual.astype(np.float64)), _DIGIT_BITS))
        if not abs(scaled).max() < 2**60:
            return None
        digit[:] = scaled
        # The terms may wrap around 2^64. Their difference is small, so it comes out right.
        residual = (residual << _DIGIT_BITS) - M @ digit
    return digits


def _as_integers(digits: Array) -> list[list[fmpz]]:
    """For each class, each vertex's digits as one integer."""
    carry = np.zeros_like(digits[0])
    words = np.empty((len(digits) + 2, *carry.shape), dtype="<u4")
    for place in range(len(words)):
        total = carry + (digits[-1 - place] if place < len(digits) else 0)
        words[place], carry = total & (2**_DIGIT_BITS - 1), total >> _DIGIT_BITS
    return [
        [fmpz(int.from_bytes(entry.tobytes(), "little", signed=True)) for entry in column]
        for column in np.ascontiguousarray(words.T)
    ]


def _over_one_denominator(approximations: list[fmpz], shift: int, bits: int) -> tuple[Array, fmpz]:
    """Each is a fraction with a denominator under 2^bits, times 2^shift and very nearly."""
    denominator, half, found = fmpz(1), fmpz(1) << (shift - 1), []
    for value in approximations:
        scaled = value * denominator
        numerator = (scaled + half) >> shift
        if abs(scaled - (numerator << shift)).bit_length() > shift - bits - 2 + denominator.bit_length() - 1:
            rest = Fraction(int(scaled), 1 << shift).limit_denominator(max(1, (1 << bits) // int(denominator)))
            numerator, denominator = fmpz(rest.numerator), denominator * rest.denominator
        found.append((numerator, denominator))
    factors = {id(below): denominator // below for _, below in found if below is not denominator}
    return np.array(
        [above * factors[id(below)] if id(below) in factors else above for above, below in found], dtype=object
    ), denominator


def _lifted(integers: IntegerSystem) -> list[list[fmpq]] | None:
    """None unless the result is checked exactly, so nothing here has to be trusted."""
    system, count = integers.system, (2 * integers.bits + 64) // _DIGIT_BITS + 1
    u, solved = system.unknowns, system.classes - 1
    if max(integers.degrees) >= 2**40 or count * u * solved > _MOST_DIGITS_HELD:
        return None
    arcs = sparse.csr_array(
        (integers.weights.astype(np.int64), system.arcs.indices, system.arcs.indptr), system.arcs.shape, copy=True
    )
    M = sparse.diags_array(integers.degrees.astype(np.int64), dtype=np.int64, format="csr") - arcs[:, :u]
    digits = _digits(M, arcs[:, u:] @ (system.codes[:, None] == np.arange(solved)).astype(np.int64), count)
    if digits is None:
        return None
    columns = [_over_one_denominator(column, count * _DIGIT_BITS, integers.bits) for column in _as_integers(digits)]
    if not all(integers.holds_for(*column, c) for c, column in enumerate(columns)):
        return None
    # Rows sum to 1, which gives the last class.
    common = fmpz(math.lcm(*(int(denominator) for _, denominator in columns)))
    others: Any = sum(numerators * (common // denominator) for numerators, denominator in columns)
    columns.append((common - others, common))
    return [[fmpq(numerator, denominator) for numerator in numerators] for numerators, denominator in columns]


def exact_scores(system: System, rationals: Mapping[tuple[int, int], Fraction]) -> list[list[fmpq]]:
    """A row for each class, over the unlabeled vertices. Raises TooLarge."""
    if system.classes == 1 or not system.unknowns:
        return [[fmpq(1)] * system.unknowns] * system.classes
    integers, u = IntegerSystem.of(system, rationals), system.unknowns
    if system.arcs.nnz < u * u // 8 and (lifted := _lifted(integers)):
        return lifted
    if u * u * integers.bits > MOST_EXACT_WORK:
        raise TooLarge(f"an exact solve would need fractions of about {integers.bits:,} bits at {u:,} vertices")
    M, B = integers.dense()
    return [list(column) for column in zip(*M.solve(B).tolist(), strict=True)]
