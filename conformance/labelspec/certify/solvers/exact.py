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

from labelspec.certify.arrays import Array, Sparse, row_of_each_entry
from labelspec.certify.limits import MOST_EXACT_WORK, MOST_UNKNOWNS_EXACTLY
from labelspec.certify.proof.system import System

_DIGIT_BITS = 32
_MOST_DIGITS_HELD = 10**8


class TooLarge(Exception):
    """The system is past a limit of the exact solver, which the message names."""


def _integer_weights(system: System, exact_weights: Mapping[tuple[int, int], Fraction]) -> Array:
    """Each row is multiplied by its common denominator, which changes no score. The entries are Python integers."""
    arcs = system.arcs
    if not exact_weights and arcs.data.max() < 2**53 and (arcs.data == np.floor(arcs.data)).all():
        return np.asarray(arcs.data.astype(np.int64).astype(object))
    vertices = np.concatenate([system.order, system.fixed])
    places = zip(vertices[row_of_each_entry(arcs)].tolist(), vertices[arcs.indices].tolist(), strict=True)
    ratios = [
        exact_weights.get(place, weight).as_integer_ratio()
        for place, weight in zip(places, arcs.data.tolist(), strict=True)
    ]
    weights: list[int] = []
    for start, end in zip(arcs.indptr[:-1], arcs.indptr[1:], strict=True):
        common = math.lcm(*(denominator for _, denominator in ratios[start:end]))
        row = [numerator * (common // denominator) for numerator, denominator in ratios[start:end]]
        shared = math.gcd(*row)
        weights += (weight // shared for weight in row)
    return np.array(weights, dtype=object)


def _over_a_common_denominator(values: Array) -> tuple[Array, int]:
    ratios = [value.as_integer_ratio() for value in values.ravel().tolist()]
    common = math.lcm(*(denominator for _, denominator in ratios))
    numerators = [numerator * (common // denominator) for numerator, denominator in ratios]
    return np.array(numerators, dtype=object).reshape(values.shape), common


@dataclass
class IntegerSystem:
    """The system M x = B has integers for its entries here."""

    system: System
    weights: Array

    @staticmethod
    def of(system: System, exact_weights: Mapping[tuple[int, int], Fraction]) -> "IntegerSystem":
        if system.unknowns > MOST_UNKNOWNS_EXACTLY:
            raise TooLarge(f"an exact solve takes at most {MOST_UNKNOWNS_EXACTLY:,} unlabeled vertices")
        return IntegerSystem(system, _integer_weights(system, exact_weights))

    @cached_property
    def degrees(self) -> Array:
        return np.asarray(np.add.reduceat(self.weights, self.system.arcs.indptr[:-1]))

    @cached_property
    def bits(self) -> int:
        """An M-matrix's determinant, which every denominator divides, is at most the product of its diagonal."""
        return math.ceil(sum(map(math.log2, self.degrees))) + 1

    def dense_solution(self) -> Any:
        arcs, u = self.system.arcs, self.system.unknowns
        rows = row_of_each_entry(arcs)
        inner = arcs.indices < u
        M = np.zeros((u, u), dtype=object)
        B = np.zeros((u, self.system.columns), dtype=object)
        boundary, denominator = _over_a_common_denominator(self.system.boundary)
        np.subtract.at(M, (rows[inner], arcs.indices[inner]), self.weights[inner])
        np.fill_diagonal(M, self.degrees)
        np.add.at(B, rows[~inner], self.weights[~inner, None] * boundary[arcs.indices[~inner] - u])
        solution: Any = fmpz_mat(M.tolist()).solve(fmpz_mat(B.tolist()))
        return solution / denominator

    def holds_for(self, numerators: Array, denominator: Any, class_code: int) -> bool:
        """This says whether the fractions are exactly the scores of the class."""
        arcs = self.system.arcs
        boundary = self.system.boundary[:, class_code].astype(int).astype(object)
        values = np.concatenate([numerators, boundary * denominator])
        weighted_sums = np.add.reduceat(self.weights * values[arcs.indices], arcs.indptr[:-1])
        return bool((weighted_sums == self.degrees * numerators).all())


def _digits(M: Sparse, residual: Array, count: int) -> Array | None:
    """This finds the solution as signed digits in base 2^32. Residuals stay exact, and small if the solves are good."""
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
    """The digits of each class and vertex are joined into one integer."""
    carry = np.zeros_like(digits[0])
    words = np.empty((len(digits) + 2, *carry.shape), dtype="<u4")
    for place in range(len(words)):
        total = carry + (digits[-1 - place] if place < len(digits) else 0)
        words[place] = total & (2**_DIGIT_BITS - 1)
        carry = total >> _DIGIT_BITS
    return [
        [fmpz(int.from_bytes(entry.tobytes(), "little", signed=True)) for entry in column]
        for column in np.ascontiguousarray(words.T)
    ]


def _over_one_denominator(approximations: list[fmpz], shift: int, bits: int) -> tuple[Array, fmpz]:
    """Each approximation is very nearly 2^shift times a fraction whose denominator is under 2^bits."""
    half = fmpz(1) << (shift - 1)
    # Each denominator is a multiple of the one before, and a new one is rarely needed.
    denominators = [fmpz(1)]
    found = []
    for value in approximations:
        denominator = denominators[-1]
        scaled = value * denominator
        numerator = (scaled + half) >> shift
        miss = abs(scaled - (numerator << shift))
        if miss.bit_length() > shift - bits - 3 + denominator.bit_length():
            largest_factor = max(1, (1 << bits) // int(denominator))
            rest = Fraction(int(scaled), 1 << shift).limit_denominator(largest_factor)
            numerator = fmpz(rest.numerator)
            denominators.append(denominator * rest.denominator)
        found.append((numerator, len(denominators) - 1))
    common = denominators[-1]
    factors = [common // denominator for denominator in denominators]
    return np.array([numerator * factors[place] for numerator, place in found], dtype=object), common


def _lifted(integers: IntegerSystem) -> list[list[fmpq]] | None:
    """The result is None unless it passes an exact check, so nothing here has to be trusted."""
    system = integers.system
    count = (2 * integers.bits + 64) // _DIGIT_BITS + 1
    u = system.unknowns
    solved = system.columns - 1
    if max(integers.degrees) >= 2**40 or count * u * solved > _MOST_DIGITS_HELD:
        return None
    arcs = sparse.csr_array(
        (integers.weights.astype(np.int64), system.arcs.indices, system.arcs.indptr), system.arcs.shape, copy=True
    )
    M = sparse.diags_array(integers.degrees.astype(np.int64), dtype=np.int64, format="csr") - arcs[:, :u]
    one_hot = system.boundary[:, :solved].astype(np.int64)
    digits = _digits(M, arcs[:, u:] @ one_hot, count)
    if digits is None:
        return None
    columns = [_over_one_denominator(column, count * _DIGIT_BITS, integers.bits) for column in _as_integers(digits)]
    if not all(integers.holds_for(*column, class_code) for class_code, column in enumerate(columns)):
        return None
    # Rows sum to 1, which gives the last class.
    common = fmpz(math.lcm(*(int(denominator) for _, denominator in columns)))
    others: Any = sum(numerators * (common // denominator) for numerators, denominator in columns)
    columns.append((common - others, common))
    return [[fmpq(numerator, denominator) for numerator in numerators] for numerators, denominator in columns]


def exact_scores(system: System, exact_weights: Mapping[tuple[int, int], Fraction]) -> list[list[fmpq]]:
    """The result has a row for each class, over the unlabeled vertices. A system past the limits raises TooLarge."""
    if (system.has_classes and system.columns == 1) or not system.unknowns:
        return [[fmpq(1)] * system.unknowns] * system.columns
    integers = IntegerSystem.of(system, exact_weights)
    u = system.unknowns
    if system.has_classes and system.arcs.nnz < u * u // 8 and (lifted := _lifted(integers)):
        return lifted
    if u * u * integers.bits > MOST_EXACT_WORK:
        raise TooLarge(f"an exact solve would need fractions of about {integers.bits:,} bits at {u:,} vertices")
    return [list(column) for column in zip(*integers.dense_solution().tolist(), strict=True)]
