"""Whether a self-training run follows the procedure, for some way of breaking each tie in distance."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from labelspec._support.errors import LabelspecError
from labelspec._support.text import counted
from labelspec.certify.arrays import Array, first_true
from labelspec.certify.graph import UNLABELED, Graph
from labelspec.certify.readers.labels import read_labels
from labelspec.certify.readers.numpy_files import array_or_table
from labelspec.certify.record import Departure, Verification, json_name
from labelspec.estimators import SelfTrainingRun

_DISTANCES_AT_A_TIME = 2**22
_TIED_WITHIN = {np.dtype(np.float32): 2.0**-18}
_TIED_WITHIN_IN_BINARY64 = 2.0**-30
"""Distances count as tied within this share, so that rounding in the model's own is no fault."""


class _Votes:
    """Each row counts, by class, the points that are certainly among the k nearest, and those tied for the rest."""

    def __init__(self, distances: Array, classes: Array, k: int, tied_within: float):
        kth = np.partition(distances, k - 1, axis=1)[:, k - 1, None]
        is_nearer = distances < kth * (1 - tied_within)
        self.certain = (is_nearer @ classes).astype(int)
        self.tied = ((distances <= kth * (1 + tied_within)) @ classes).astype(int) - self.certain
        self.places = k - self.certain.sum(axis=1)

    def can_stay_within(self, most: Array | int) -> Array:
        room = np.minimum(self.tied, most - self.certain)
        return np.asarray((room >= 0).all(axis=1) & (room.sum(axis=1) >= self.places))

    def can_elect(self, codes: Array, least: int) -> Array:
        """Among classes with as many votes, the smallest wins."""
        rows = np.arange(len(codes))
        votes = self.certain[rows, codes] + np.minimum(self.tied[rows, codes], self.places)
        is_smaller = np.arange(self.certain.shape[1]) < codes[:, None]
        return np.asarray((votes >= least) & self.can_stay_within(votes[:, None] - is_smaller))

    def in_words(self, row: int, names: list[Any]) -> str:
        def tally(counts: Array) -> str:
            return ", ".join(f"{count} of class {name!r}" for count, name in zip(counts, names, strict=True) if count)

        if self.tied[row].sum() == self.places[row]:
            return tally(self.certain[row] + self.tied[row])
        among = f"{self.places[row]} from a tie among {tally(self.tied[row])}"
        return f"{tally(self.certain[row])}, and {among}" if self.certain[row].any() else among


def _as_points(given: Any) -> Array:
    try:
        points = np.asarray(given.toarray() if hasattr(given, "toarray") else given)
        points = points if points.dtype.kind == "f" else points.astype(np.float64)
    except (TypeError, ValueError) as problem:
        raise LabelspecError(f"The points must be an array of real numbers: {problem}.") from None
    return points


def _all_points(run: SelfTrainingRun, given: Any) -> Array:
    kept, count = _as_points(run.labeled_points), len(run.rounds)
    if given is None and len(kept) < count:
        raise LabelspecError("The model keeps only the points that it labeled.", "Pass them all, as points=X.")
    points = kept if given is None else _as_points(given)
    if points.ndim != 2 or len(points) != count or not np.isfinite(points).all():
        raise LabelspecError(f"The points must be {count:,} rows of finite numbers, and have the shape {points.shape}.")
    if not np.array_equal(points[run.rounds >= 0], kept):
        raise LabelspecError("The model was fitted on other points than these.", "Scale them as they were for the fit.")
    return points


def _departures(run: SelfTrainingRun, points: Array, codes: Array, names: list[Any]) -> Iterator[Departure]:
    # The threshold is compared as the model compares it, so that 3 votes of 5 are not above 0.6.
    least = next((votes for votes in range(run.k + 1) if votes / run.k > run.threshold), run.k + 1)
    tied_within, number = _TIED_WITHIN.get(points.dtype, _TIED_WITHIN_IN_BINARY64), 0
    while run.most_rounds is None or number < run.most_rounds:
        is_voter = (run.rounds >= 0) & (run.rounds <= number)
        waiting, number = np.flatnonzero(~is_voter), number + 1
        if not len(waiting):
            break
        classes = (codes[is_voter, None] == np.arange(len(names))).astype(np.float32)
        for batch in np.array_split(waiting, 1 + len(waiting) * len(classes) // _DISTANCES_AT_A_TIME):
            votes = _Votes(
                cdist(points[batch], points[is_voter], "minkowski", p=run.power), classes, run.k, tied_within
            )
            is_added = run.rounds[batch] == number
            is_elected = votes.can_elect(codes[batch], least) & (codes[batch] != UNLABELED)
            row = first_true(~np.where(is_added, is_elected, votes.can_stay_within(least - 1)))
            if row is not None:
                point = int(batch[row])
                deed = f"was labeled {json_name(run.labels[point])!r}" if is_added[row] else "was left unlabeled"
                nearest = f"its {run.k} nearest are {votes.in_words(row, names)}, and a label needs {least} votes"
                yield Departure(number, point, f"point {point} {deed}, but {nearest}")
        if not (run.rounds == number).any():
            break
    if (late := first_true(run.rounds > number)) is not None:
        yield Departure(int(run.rounds[late]), late, f"point {late} was labeled after the run should have ended")


def verify_self_training(run: SelfTrainingRun, given_labels: Any, given_points: Any) -> Verification:
    n = len(run.rounds)
    vertices = Graph(None, range(n))
    labels = read_labels(array_or_table(given_labels, "labels"), vertices, ("", UNLABELED))
    code_of = {name: code for code, name in enumerate(labels.classes)}
    codes = np.array([code_of.get(label, UNLABELED) for label in run.labels.tolist()])
    if (point := first_true(np.where(run.rounds == 0, codes, UNLABELED) != labels.codes)) is not None:
        raise LabelspecError(f"The model was fitted with other labels than these: they differ at point {point}.")
    points = _all_points(run, given_points)
    departure = next(_departures(run, points, codes, labels.classes), None)
    added, rounds = counted(int((run.rounds > 0).sum()), "pseudo-label"), counted(int(run.rounds.max()), "round")
    return Verification(
        verdict="fail" if departure else "pass",
        summary=f"The log first departs from the procedure in round {departure.round}: {departure.detail}."
        if departure
        else f"The log follows the procedure: {added} in {rounds}.",
        definition=f"self-training by the {run.k} nearest points",
        error=(0.0, 0.0),
        vertices=n,
        unlabeled=int((labels.codes == UNLABELED).sum()),
        classes=list(map(json_name, labels.classes)),
        wrong=[departure.point] if departure else [],
        departure=departure,
        method="a replay of each vote",
    )
