"""What the built-in adapters share."""

from collections.abc import Callable
from importlib.metadata import version
from inspect import signature
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray

from labelspec._support.errors import LabelspecError, suggestion

Array: TypeAlias = NDArray[Any]
SparseArray: TypeAlias = Any
Output: TypeAlias = dict[str, Any]

GENEROUS_ACCURACY = 0.01
"""A library with its default stopping rule is held to this, so that only a materially wrong answer fails."""


class Library:
    """Settings go to the library unchanged, apart from `accuracy`, which replaces the adapter's claim."""

    name: ClassVar[str]
    distribution: ClassVar[str]
    settings_go_to: ClassVar[tuple[Callable[..., Any], ...]] = ()
    claims: dict[str, dict[str, Any]] = {}
    notes: tuple[str, ...] = ()

    def __init__(self, **settings: Any):
        self.version = version(self.distribution)
        if settings:
            self.notes = (*self.notes, "Settings: " + ", ".join(f"{key}={value!r}" for key, value in settings.items()))
        known = {
            name: parameter.default
            for function in self.settings_go_to
            for name, parameter in signature(function).parameters.items()
        }
        if any("accuracy" in claims for claims in self.claims.values()):
            known["accuracy"] = None
        for key, value in settings.items():
            if key not in known:
                raise LabelspecError(f"{self.name} has no setting {key!r}.", suggestion(key, known) if known else None)
            if isinstance(value, str) and isinstance(known[key], float):
                raise LabelspecError(f"The setting {key} is a number, such as {known[key]}, and not {value!r}.")
        if "accuracy" in settings:
            promise = {"accuracy": settings.pop("accuracy")}
            self.claims = {
                op: claims | promise if "accuracy" in claims else claims for op, claims in self.claims.items()
            }
        self.settings = settings

    def claim_the_walks_within(self, steps: int) -> None:
        """A library with a documented number of steps gets only the `harmonic` inputs for which they suffice."""
        claims = self.claims["harmonic"]
        accuracy = claims["accuracy"] or GENEROUS_ACCURACY
        self.claims = self.claims | {"harmonic": claims | {"max_walk": longest_walk_for(steps, float(accuracy))}}


def longest_walk_for(steps: int, accuracy: float) -> float:
    """Gives a `max_walk` under which that many averaging steps, from any start in [0, 1], are within the accuracy.

    If no walk takes more than T steps on average, at most a share T·(1 − 1/T)^steps of the walks are still going.
    """
    walk = 1.0
    while (longer := round(walk * 1.1, 1)) * (1 - 1 / longer) ** steps <= accuracy:
        walk = longer
    return walk


def laplacian(W: Array) -> Array:
    L: Array = np.diag(W.sum(axis=1)) - W
    return L


def by_solving(W: Array, labeled: Array, Y: Array, solve: Callable[[Array, Array], Array]) -> Output:
    """Forms L_UU and the right-hand sides, for a library that offers a linear solver."""
    U = np.setdiff1d(np.arange(len(W)), labeled)
    scores = np.empty((len(W), Y.shape[1]))
    scores[labeled] = Y
    if len(U):
        scores[U] = solve(laplacian(W)[np.ix_(U, U)], W[np.ix_(U, labeled)] @ Y).reshape(len(U), -1)
    return {"scores": scores}


def on_every_vertex(n: int, labeled: Array, values: Array, elsewhere: float) -> Array:
    spread = np.full(n, elsewhere, dtype=values.dtype)
    spread[labeled] = values
    return spread
