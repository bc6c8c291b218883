"""The numbers in which a diffusion is computed. Each definition is written once, and takes one of these."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, TypeAlias

from flint import fmpq

from labelspec_reference import inputs
from labelspec_reference.inputs import ONE, Matrix
from labelspec_tables.symbolic import sympy

Table: TypeAlias = list[list[Any]]
"""A table is a matrix, by rows, in any of the number systems."""


class Irrational(ArithmeticError):
    """The computation needs a number that is not rational."""


class NumberSystem(ABC):
    @abstractmethod
    def number(self, value: fmpq) -> Any: ...

    @abstractmethod
    def sqrt(self, value: Any) -> Any: ...

    @abstractmethod
    def exp(self, value: fmpq) -> Any: ...

    @abstractmethod
    def product(self, A: Table, B: Table) -> Table: ...

    @abstractmethod
    def solve(self, A: Table, B: Table) -> Table:
        """Solves AX = B, where A is nonsingular, has no positive entry off its diagonal, and needs no row swaps."""

    def at_most_one(self, value: Any) -> Any:
        return min(value, self.number(ONE))

    def table(self, values: Matrix) -> Table:
        return [[self.number(value) for value in row] for row in values]


def _over_rationals(table: Matrix) -> sympy.polys.matrices.DomainMatrix:
    QQ = sympy.QQ
    entries = table if QQ.dtype is fmpq else [[QQ(int(x.p), int(x.q)) for x in row] for row in table]
    return sympy.polys.matrices.DomainMatrix(entries, (len(table), len(table[0])), QQ)


class Rationals(NumberSystem):
    """This is SymPy's field QQ, whose elements are FLINT's rationals."""

    def number(self, value: fmpq) -> fmpq:
        return value

    def sqrt(self, value: fmpq) -> fmpq:
        root = fmpq(value.p.isqrt(), value.q.isqrt())
        if root * root != value:
            raise Irrational("a degree is not the square of a rational")
        return root

    def exp(self, value: fmpq) -> fmpq:
        raise Irrational("rbf weights are not rational")

    def product(self, A: Table, B: Table) -> Table:
        return inputs.matrix((_over_rationals(A) * _over_rationals(B)).to_list(), "the product")

    def solve(self, A: Table, B: Table) -> Table:
        return inputs.matrix(_over_rationals(A).lu_solve(_over_rationals(B)).to_list(), "the solution")


def _tidy(value: sympy.Expr) -> sympy.Expr:
    """Expanding gathers like roots. It would only multiply the terms of an expression in exponentials."""
    return value if value.has(sympy.exp) else sympy.expand(value)


class Expressions(NumberSystem):
    """These are SymPy's expressions, which keep roots and exponentials exact."""

    def number(self, value: fmpq) -> sympy.Expr:
        return inputs.to_sympy(value)

    def sqrt(self, value: sympy.Expr) -> sympy.Expr:
        return sympy.sqrt(value)

    def exp(self, value: fmpq) -> sympy.Expr:
        return sympy.exp(self.number(value))

    def product(self, A: Table, B: Table) -> Table:
        return list((sympy.Matrix(A) * sympy.Matrix(B)).applyfunc(_tidy).tolist())

    def solve(self, A: Table, B: Table) -> Table:
        rows = [left + right for left, right in zip(A, B, strict=True)]
        for j in range(len(A)):
            pivot_row = rows[j] = [_tidy(entry / rows[j][j]) for entry in rows[j]]
            for i, row in enumerate(rows):
                if i != j:
                    rows[i] = [_tidy(x - row[j] * y) for x, y in zip(row, pivot_row, strict=True)]
        return [row[len(A) :] for row in rows]


RATIONALS, EXPRESSIONS = Rationals(), Expressions()
