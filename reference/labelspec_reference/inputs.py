"""Turns the caller's lists, fractions, NumPy arrays and SymPy matrices into exact rationals, and back."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence, Sized
from typing import Any, TypeAlias

from flint import fmpq

from labelspec_tables.symbolic import sympy

# fmpq is the element type of SymPy's domain QQ when python-flint is installed.
Vector: TypeAlias = list[fmpq]
Matrix: TypeAlias = list[list[fmpq]]

ZERO, ONE = fmpq(0), fmpq(1)


class DomainError(ValueError):
    """The input is one about which the specification says nothing."""


def real(value: Any, name: str) -> fmpq:
    """The exact value of a number. A float stands for the binary fraction that it is."""
    if isinstance(value, fmpq):
        return value
    try:
        if hasattr(value, "as_integer_ratio"):
            return fmpq(*value.as_integer_ratio())
        if isinstance(value, sympy.Float):
            value = sympy.Rational(value)
        if hasattr(value, "denominator"):
            return fmpq(int(value.numerator), int(value.denominator))
    except (OverflowError, ValueError):
        pass
    raise DomainError(f"{name} is {value!r}, which is not a finite rational number")


def integer(value: Any, name: str) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise DomainError(f"{name} is {value!r}, which is not an integer") from None


def items(values: Any, name: str) -> list[Any]:
    if isinstance(values, sympy.MatrixBase):
        return list(values)
    values = values.tolist() if hasattr(values, "tolist") else values
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise DomainError(f"{name} must be a list, not {values!r}")
    return list(values)


def integers(values: Any, name: str) -> list[int]:
    return [integer(value, f"{name}[{i}]") for i, value in enumerate(items(values, name))]


def vector(values: Any, name: str) -> Vector:
    entries = enumerate(items(values, name))
    return [(fmpq(x) if x else ZERO) if type(x) is int else real(x, f"{name}[{i}]") for i, x in entries]


def rows(values: Any, name: str) -> list[Any]:
    return items(values.tolist() if isinstance(values, sympy.MatrixBase) else values, name)


def matrix(values: Any, name: str) -> Matrix:
    return [vector(row, f"{name}[{i}]") for i, row in enumerate(rows(values, name))]


def require(condition: object, problem: str) -> None:
    if not condition:
        raise DomainError(problem)


def require_shape(table: Sequence[Sized], name: str, height: int, width: int) -> None:
    require(len(table) == height, f"{name} has {len(table)} rows and needs {height}")
    for i, row in enumerate(table):
        if len(row) != width:
            raise DomainError(f"row {i} of {name} has {len(row)} entries and needs {width}")


def require_square(table: Sequence[Sized], name: str) -> None:
    require(table, f"{name} is empty")
    require_shape(table, name, len(table), len(table))


def require_indices(indices: Iterable[int], name: str, count: int) -> None:
    for index in indices:
        if not 0 <= index < count:
            raise DomainError(f"{name} has {index}, which is not between 0 and {count - 1}")


def to_sympy(value: fmpq) -> sympy.Rational:
    return sympy.Rational.from_coprime_ints(int(value.p), int(value.q))


def to_sympy_matrix(table: Matrix) -> sympy.Matrix:
    return sympy.Matrix([[to_sympy(value) for value in row] for row in table])
