"""The test that a table of distances is a metric."""

from itertools import combinations

from labelspec_reference import inputs
from labelspec_reference.inputs import ZERO, DomainError, Matrix


def check_metric(d: Matrix) -> None:
    inputs.require_square(d, "distances")
    points = range(len(d))
    for x in points:
        inputs.require(not d[x][x], f"not a metric: d({x}, {x}) is not 0")
    for x, y in combinations(points, 2):
        if d[x][y] != d[y][x]:
            raise DomainError(f"not a metric: d({x}, {y}) differs from d({y}, {x})")
        if d[x][y] <= ZERO:
            raise DomainError(f"not a metric: d({x}, {y}) is not positive")
    # Any detour from x to z is at least as long as their distances to their nearest other points.
    nearest = [min(filter(None, row), default=ZERO) for row in d]
    for x, z in combinations(points, 2):
        if d[x][z] > nearest[x] + nearest[z]:
            for y in points:
                if d[x][z] > d[x][y] + d[y][z]:
                    raise DomainError(f"not a metric: d({x}, {z}) > d({x}, {y}) + d({y}, {z})")
