"""Pseudo-labeling in rounds, by a weighted vote of the k nearest records."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from heapq import nsmallest
from typing import Any, NamedTuple

from flint import fmpq

from labelspec_reference import inputs
from labelspec_reference.diffusion import Definition, definition_of
from labelspec_reference.inputs import ONE, ZERO, Matrix, require
from labelspec_reference.metric import check_metric, distance_ranks


class Record(NamedTuple):
    point: int
    label: int
    weight: fmpq


class LogEntry(NamedTuple):
    round: int
    point: int
    label: int
    weight: Any


def vote_of(voters: Iterable[Record]) -> tuple[int, fmpq]:
    votes: dict[int, fmpq] = {}
    for record in voters:
        votes[record.label] = votes.get(record.label, ZERO) + record.weight
    greatest = max(votes.values())
    return min(c for c in votes if votes[c] == greatest), greatest / sum(votes.values(), ZERO)


@dataclass(frozen=True)
class Classifier:
    """Call it with a point to get that point's class."""

    distances: Matrix
    records: tuple[Record, ...]
    k: int

    def vote(self, x: int) -> tuple[int, fmpq]:
        """Gives the predicted class and its confidence."""
        distance = self.distances[x]
        # Like a stable sort, this keeps records at one distance in the order of their indices.
        return vote_of(nsmallest(self.k, self.records, key=lambda record: distance[record.point]))

    def __call__(self, x: int) -> int:
        inputs.require_indices([x], "the query", len(self.distances))
        return self.vote(x)[0]


@dataclass(frozen=True)
class PseudoLabeling:
    status: str
    log: list[LogEntry]
    remaining: list[int]
    classifier: Classifier


@dataclass(frozen=True)
class Task:
    distances: Matrix
    labeled: Sequence[tuple[int, int]]
    unlabeled: Sequence[int]
    classes: int
    k: int
    threshold: fmpq
    weight: fmpq
    rounds: int


def check_task(task: Task) -> None:
    check_metric(task.distances)
    _check_records(task)


def _check_records(task: Task) -> None:
    require(task.classes >= 2, "there must be at least 2 classes")
    require(task.labeled, "no point is labeled")
    inputs.require_indices((x for x, _ in task.labeled), "labeled", len(task.distances))
    inputs.require_indices((y for _, y in task.labeled), "the list of classes", task.classes)
    inputs.require_indices(task.unlabeled, "unlabeled", len(task.distances))
    require(len(set(task.unlabeled)) == len(task.unlabeled), "unlabeled lists a point twice")
    both = set(task.unlabeled).intersection(x for x, _ in task.labeled)
    require(not both, f"the points {sorted(both)} are both labeled and unlabeled")
    require(1 <= task.k <= len(task.labeled), "k must be between 1 and the number of labeled records")
    require(fmpq(1, task.classes) <= task.threshold <= 1, "the threshold must be between 1/classes and 1")
    require(task.weight > 0, "the weight must be positive")
    require(task.rounds >= 0, "rounds is negative")


DEFAULT_DEFINITION = definition_of("pseudo_label")


def is_confident(confidence: fmpq, threshold: fmpq, definition: Definition) -> bool:
    return bool(confidence > threshold if definition.strict_threshold else confidence >= threshold)


def run_rounds(
    task: Task,
    definition: Definition = DEFAULT_DEFINITION,
    vote: Callable[[Classifier, int, int], tuple[int, fmpq]] = lambda classifier, x, t: classifier.vote(x),
) -> PseudoLabeling:
    """`vote` takes the vote at point x in round t. Another one may break distance ties in another way."""
    classifier = Classifier(task.distances, tuple(Record(x, y, ONE) for x, y in task.labeled), task.k)
    remaining = list(task.unlabeled)
    log: list[LogEntry] = []
    if not remaining:
        return PseudoLabeling("no-unlabeled-inputs", log, remaining, classifier)
    for t in range(task.rounds):
        votes = {x: vote(classifier, x, t) for x in remaining}
        added = {
            x: label for x, (label, confidence) in votes.items() if is_confident(confidence, task.threshold, definition)
        }
        if not added:
            capped = definition.last_round == "round-cap" and t == task.rounds - 1
            return PseudoLabeling("round-cap" if capped else "no-additions", log, remaining, classifier)
        records = tuple(Record(x, label, task.weight) for x, label in added.items())
        classifier = replace(classifier, records=classifier.records + records)
        log += [LogEntry(t, *record) for record in records]
        remaining = [x for x in remaining if x not in added]
        if not remaining:
            return PseudoLabeling("all-labelled", log, remaining, classifier)
    return PseudoLabeling("round-cap", log, remaining, classifier)


def _run(
    distances: Matrix,
    labeled: Any,
    unlabeled: Any,
    *,
    classes: int,
    k: int,
    threshold: Any,
    weight: Any,
    rounds: int,
    **variations: Any,
) -> PseudoLabeling:
    pairs = [inputs.integers(pair, f"labeled[{i}]") for i, pair in enumerate(inputs.rows(labeled, "labeled"))]
    inputs.require_shape(pairs, "labeled", len(pairs), 2)
    task = Task(
        distances,
        [(x, y) for x, y in pairs],
        inputs.integers(unlabeled, "unlabeled"),
        inputs.integer(classes, "classes"),
        inputs.integer(k, "k"),
        inputs.real(threshold, "threshold"),
        inputs.real(weight, "weight"),
        inputs.integer(rounds, "rounds"),
    )
    _check_records(task)
    result = run_rounds(task, definition_of("pseudo_label", **variations))
    return replace(result, log=[entry._replace(weight=inputs.to_sympy(entry.weight)) for entry in result.log])


def pseudo_label(distances: Any, labeled: Any, unlabeled: Any, **settings: Any) -> PseudoLabeling:
    """Runs the procedure on a table of distances. `labeled` lists (point, class) pairs.

    The settings are `classes`, `k`, `threshold`, `weight` and `rounds`, and any claim that picks a definition.
    """
    table = inputs.matrix(distances, "distances")
    try:
        check_metric(table)
    except inputs.DomainError as problem:
        raise inputs.DomainError(
            f"{problem}; for repeated points or rounded distances, use pseudo_label_points"
        ) from None
    return _run(table, labeled, unlabeled, **settings)


def pseudo_label_points(
    points: Any, labeled: Any, unlabeled: Any, *, metric: str = "euclidean", **settings: Any
) -> PseudoLabeling:
    """Runs the procedure on points, which may repeat, by the order of their exact distances."""
    return _run(distance_ranks(inputs.matrix(points, "points"), metric), labeled, unlabeled, **settings)
