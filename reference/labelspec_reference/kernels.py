"""Graphs from points: the rbf kernel and the k nearest neighbours."""

from typing import Any

import sympy
from flint import fmpq

from labelspec_reference import inputs
from labelspec_reference.inputs import ONE, ZERO, Matrix, require


def check_kernel(points: Matrix, kernel: str, gamma: fmpq | None, k: int | None) -> None:
    require(points and points[0], "points needs at least one point with at least one coordinate")
    inputs.require_shape(points, "points", len(points), len(points[0]))
    require(kernel in ("rbf", "knn"), f"kernel is {kernel!r}, and must be 'rbf' or 'knn'")
    if kernel == "rbf":
        require(gamma is not None and gamma > 0, "rbf needs a positive gamma")
    else:
        require(k is not None and 1 <= k <= len(points), "knn needs a k between 1 and the number of points")


def squared_distances(points: Matrix) -> Matrix:
    return [[sum(((a - b) ** 2 for a, b in zip(x, y, strict=True)), ZERO) for y in points] for x in points]


def rbf_exponents(points: Matrix, gamma: fmpq) -> Matrix:
    return [[-gamma * distance for distance in row] for row in squared_distances(points)]


def knn_graph(points: Matrix, k: int) -> Matrix:
    """Any choice among ties is right. This one takes the lowest indices."""
    W = []
    for distance in squared_distances(points):
        nearest = set(sorted(range(len(points)), key=distance.__getitem__)[:k])
        W.append([ONE if j in nearest else ZERO for j in range(len(points))])
    return W


def affinity(points: Any, kernel: str, *, gamma: Any = None, k: int | None = None) -> sympy.Matrix:
    """The weight matrix of the points, one to a row. rbf weights are exact SymPy exponentials."""
    coordinates = inputs.matrix(points, "points")
    gamma = None if gamma is None else inputs.real(gamma, "gamma")
    k = None if k is None else inputs.integer(k, "k")
    check_kernel(coordinates, kernel, gamma, k)
    if kernel == "knn" and k is not None:
        return inputs.to_sympy_matrix(knn_graph(coordinates, k))
    return inputs.to_sympy_matrix(rbf_exponents(coordinates, gamma)).applyfunc(sympy.exp)
