"""Label spreading: the iteration F ← αSF + (1 − α)Y, and its limit."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from flint import fmpq

from labelspec_reference import diffusion, inputs
from labelspec_reference.diffusion import UNLABELED, Definition, is_zero, one_hot
from labelspec_reference.inputs import ONE, ZERO, Matrix, require
from labelspec_reference.number_systems import EXPRESSIONS, NumberSystem, Table
from labelspec_tables.symbolic import sympy


def check_alpha(alpha: fmpq) -> None:
    require(0 < alpha < 1, "alpha must be above 0 and below 1")


def degrees_of(W: Table, definition: Definition) -> tuple[list[Any], list[Any]]:
    """Gives the degrees that divide the rows of W, and those that divide its columns."""
    row_sums, column_sums = (list(map(diffusion.total, lines)) for lines in (W, diffusion.transposed(W)))
    return (
        column_sums if definition.degrees == "column" else row_sums,
        row_sums if definition.degrees == "row" else column_sums,
    )


def spreading_matrix(W: Table, definition: Definition, numbers: NumberSystem) -> Table:
    """Gives S."""
    W = diffusion.weights_in_use(W, definition, numbers)
    if definition.normalization == "row":
        return diffusion.with_rows_rescaled(W)
    if definition.normalization == "column":
        return diffusion.with_columns_rescaled(W)
    if definition.normalization == "none":
        return W
    if_zero = numbers.number(ONE if definition.zero_degree == "one" else ZERO)
    left, right = ([if_zero if is_zero(d) else 1 / numbers.sqrt(d) for d in side] for side in degrees_of(W, definition))
    return [[left[i] * weight * right[j] for j, weight in enumerate(row)] for i, row in enumerate(W)]


def seeds(labels: Sequence[int], classes: int, definition: Definition) -> Matrix:
    """Gives Y."""
    Y = [one_hot(label, classes) for label in labels]
    return diffusion.with_columns_rescaled(Y) if definition.seeds == "class-size" else Y


@dataclass(frozen=True)
class Spreading:
    """One problem, as the step F ← AF + B and the variations on it."""

    A: Table
    """A is αS."""
    B: Table
    """B is (1 − α)Y."""
    Y: Table
    labels: Sequence[int]
    definition: Definition
    numbers: NumberSystem

    @staticmethod
    def of(
        W: Table, labels: Sequence[int], classes: int, alpha: fmpq, definition: Definition, numbers: NumberSystem
    ) -> Spreading:
        factor, Y = numbers.number(alpha), seeds(labels, classes, definition)
        A = [[factor * entry for entry in row] for row in spreading_matrix(W, definition, numbers)]
        seed_weight = ONE if definition.seed_weight == "1" else 1 - alpha
        B = [[seed_weight * entry for entry in row] for row in Y]
        return Spreading(A, numbers.table(B), numbers.table(Y), labels, definition, numbers)

    def start(self) -> Table:
        return self.Y if self.definition.start == "labels" else [[0 * entry for entry in row] for row in self.Y]

    def step(self, F: Table) -> Table:
        rows = zip(self.numbers.product(self.A, F), self.B, strict=True)
        F = [[x + b for x, b in zip(spread, seed, strict=True)] for spread, seed in rows]
        if self.definition.clip:
            F = [[self.numbers.at_most_one(x) for x in row] for row in F]
        if self.definition.rescale == "each-step":
            F = diffusion.with_rows_rescaled(F)
        if self.definition.reset:
            F = [F[i] if label == UNLABELED else self.Y[i] for i, label in enumerate(self.labels)]
        return F

    def system(self) -> Table:
        """Gives I − αS."""
        return [[1 - entry if i == j else -entry for j, entry in enumerate(row)] for i, row in enumerate(self.A)]

    def after(self, steps: int | None) -> Table:
        """Gives the scores after the last step, before `diffusion.finished`. None stands for the limit."""
        if steps is None:
            return self.numbers.solve(self.system(), self.B)
        F = self.start()
        for _ in range(steps):
            F = self.step(F)
        return F


def is_affine(definition: Definition) -> bool:
    """Says whether a step is just F ← AF + B, and converges."""
    return not (
        definition.clip or definition.reset or definition.rescale == "each-step" or definition.normalization == "none"
    )


def spread(
    W: Any, labels: Any, *, classes: int, alpha: Any, steps: int | None = None, **variations: Any
) -> sympy.Matrix:
    """Gives class scores for every vertex after `steps` steps, or in the limit, with exact roots.

    The variations are the op's claims that pick a definition, such as `loops="dropped"`.
    """
    definition = diffusion.definition_of("spread", **variations)
    weights, given = inputs.matrix(W, "W"), inputs.integers(labels, "labels")
    classes, alpha = inputs.integer(classes, "classes"), inputs.real(alpha, "alpha")
    steps = None if steps is None else inputs.integer(steps, "steps")
    diffusion.check_walk(weights, given, classes, steps)
    check_alpha(alpha)
    require(steps is not None or is_affine(definition), "these variations have no limit; give a number of steps")
    scores = Spreading.of(EXPRESSIONS.table(weights), given, classes, alpha, definition, EXPRESSIONS).after(steps)
    return sympy.Matrix(diffusion.finished(scores, given, definition))
