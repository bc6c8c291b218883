"""The two arithmetics that the recurrences run over. Their numbers supply + − × ÷ and comparisons."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from flint import fmpq

from labelspec_reference.inputs import DomainError, Matrix, to_sympy
from labelspec_reference.surd import Surd
from labelspec_tables.symbolic import sympy

# A float in binary64; an fmpq or a Surd when exact.
Scalar: TypeAlias = Any
ArithmeticName: TypeAlias = Literal["exact", "binary64"]


@dataclass(frozen=True)
class Arithmetic:
    zero: Scalar
    from_rational: Callable[[fmpq], Scalar]
    sqrt: Callable[[Scalar], Scalar]
    for_caller: Callable[[Scalar], Any]

    def matrix(self, table: Matrix) -> list[list[Scalar]]:
        return [[self.from_rational(value) for value in row] for row in table]


def _exact_sqrt(value: fmpq) -> Surd | fmpq:
    return Surd(fmpq(1), value) if value else value


def _exact_to_sympy(value: Surd | fmpq) -> sympy.Expr:
    if isinstance(value, Surd):
        coefficient, radicand = to_sympy(value.coefficient), to_sympy(value.radicand)
        try:
            return coefficient * sympy.sqrt(radicand)
        except ValueError:
            # SymPy 1.14 fails to simplify the root of some products of two close factors.
            return sympy.Mul(coefficient, sympy.sqrt(radicand, evaluate=False), evaluate=False)
    return to_sympy(value)


def _nearest_double(value: fmpq) -> float:
    try:
        return float(value)
    except OverflowError:
        raise DomainError("an input is too large for binary64; use exact arithmetic") from None


EXACT = Arithmetic(fmpq(0), fmpq, _exact_sqrt, _exact_to_sympy)
BINARY64 = Arithmetic(0.0, _nearest_double, math.sqrt, float)


def arithmetic_named(name: str) -> Arithmetic:
    if name not in ("exact", "binary64"):
        raise DomainError(f"arithmetic is {name!r}, and must be 'exact' or 'binary64'")
    return EXACT if name == "exact" else BINARY64
