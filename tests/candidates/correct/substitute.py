"""Triangular solves that conform and differ as much as the rulings allow."""

from tests.candidates.base.substitute import ExactSubstitute, FloatSubstitute, LiteralSubstitute, Substitute


class Exact(ExactSubstitute):
    """Substitutes in fractions and skips zero terms."""


class ReciprocalsAndReversedSums(Substitute):
    """Reverses every sum and multiplies by reciprocals, and does not claim the source's bits."""

    def total(self, terms):
        return super().total(terms[::-1])

    def divide(self, x, y):
        return x * (1 / y)


class Binary32(FloatSubstitute):
    """Calls LAPACK in binary32."""

    arithmetic = "binary32"


class Literal(LiteralSubstitute):
    """Reproduces the source's bits."""
