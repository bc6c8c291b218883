"""From points to scores, and on to predictions at new points."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from flint import fmpq

from labelspec_reference import diffusion, inputs, kernels, propagation
from labelspec_reference.diffusion import Definition, definition_of
from labelspec_reference.inputs import DomainError, Matrix
from labelspec_reference.kernels import Kernel
from labelspec_reference.number_systems import EXPRESSIONS, NumberSystem, Table
from labelspec_reference.spreading import Spreading, check_alpha
from labelspec_tables.symbolic import sympy

_SHARED_WITH_SPREAD = (
    "loops",
    "normalization",
    "degrees",
    "zero_degree",
    "seeds",
    "seed_weight",
    "rescale",
    "class_mass",
)


def check_classification(
    points: Matrix, labels: Sequence[int], classes: int, kernel: Kernel, alpha: fmpq | None, queries: Matrix
) -> None:
    kernels.check_kernel(points, kernel)
    diffusion.check_labels(labels, classes, len(points))
    inputs.require_shape(queries, "queries", len(queries), len(points[0]))
    if alpha is not None:
        check_alpha(alpha)


def diffusion_of(definition: Definition, alpha: fmpq | None) -> Definition:
    """Gives the definition of the `propagate` or the `spread` inside a `classify`."""
    if alpha is not None:
        return definition_of("spread", **{name: getattr(definition, name) for name in _SHARED_WITH_SPREAD})
    return definition_of(
        "propagate",
        loops=definition.loops,
        normalization=definition.transition,
        start="zero",
        class_mass=definition.class_mass,
    )


def diffused(
    W: Table, labels: Sequence[int], classes: int, alpha: fmpq | None, inner: Definition, numbers: NumberSystem
) -> Table:
    if alpha is None:
        return propagation.propagated(W, labels, classes, None, inner, numbers)
    return Spreading.of(W, labels, classes, alpha, inner, numbers).after(None)


def query_rows(weights: Table, scores: Table, numbers: NumberSystem) -> Table:
    """`weights` has a row for each query, and a column for each point."""
    return diffusion.with_rows_rescaled(numbers.product(weights, scores)) if weights else []


class Classification(NamedTuple):
    scores: sympy.Matrix
    query_scores: sympy.Matrix


def classify(
    points: Any,
    labels: Any,
    *,
    classes: int,
    kernel: str,
    gamma: Any = None,
    k: int | None = None,
    alpha: Any = None,
    queries: Any = (),
    allow_unanchored: bool = False,
    **variations: Any,
) -> Classification:
    """Gives class scores for the points and for the queries, with exact roots and exponentials.

    The variations are the op's claims that pick a definition. Ties among neighbours go to the lowest index.
    """
    definition, chosen = definition_of("classify", **variations), kernels.kernel_of(kernel, gamma, k)
    X, new, given = (
        inputs.matrix(points, "points"),
        inputs.matrix(queries, "queries"),
        inputs.integers(labels, "labels"),
    )
    classes, alpha = inputs.integer(classes, "classes"), None if alpha is None else inputs.real(alpha, "alpha")
    check_classification(X, given, classes, chosen, alpha, new)
    W, inner = (
        kernels.graph_of(kernels.squared_distances(X, X), chosen, definition, EXPRESSIONS),
        diffusion_of(definition, alpha),
    )
    if not allow_unanchored and (lost := diffusion.stranded(W, given)):
        raise DomainError(f"the points {lost} reach no labeled point; allow_unanchored=True takes them")
    scores = diffusion.finished(diffused(W, given, classes, alpha, inner, EXPRESSIONS), given, inner)
    weights = [kernels.weights_at(row, chosen, EXPRESSIONS) for row in kernels.squared_distances(new, X)]
    return Classification(sympy.Matrix(scores), sympy.Matrix(query_rows(weights, scores, EXPRESSIONS)))
