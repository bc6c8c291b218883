"""Correct candidates for `harmonic`, and the graph and linear algebra that `solve` shares."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from tests.candidates.base.substitute import plain


@dataclass
class Problem:
    """One input in nested lists. `free` holds the vertices to solve for, in the order of the output."""

    W: list
    labeled: list
    Y: list
    free: list
    cap: int = 0
    tolerance: object = 0

    @property
    def n(self):
        return len(self.W)

    @property
    def u(self):
        return len(self.free)

    @property
    def r(self):
        return len(self.Y[0])


def transpose(rows):
    return [list(column) for column in zip(*rows, strict=True)]


def to_bits(x, bits=53):
    """A fraction rounded like a float, with no limit on the exponent, so that it never overflows."""
    unit = Fraction(2) ** (x.numerator.bit_length() - x.denominator.bit_length() - bits)
    return round(x / unit) * unit


def to_half(array):
    """An array rounded to the 11 bits of binary16, with its range and type kept."""
    mantissa, exponent = np.frexp(array)
    return np.ldexp(mantissa.astype(np.float16).astype(mantissa.dtype), exponent)


def conjugate_gradients(M, b, reduction, steps):
    """Jacobi-preconditioned, from zero, until the residual has shrunk by `reduction`."""
    scale = np.abs(b).max()
    z = np.zeros_like(b)
    if scale == 0:
        return z
    residual, degrees = b / scale, np.diag(M)
    direction = residual / degrees
    energy = residual @ direction
    for _ in range(steps):
        image = M @ direction
        curvature = direction @ image
        if not curvature > 0:
            break
        z += energy / curvature * direction
        residual -= energy / curvature * image
        if np.abs(residual).max() <= reduction:
            break
        previous, energy = energy, residual @ (residual / degrees)
        direction = residual / degrees + energy / previous * direction
    return z * scale


class Graph:
    """Reading an input, its components, and the system M z = b in the source's order."""

    claims = {}

    def read(self, W, labeled, Y):
        W, labeled = plain(W), plain(labeled)
        return Problem(W, labeled, plain(Y), self.unlabeled(W, labeled))

    def unlabeled(self, W, labeled):
        known = set(labeled)
        return [i for i in range(len(W)) if i not in known]

    def neighbours(self, W, i):
        return [j for j, w in enumerate(W[i]) if w and w > 0]

    def components(self, W):
        seen, found = set(), []
        for start in range(len(W)):
            if start in seen:
                continue
            seen.add(start)
            queue = [start]
            for i in queue:
                fresh = [j for j in self.neighbours(W, i) if j not in seen]
                seen.update(fresh)
                queue += fresh
            found.append(sorted(queue))
        return found

    def islands(self, p):
        known = set(p.labeled)
        return [part for part in self.components(p.W) if known.isdisjoint(part)]

    def degree(self, p, i):
        return self.total(p.W[i])

    def block(self, p):
        return [[self.degree(p, i) if i == j else -p.W[i][j] for j in p.free] for i in p.free]

    def sides(self, p):
        """One right-hand side for each column of Y."""
        ties = [[p.W[i][j] for j in p.labeled] for i in p.free]
        return [[self.side_entry(row, y) for row in ties] for y in transpose(p.Y)]

    def side_entry(self, weights, y):
        return self.dot(weights, y)


class ExactSystem(Graph):
    arithmetic = "exact"

    def total(self, terms):
        return sum(filter(None, terms), Fraction(0))

    def dot(self, xs, ys):
        return self.total(x * y for x, y in zip(xs, ys, strict=True) if x)

    def unknowns(self, M, sides):
        """One solution for each right-hand side."""
        u = len(M)
        rows = self.eliminate([[*M[i], *(b[i] for b in sides)] for i in range(u)])
        columns = []
        for c in range(len(sides)):
            z = []
            for i in reversed(range(u)):
                z.insert(0, (rows[i][u + c] - self.dot(rows[i][i + 1 : u], z)) / rows[i][i])
            columns.append(z)
        return columns

    def eliminate(self, augmented):
        # Integer rows need one gcd for each row, where fractions need several for each entry.
        rows = []
        for row in augmented:
            common = math.lcm(*(x.denominator for x in row))
            rows.append([x.numerator * (common // x.denominator) for x in row])
        for k, top in enumerate(rows):
            for i in range(k + 1, len(rows)):
                if lead := rows[i][k]:
                    shared = math.gcd(top[k], lead)
                    keep, take = top[k] // shared, lead // shared
                    row = [keep * x - take * y for x, y in zip(rows[i], top, strict=True)]
                    content = math.gcd(*row) or 1
                    rows[i] = [x // content for x in row]
        return rows


class FloatSystem(Graph):
    arithmetic = "binary64"

    @property
    def dtype(self):
        return np.float32 if self.arithmetic == "binary32" else np.float64

    def weights(self, p):
        return np.array(p.W, self.dtype)

    def block(self, p):
        rows = self.weights(p)[p.free]
        return np.diag(rows.sum(axis=1)) - rows[:, p.free]

    def sides(self, p):
        return (self.weights(p)[np.ix_(p.free, p.labeled)] @ np.array(p.Y, self.dtype)).T

    def unknowns(self, M, sides):
        if not sides.any():
            # The error bound is then zero however close M is to singular.
            return np.zeros_like(sides)
        return self.apply_inverse(M, sides.T).T

    def apply_inverse(self, M, B):
        return cho_solve(cho_factor(M, lower=True, check_finite=False), B, check_finite=False)


class Harmonic(Graph):
    """Follows its own `output` and `unanchored` claims."""

    def harmonic(self, W, labeled, Y):
        scores = self.scores(self.read(W, labeled, Y))
        if self.claim("output") == "labels":
            return {"labels": [self.label(row) for row in scores]}
        return {"scores": scores}

    def claim(self, name):
        return self.claims.get("harmonic", {}).get(name)

    def scores(self, p):
        rows = dict(zip(p.labeled, p.Y, strict=True))
        if self.claim("unanchored"):
            for island in self.islands(p):
                rows.update({i: self.island_row(p, island, i) for i in island})
            p.free = [i for i in p.free if i not in rows]
        if p.free:
            rows.update(zip(p.free, self.interior(p), strict=True))
        return [rows[i] for i in range(p.n)]

    def interior(self, p):
        """One row of scores for each free vertex."""
        return transpose(plain(self.unknowns(self.block(p), self.sides(p))))

    def island_row(self, p, island, vertex):
        return [0 * y for y in p.Y[0]]

    def label(self, row):
        return row.index(max(row))


class ExactHarmonic(ExactSystem, Harmonic):
    pass


class FloatHarmonic(FloatSystem, Harmonic):
    pass
