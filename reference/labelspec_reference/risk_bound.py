"""Two laws with one feature marginal and the same observed labels, and a rule's expected risk under each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from flint import fmpq

from labelspec_reference import inputs
from labelspec_reference.inputs import ZERO, Vector, require
from labelspec_tables.symbolic import sympy


@dataclass(frozen=True)
class Experiment:
    mass: Vector
    observed: Sequence[int]
    star: int
    h0: Sequence[int]
    h1: Sequence[int]
    predictors: Sequence[Sequence[int]]
    probabilities: Vector


def _check_distribution(values: Vector, name: str) -> None:
    require(all(value >= 0 for value in values), f"{name} has a negative entry")
    require(sum(values, ZERO) == 1, f"{name} must sum to exactly 1")


def check_experiment(e: Experiment) -> None:
    n = len(e.mass)
    _check_distribution(e.mass, "mass")
    _check_distribution(e.probabilities, "probabilities")
    require(e.observed, "no point is observed")
    inputs.require_indices(e.observed, "observed", n)
    inputs.require_indices([e.star], "star", n)
    require(e.star not in e.observed, "star must not be observed")
    require(e.mass[e.star] > 0, "star must have positive mass")
    inputs.require_shape([e.h0, e.h1], "[h0, h1]", 2, n)
    inputs.require_shape(e.predictors, "predictors", len(e.probabilities), n)
    for name, table in (("h0", [e.h0]), ("h1", [e.h1]), ("predictors", e.predictors)):
        inputs.require_indices((label for row in table for label in row), name, 2)
    require([x for x in range(n) if e.h0[x] != e.h1[x]] == [e.star], "h0 and h1 must differ at star alone")
    require(len(set(map(tuple, e.predictors))) == len(e.predictors), "predictors lists a row twice")


def law(mass: Vector, h: Sequence[int]) -> dict[tuple[int, int], fmpq]:
    """The joint law that gives (x, h(x)) the mass of x."""
    return {(x, h[x]): weight for x, weight in enumerate(mass)}


def zero_one_risk(P: dict[tuple[int, int], fmpq], g: Sequence[int]) -> fmpq:
    return sum((weight for (x, y), weight in P.items() if g[x] != y), ZERO)


def expected_risks(e: Experiment) -> Vector:
    rule = list(zip(e.probabilities, e.predictors, strict=True))
    return [sum((Q * zero_one_risk(P, g) for Q, g in rule), ZERO) for P in (law(e.mass, e.h0), law(e.mass, e.h1))]


def risk(
    *, mass: Any, observed: Any, star: int, h0: Any, h1: Any, predictors: Any, probabilities: Any
) -> list[sympy.Rational]:
    """The expected zero-one risk under P₀ and under P₁ of a rule that draws one of the predictors."""
    experiment = Experiment(
        inputs.vector(mass, "mass"),
        inputs.integers(observed, "observed"),
        inputs.integer(star, "star"),
        inputs.integers(h0, "h0"),
        inputs.integers(h1, "h1"),
        [inputs.integers(g, f"predictors[{i}]") for i, g in enumerate(inputs.rows(predictors, "predictors"))],
        inputs.vector(probabilities, "probabilities"),
    )
    check_experiment(experiment)
    return list(map(inputs.to_sympy, expected_risks(experiment)))
