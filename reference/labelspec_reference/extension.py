"""The harmonic extension: the values of least energy with a given boundary."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from labelspec_reference import graph, inputs
from labelspec_reference.inputs import ZERO, Matrix
from labelspec_reference.number_systems import RATIONALS, NumberSystem, Table
from labelspec_tables.symbolic import sympy


def dirichlet(L: Table, boundary: dict[int, list[Any]], numbers: NumberSystem = RATIONALS) -> Table:
    """Gives all rows of f, where f_B is given and f_U = −L_UU⁻¹ L_UB f_B."""
    B = sorted(boundary)
    U = graph.unlabeled_vertices(len(L), B)
    f = dict(boundary)
    if U:
        outflow = numbers.product(graph.block(L, U, B), [boundary[b] for b in B])
        f.update(zip(U, numbers.solve(graph.block(L, U, U), [[-x for x in row] for row in outflow]), strict=True))
    return [f[vertex] for vertex in range(len(L))]


def minimiser(W: Matrix, labeled: Sequence[int], Y: Matrix) -> Matrix:
    """Gives the only minimiser if the boundary is anchored, and otherwise the one that is 0 wherever it is free."""
    free = {vertex: [ZERO] * len(Y[0]) for part in graph.unanchored(W, labeled) for vertex in part}
    return dirichlet(graph.laplacian_of(W), dict(zip(labeled, Y, strict=True)) | free)


def harmonic(W: Any, labeled: Any, Y: Any, *, allow_unanchored: bool = False) -> sympy.Matrix:
    """Gives scores for every vertex, one column for each column of Y. Row i of Y belongs to labeled[i]."""
    weights, B, values = inputs.matrix(W, "W"), inputs.integers(labeled, "labeled"), inputs.matrix(Y, "Y")
    graph.check_boundary(weights, B, values)
    graph.check_weights(weights)
    if not allow_unanchored and (loose := graph.unanchored(weights, B)):
        raise inputs.DomainError(
            f"the component {loose[0]} has no labeled vertex, so the extension is not unique; "
            "allow_unanchored=True gives it the score 0"
        )
    return inputs.to_sympy_matrix(minimiser(weights, B, values))
