"""Estimators: any with scikit-learn's interface as a candidate's function, and fitted ones for `verify`."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

UNLABELED = -1


@dataclass(frozen=True, kw_only=True)
class Fit:
    """An adapter's `fit_of(model)` returns this, to tell `labelspec.verify` what a fitted model computed."""

    graph: Any
    scores: Any
    classes: list[Any] | None = None
    """These name the columns of the scores, in sorted order."""
    alpha: float | None = None
    spreading: Literal["plain", "rescaled", "sklearn"] = "plain"
    steps: int | None = None
    underflowed: int = 0
    """The kernel rounded this many weights to zero."""


@dataclass(frozen=True, kw_only=True)
class SelfTrainingRun:
    """`fit_of` returns this for self-training by an unweighted vote of the k nearest points."""

    rounds: Array
    """Each point has 0 if it came labeled, the round from 1 up in which it was labeled, or −1."""
    labels: Array
    most_rounds: int | None
    k: int
    threshold: float
    """A point is labeled if its confidence is above this."""
    power: float
    """The distance is Minkowski's, with this power."""
    labeled_points: Any
    """These are the points that have a label in the end, in their order."""


class ClassValues:
    """The classes 0, 1, 2, … go in as other values, by default in reverse, so that decoding them is tested."""

    def __init__(self, classes: int, *, reverse: bool = True):
        increasing = 10 * np.arange(classes) + 13
        self._values = increasing[::-1] if reverse else increasing
        self._classes = {value: c for c, value in enumerate(self._values.tolist())}

    def of(self, labels: Array) -> Array:
        return np.where(labels == UNLABELED, UNLABELED, self._values[labels])

    def classes(self, values: Any) -> list[int]:
        """A value that was never given becomes −1, which is no class."""
        return [self._classes.get(value, UNLABELED) for value in np.asarray(values).tolist()]

    def in_columns(self, scores: Array, values: Any) -> Array:
        """An estimator has a column only for each value that it met."""
        columns = np.zeros((len(scores), len(self._values)))
        columns[:, self.classes(values)] = scores
        return columns


def fit_and_predict(model: Any, points: Array, labels: Array, classes: int, queries: Any = ()) -> dict[str, Any]:
    """Fits the model, and gives the output of `classify` from its public attributes and methods.

    Scores come from `label_distributions_` and `predict_proba`, and labels from `transduction_` and `predict`.
    Whichever the model lacks is left out.
    """
    values, output = ClassValues(classes), dict[str, Any]()
    model.fit(points, values.of(labels))
    if hasattr(model, "label_distributions_"):
        output["scores"] = values.in_columns(model.label_distributions_, model.classes_)
    if hasattr(model, "transduction_"):
        output["labels"] = values.classes(model.transduction_)
    if len(queries) and hasattr(model, "predict_proba"):
        output["query_scores"] = values.in_columns(model.predict_proba(queries), model.classes_)
    if len(queries) and hasattr(model, "predict"):
        output["query_labels"] = values.classes(model.predict(queries))
    return output
