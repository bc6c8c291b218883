"""Label propagation by a transition matrix: the iteration and its limit."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias, get_args

import networkx as nx
import sympy
from flint import fmpq, fmpq_mat

from labelspec_reference import graph, inputs
from labelspec_reference.extension import dirichlet
from labelspec_reference.inputs import ONE, ZERO, DomainError, Matrix, Vector, require

Normalization: TypeAlias = Literal["row", "column-row"]
Start: TypeAlias = Literal["uniform", "zero"]

UNLABELED = -1


def stranded(W: Matrix, labels: Sequence[int]) -> list[int]:
    """The vertices from which no walk reaches a labeled one."""
    backwards: nx.DiGraph[int] = nx.DiGraph()
    backwards.add_nodes_from(range(len(W)))
    backwards.add_edges_from((j, i) for i, row in enumerate(W) for j, weight in enumerate(row) if weight)
    labeled = [i for i, label in enumerate(labels) if label != UNLABELED]
    reached = {vertex for layer in nx.bfs_layers(backwards, labeled) for vertex in layer}
    return sorted(set(range(len(W))) - reached)


def check_walk(W: Matrix, labels: Sequence[int], classes: int, steps: int | None) -> None:
    inputs.require_square(W, "W")
    for i, row in enumerate(W):
        require(min(row) >= ZERO, f"row {i} of W has a negative entry")
    require(len(labels) == len(W), f"labels has {len(labels)} entries and needs {len(W)}")
    inputs.require_indices((label for label in labels if label != UNLABELED), "labels", classes)
    require(steps is None or steps >= 0, "steps is negative")
    if lost := stranded(W, labels):
        raise DomainError(f"the vertices {lost} reach no labeled vertex")


def rescaled(row: Vector) -> Vector:
    """The row with sum 1. A zero row stays zero."""
    total = sum(row, ZERO)
    return row if total in (ZERO, ONE) else [entry / total for entry in row]


def walk_weights(W: Matrix, normalization: Normalization) -> Matrix:
    """The weights whose rescaled rows are the transition probabilities."""
    if normalization == "row":
        return W
    columns = [rescaled(list(column)) for column in zip(*W, strict=True)]
    return [list(row) for row in zip(*columns, strict=True)]


def transition(W: Matrix, normalization: Normalization) -> Matrix:
    """P. Under column-row, rescaling its rows changes no iterate, since each step rescales the scores."""
    return [rescaled(row) for row in walk_weights(W, normalization)]


def one_hot_rows(labels: Sequence[int], classes: int) -> dict[int, Vector]:
    return {
        i: [ONE if c == label else ZERO for c in range(classes)] for i, label in enumerate(labels) if label != UNLABELED
    }


def iterate(P: Matrix, labels: Sequence[int], classes: int, steps: int, start: Start) -> Matrix:
    given = one_hot_rows(labels, classes)
    unknown = [fmpq(1, classes) if start == "uniform" else ZERO] * classes
    Y = [given.get(i, unknown) for i in range(len(P))]
    walk = fmpq_mat(P)
    for _ in range(steps):
        spread = (walk * fmpq_mat(Y)).tolist()
        Y = [given[i] if i in given else rescaled(row) for i, row in enumerate(spread)]
    return Y


def limit(P: Matrix, labels: Sequence[int], classes: int) -> Matrix:
    """Y_U = (I − P_uu)⁻¹ P_ul Y_L. On unlabeled rows, which sum to 1, I − P is the Laplacian of P."""
    return dirichlet(graph.laplacian_of(P), one_hot_rows(labels, classes))


def propagate(
    W: Any,
    labels: Any,
    *,
    classes: int,
    steps: int | None = None,
    normalization: Normalization = "row",
    start: Start = "uniform",
) -> sympy.Matrix:
    """Class scores for every vertex after `steps` steps, or in the limit. A label of −1 means unlabeled."""
    require(normalization in get_args(Normalization), "normalization must be 'row' or 'column-row'")
    require(start in get_args(Start), "start must be 'uniform' or 'zero'")
    weights, given = inputs.matrix(W, "W"), inputs.integers(labels, "labels")
    classes = inputs.integer(classes, "classes")
    steps = None if steps is None else inputs.integer(steps, "steps")
    check_walk(weights, given, classes, steps)
    P = transition(weights, normalization)
    scores = limit(P, given, classes) if steps is None else iterate(P, given, classes, steps, start)
    return inputs.to_sympy_matrix(scores)
