"""Correct candidates for `substitute`, and the scalar steps that the other recurrences share."""

import math

import numpy as np
from scipy.linalg import solve_triangular


def plain(value):
    """A copy in nested lists, whether the input came as lists or as an array."""
    if isinstance(value, np.ndarray):
        return value.tolist()
    return [list(item) if isinstance(item, list) else item for item in value]


class Substitutions:
    """Both triangular solves in the source's order, on fractions or on Python floats."""

    def total(self, terms):
        # Built-in sum is compensated from Python 3.12.
        result = 0
        for term in terms:
            result += term
        return result

    def dot(self, xs, ys):
        return self.total([x * y for x, y in zip(xs, ys, strict=True)])

    def minus_dot(self, start, xs, ys):
        return start - self.dot(xs, ys)

    def divide(self, x, y):
        if y == 0:
            # Python raises where IEEE 754 gives an infinity or NaN.
            return x * math.inf
        return x / y

    def forward(self, R, b):
        v = []
        for i, row in enumerate(R):
            v.append(self.divide(self.minus_dot(b[i], row[:i], v), row[i]))
        return v

    def backward(self, R, v):
        z = []
        for i in reversed(range(len(R))):
            below = [row[i] for row in R[i + 1 :]]
            z.insert(0, self.divide(self.backward_numerator(v[i], below, z), R[i][i]))
        return z

    def backward_numerator(self, start, xs, ys):
        return self.minus_dot(start, xs, ys)


class Substitute(Substitutions):
    def substitute(self, R, b):
        R, b = self.read(R, b)
        v = self.forward(R, b)
        return {"v": v, "z": self.backward(R, v)}

    def read(self, R, b):
        return plain(R), plain(b)


class ExactSubstitute(Substitute):
    arithmetic = "exact"

    def dot(self, xs, ys):
        return sum(x * y for x, y in zip(xs, ys, strict=True) if x)


class LiteralSubstitute(Substitute):
    claims = {"substitute": {"literal": True}}


class FloatSubstitute(Substitute):
    """LAPACK, in the precision of the arrays that arrive."""

    def read(self, R, b):
        return R, b

    def forward(self, R, b):
        return solve_triangular(R, b, lower=True, check_finite=False)

    def backward(self, R, v):
        return solve_triangular(R, v, lower=True, trans="T", check_finite=False)
