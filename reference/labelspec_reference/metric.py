"""The test that a table of distances is a metric, and the exact order of the distances between points."""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np
from flint import fmpq, fmpz_mat

from labelspec_reference import inputs
from labelspec_reference.inputs import ZERO, DomainError, Matrix

_ROWS_AT_A_TIME = 64


def _doubtful_triples(d: Matrix) -> Iterator[tuple[int, int, int]]:
    """Every (x, y, z) whose triangle inequality floats cannot vouch for. The cubic part runs in NumPy."""
    longest = max(map(max, d))
    if longest <= 2 * min((min(row[:x]) for x, row in enumerate(d) if x), default=ZERO):
        return
    whole = longest < 2**30 and all(entry.q == 1 for row in d for entry in row)
    table = np.array([list(map(int, row)) if whole else [float(entry / longest) for entry in row] for row in d])
    # Whole numbers add exactly. Others are stretched by more than rounding or underflow could hide.
    table = table.astype(np.int32) if whole else table
    direct = table.copy() if whole else table * (1 + 1e-15) + 1e-300
    np.fill_diagonal(table, table.max())
    for x in range(len(d)):
        for first in range(0, len(d), _ROWS_AT_A_TIME):
            ys = slice(first, first + _ROWS_AT_A_TIME)
            if (shorter := table[x, ys, None] + table[ys, x + 1 :] < direct[x, x + 1 :]).any():
                yield from ((x, first + y, x + 1 + z) for y, z in np.argwhere(shorter).tolist())


def check_metric(d: Matrix) -> None:
    inputs.require_square(d, "distances")
    for x, row in enumerate(d):
        inputs.require(not row[x], f"not a metric: d({x}, {x}) is not 0")
    for x, y in combinations(range(len(d)), 2):
        if d[x][y] != d[y][x]:
            raise DomainError(f"not a metric: d({x}, {y}) differs from d({y}, {x})")
        if d[x][y] <= ZERO:
            raise DomainError(f"not a metric: d({x}, {y}) is not positive")
    for x, y, z in _doubtful_triples(d):
        if d[x][z] > d[x][y] + d[y][z]:
            raise DomainError(f"not a metric: d({x}, {z}) > d({x}, {y}) + d({y}, {z})")


def _whole_distances(points: list[list[int]], metric: str) -> Iterator[list[int]]:
    """Euclidean distances come squared, which keeps their order."""
    if metric == "euclidean":
        products = (fmpz_mat(points) * fmpz_mat(points).transpose()).tolist()
        squares = [row[x] for x, row in enumerate(products)]
        for own, row in zip(squares, products, strict=True):
            yield [int(own + other - 2 * product) for other, product in zip(squares, row, strict=True)]
        return
    table = np.array(points, dtype=object)
    for point in table:
        gaps = abs(table - point)
        yield (gaps.sum(axis=1) if metric == "manhattan" else gaps.max(axis=1)).tolist()


def distance_ranks(points: Matrix, metric: str) -> Matrix:
    """Row x ranks the points by their distance from x. Equal distances share a rank."""
    inputs.require(metric in ("euclidean", "manhattan", "chebyshev"), "metric is euclidean, manhattan or chebyshev")
    inputs.require(points and points[0], "points is empty")
    inputs.require_shape(points, "points", len(points), len(points[0]))
    denominator = math.lcm(*{int(x.q) for point in points for x in point})
    ranks, table = list(map(fmpq, range(len(points)))), []
    for row in _whole_distances([[int(x * denominator) for x in point] for point in points], metric):
        rank_of = dict(zip(sorted(set(row)), ranks, strict=False))
        table.append([rank_of[distance] for distance in row])
    return table
