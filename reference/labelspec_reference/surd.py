"""Exact numbers of the form rational × √rational.

In the recurrence every entry of a column is a rational times the root of that column's pivot, and roots of
different pivots never meet. Keeping that form avoids SymPy's factoring of each radicand.
"""

from flint import fmpq


class Surd:
    __slots__ = ("coefficient", "radicand")

    def __init__(self, coefficient: fmpq, radicand: fmpq):
        self.coefficient = coefficient
        self.radicand = radicand

    def simplified(self) -> "Surd | fmpq":
        """A rational, if that is what the number is."""
        if not self.coefficient:
            return self.coefficient
        if self.radicand.p.is_square() and self.radicand.q.is_square():
            return self.coefficient * self.radicand.sqrt()
        return self

    def _coefficient_of(self, other: "Surd") -> fmpq:
        if other.radicand != self.radicand:
            raise ArithmeticError("roots of different pivots cannot be combined")
        return other.coefficient

    def __add__(self, other: "Surd") -> "Surd":
        return Surd(self.coefficient + self._coefficient_of(other), self.radicand)

    def __sub__(self, other: "Surd") -> "Surd":
        return Surd(self.coefficient - self._coefficient_of(other), self.radicand)

    def __mul__(self, other: "Surd | fmpq") -> "Surd | fmpq":
        if isinstance(other, Surd):
            return self.coefficient * self._coefficient_of(other) * self.radicand
        return Surd(self.coefficient * other, self.radicand)

    def __truediv__(self, other: "Surd") -> fmpq:
        return self.coefficient / self._coefficient_of(other)

    def __rtruediv__(self, other: fmpq) -> "Surd":
        return Surd(other / (self.coefficient * self.radicand), self.radicand)


def signed_square(value: Surd | fmpq) -> fmpq:
    """x·|x|, which is rational and tells any two such numbers apart."""
    if isinstance(value, Surd):
        return value.coefficient * abs(value.coefficient) * value.radicand
    return value * abs(value)
