"""Weighted graphs with a labeled boundary: validity, components, the Laplacian and the energy."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import combinations, pairwise
from operator import add
from typing import Any

import networkx as nx

from labelspec_reference import inputs
from labelspec_reference.arithmetic import Scalar
from labelspec_reference.inputs import ZERO, DomainError, Matrix, require
from labelspec_tables.symbolic import sympy


def check_boundary(W: Matrix, labeled: Sequence[int], Y: Matrix) -> None:
    inputs.require_square(W, "W")
    require(labeled, "no vertex is labeled")
    inputs.require_indices(labeled, "labeled", len(W))
    require(all(i < j for i, j in pairwise(labeled)), "labeled must be strictly increasing")
    require(Y and Y[0], "Y needs a row for each labeled vertex, and at least one column")
    inputs.require_shape(Y, "Y", len(labeled), len(Y[0]))


def defect(W: Matrix) -> str | None:
    """Says why W is not symmetric, nonnegative and zero on the diagonal, if it is not."""
    for i, row in enumerate(W):
        if row[i]:
            return f"W[{i}][{i}] is not zero"
    for i, j in combinations(range(len(W)), 2):
        if W[i][j] != W[j][i]:
            return f"W[{i}][{j}] differs from W[{j}][{i}]"
        if W[i][j] and W[i][j] < ZERO:
            return f"W[{i}][{j}] is negative"
    return None


def check_weights(W: Matrix) -> None:
    inputs.require_square(W, "W")
    if problem := defect(W):
        raise DomainError(problem)


def unlabeled_vertices(n: int, labeled: Sequence[int]) -> list[int]:
    return sorted(set(range(n)).difference(labeled))


def components(W: Matrix, vertices: Sequence[int]) -> list[list[int]]:
    """The connected components of the support graph on these vertices, in increasing vertex order."""
    support: nx.Graph[int] = nx.Graph()
    support.add_nodes_from(vertices)
    support.add_edges_from((i, j) for i, j in combinations(vertices, 2) if W[i][j])
    return sorted(sorted(component) for component in nx.connected_components(support))


def unanchored(W: Matrix, labeled: Sequence[int]) -> list[list[int]]:
    boundary = set(labeled)
    return [component for component in components(W, range(len(W))) if boundary.isdisjoint(component)]


def laplacian_of(W: Sequence[Sequence[Scalar]]) -> list[list[Scalar]]:
    """L = D − W."""
    L = [[-weight for weight in row] for row in W]
    for i, row in enumerate(W):
        # Not the built-in sum, which compensates for rounding from Python 3.12 on.
        L[i][i] = reduce(add, row) - row[i]
    return L


def block(L: Sequence[Sequence[Scalar]], rows: Sequence[int], columns: Sequence[int]) -> list[list[Scalar]]:
    return [[L[i][j] for j in columns] for i in rows]


def laplacian(W: Any) -> sympy.Matrix:
    """The Laplacian of a symmetric, nonnegative weight matrix with a zero diagonal."""
    weights = inputs.matrix(W, "W")
    check_weights(weights)
    return inputs.to_sympy_matrix(laplacian_of(weights))


def energy(W: Any, f: Any) -> sympy.Rational:
    """The Dirichlet energy ½ fᵀLf of one value for each vertex."""
    L = laplacian(W)
    values = inputs.to_sympy_matrix([inputs.vector(f, "f")])
    require(values.cols == L.rows, f"f has {values.cols} entries and needs {L.rows}")
    return (values * L * values.T)[0] / 2
