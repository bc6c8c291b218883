"""Graphs from points: the rbf kernel and the k nearest neighbours."""

from __future__ import annotations

from typing import Any, NamedTuple

from flint import fmpq

from labelspec_reference import inputs
from labelspec_reference.diffusion import Definition, definition_of, is_zero, transposed
from labelspec_reference.inputs import ONE, ZERO, Matrix, Vector, require
from labelspec_reference.number_systems import EXPRESSIONS, NumberSystem, Table
from labelspec_tables.symbolic import sympy


class Kernel(NamedTuple):
    name: str
    gamma: fmpq
    k: int


def kernel_of(name: str, gamma: Any, k: int | None) -> Kernel:
    """A parameter that is left out becomes 0, which `check_kernel` refuses if the kernel needs it."""
    return Kernel(name, ZERO if gamma is None else inputs.real(gamma, "gamma"), inputs.integer(k or 0, "k"))


def check_kernel(points: Matrix, kernel: Kernel) -> None:
    require(points and points[0], "points needs at least one point with at least one coordinate")
    inputs.require_shape(points, "points", len(points), len(points[0]))
    require(kernel.name in ("rbf", "knn"), f"kernel is {kernel.name!r}, and must be 'rbf' or 'knn'")
    if kernel.name == "rbf":
        require(kernel.gamma > 0, "rbf needs a positive gamma")
    else:
        require(1 <= kernel.k <= len(points), "knn needs a k between 1 and the number of points")


def squared_distances(sources: Matrix, points: Matrix) -> Matrix:
    return [[sum(((a - b) ** 2 for a, b in zip(x, y, strict=True)), ZERO) for y in points] for x in sources]


def weights_at(distances: Vector, kernel: Kernel, numbers: NumberSystem) -> list[Any]:
    """Weighs points by their squared distances from one place. Any choice among ties is right; this takes the first."""
    if kernel.name == "rbf":
        return [numbers.exp(-kernel.gamma * distance) for distance in distances]
    nearest = set(sorted(range(len(distances)), key=distances.__getitem__)[: kernel.k])
    return [numbers.number(ONE if j in nearest else ZERO) for j in range(len(distances))]


def candidates_for_neighbours(distances: Matrix, definition: Definition) -> Matrix:
    """Gives each point's distances to the points that may be its neighbours."""
    return distances if definition.itself else [row[:i] + row[i + 1 :] for i, row in enumerate(distances)]


def graph_of(distances: Matrix, kernel: Kernel, definition: Definition, numbers: NumberSystem) -> Table:
    require(definition.itself or kernel.name == "rbf" or kernel.k < len(distances), "k is more than the other points")
    W = [weights_at(row, kernel, numbers) for row in candidates_for_neighbours(distances, definition)]
    if not definition.itself:
        W = [[*row[:i], numbers.number(ZERO), *row[i:]] for i, row in enumerate(W)]
    if kernel.name == "rbf" or definition.symmetrize == "none":
        return W
    both_ways = [zip(row, column, strict=True) for row, column in zip(W, transposed(W), strict=True)]
    if definition.symmetrize == "mean":
        return [[(out + back) / 2 for out, back in pairs] for pairs in both_ways]
    return [[back if is_zero(out) else out for out, back in pairs] for pairs in both_ways]


def affinity(points: Any, kernel: str, *, gamma: Any = None, k: int | None = None, **variations: Any) -> sympy.Matrix:
    """Gives the weight matrix of the points, one to a row. rbf weights are exact SymPy exponentials."""
    coordinates, chosen = inputs.matrix(points, "points"), kernel_of(kernel, gamma, k)
    check_kernel(coordinates, chosen)
    distances = squared_distances(coordinates, coordinates)
    return sympy.Matrix(graph_of(distances, chosen, definition_of("affinity", **variations), EXPRESSIONS))
