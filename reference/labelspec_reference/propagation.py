"""Label propagation by a transition matrix: the iteration and its limit."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import networkx as nx
from flint import fmpq

from labelspec_reference import diffusion, graph, inputs
from labelspec_reference.diffusion import UNLABELED, Definition, one_hot
from labelspec_reference.extension import dirichlet
from labelspec_reference.inputs import ZERO, DomainError, Matrix, Vector
from labelspec_reference.number_systems import RATIONALS, NumberSystem, Table
from labelspec_tables.symbolic import sympy


def walk_weights(W: Table, definition: Definition, numbers: NumberSystem) -> Table:
    """Gives the weights whose rescaled rows are the transition probabilities."""
    W = diffusion.weights_in_use(W, definition, numbers)
    return diffusion.with_columns_rescaled(W) if definition.normalization == "column-row" else W


def _first_scores(labels: Sequence[int], classes: int, start: str) -> Matrix:
    if start == "all-zero":
        return [[ZERO] * classes for _ in labels]
    unknown = [fmpq(1, classes) if start == "uniform" else ZERO] * classes
    return [unknown if label == UNLABELED else one_hot(label, classes) for label in labels]


def iterate(
    weights: Table, labels: Sequence[int], classes: int, steps: int, definition: Definition, numbers: NumberSystem
) -> Table:
    P = diffusion.with_rows_rescaled(weights)
    given = numbers.table([one_hot(label, classes) for label in labels])
    scores = numbers.table(_first_scores(labels, classes, definition.start))
    for _ in range(steps):
        scores = numbers.product(P, scores)
        if definition.rescale == "each-step":
            scores = diffusion.with_rows_rescaled(scores)
        scores = [scores[i] if label == UNLABELED else given[i] for i, label in enumerate(labels)]
    return scores


def _endless(weights: Table, among: Sequence[int]) -> list[int]:
    """Finds the vertices of each closed set that a walk can enter, and then neither leave nor die out in."""
    arcs = diffusion.arcs_of(weights).subgraph(among)
    return [vertex for part in nx.attracting_components(arcs) for vertex in part if arcs.out_degree(vertex)]


def boundary_problem(
    weights: Table, labels: Sequence[int], classes: int, definition: Definition, numbers: NumberSystem
) -> tuple[Table, dict[int, Vector]]:
    """States the limit as a harmonic extension: the weights, and the rows that are held fixed."""
    fixed = {vertex: one_hot(labels[vertex], classes) for vertex in diffusion.labeled_vertices(labels)}
    stranded = diffusion.stranded(weights, labels)
    if not stranded:
        return weights, fixed
    rescales, uniform = definition.rescale == "each-step", [fmpq(1, classes)] * classes
    if definition.start == "uniform" and rescales:
        # Rescaling restores whatever leaks away, so a vertex on any cycle keeps its row.
        arcs = diffusion.arcs_of(weights).subgraph(stranded)
        cycles = (part for part in nx.strongly_connected_components(arcs) if arcs.subgraph(part).number_of_edges())
        fixed |= {vertex: uniform for part in cycles for vertex in part}
    elif definition.start == "uniform":
        fixed |= dict.fromkeys(_endless(weights, stranded), uniform)
    empty = set(range(len(weights))) - diffusion.reaching(weights, fixed)
    if rescales:
        # A zero row adds nothing to a sum that is then rescaled, so the arcs into it do not count.
        weights = [[numbers.number(ZERO) if j in empty else w for j, w in enumerate(row)] for row in weights]
    return weights, fixed | dict.fromkeys(empty, one_hot(UNLABELED, classes))


def limit(weights: Table, labels: Sequence[int], classes: int, definition: Definition, numbers: NumberSystem) -> Table:
    """Y_U = (I − P_uu)⁻¹ P_ul Y_L. On unlabeled rows, which sum to 1, I − P is the Laplacian of P."""
    weights, fixed = boundary_problem(weights, labels, classes, definition, numbers)
    rows = dict(zip(fixed, numbers.table(list(fixed.values())), strict=True))
    return dirichlet(graph.laplacian_of(diffusion.with_rows_rescaled(weights)), rows, numbers)


def propagated(
    W: Table, labels: Sequence[int], classes: int, steps: int | None, definition: Definition, numbers: NumberSystem
) -> Table:
    """Gives the scores after the last step, before `diffusion.finished`."""
    weights = walk_weights(W, definition, numbers)
    if steps is None:
        return limit(weights, labels, classes, definition, numbers)
    return iterate(weights, labels, classes, steps, definition, numbers)


def propagate(
    W: Any, labels: Any, *, classes: int, steps: int | None = None, allow_unanchored: bool = False, **variations: Any
) -> sympy.Matrix:
    """Gives class scores for every vertex after `steps` steps, or in the limit. A label of −1 means unlabeled.

    The variations are the op's claims that pick a definition, such as `start="zero"`.
    """
    definition = diffusion.definition_of("propagate", **variations)
    weights, given = inputs.matrix(W, "W"), inputs.integers(labels, "labels")
    classes = inputs.integer(classes, "classes")
    steps = None if steps is None else inputs.integer(steps, "steps")
    diffusion.check_walk(weights, given, classes, steps)
    if not allow_unanchored and (lost := diffusion.stranded(weights, given)):
        raise DomainError(f"the vertices {lost} reach no labeled vertex; allow_unanchored=True takes them")
    scores = propagated(weights, given, classes, steps, definition, RATIONALS)
    return inputs.to_sympy_matrix(diffusion.finished(scores, given, definition))
