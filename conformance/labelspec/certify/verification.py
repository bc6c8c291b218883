"""`verify`: the enclosure is tightened until it decides whether the user's answer is within the tolerance."""

import math

import numpy as np

from labelspec.certify.arrays import Array, largest_in_rows
from labelspec.certify.comparison import Findings, compare_labels, compare_scores, properties
from labelspec.certify.definition import Spreading, in_words
from labelspec.certify.graph import UNLABELED, LabeledGraph, Predictions
from labelspec.certify.limits import MOST_DENSE_UNKNOWNS_AFTER_A_FAILURE
from labelspec.certify.proof.certificate import least_error
from labelspec.certify.proof.reach import underflow_remark
from labelspec.certify.proof.rounding import EPS, Enclosure, widened
from labelspec.certify.proof.system import System
from labelspec.certify.record import LARGEST_DOUBLE, LabelCounts, Verification, VertexError, json_name
from labelspec.certify.solvers.refinement import Progress
from labelspec.certify.summary import is_settled, labels_in_words, left_out_in_words, verdict_in_words, verdict_of
from labelspec.certify.truth import MOST_UNKNOWNS_POLISHED, Truth, system_for

_WORST_SHOWN = 5
_COLUMNS_TRIED_AT_ONCE = 4
_TIGHT = 1e-12
_LOOSEST_START = 1e-3


def _finite(low: float, high: float) -> tuple[float, float]:
    return min(float(low), LARGEST_DOUBLE), min(float(high), LARGEST_DOUBLE)


def _guess(system: System, scores: Array) -> Array:
    """If the scores are right, they are the answer already, and need only their certificate."""
    guess: Array = scores.take(system.order, axis=0)
    np.fmax(guess, system.boundary.min(), out=guess)
    np.fmin(guess, system.boundary.max(), out=guess)
    return guess


class Judgement:
    """This judges one answer by one definition."""

    def __init__(
        self,
        given: LabeledGraph,
        answer: Array | Predictions,
        spreading: Spreading | None,
        tolerance: float,
        progress: Progress = lambda message: None,
        *,
        thorough: bool = False,
    ):
        """`thorough` finds the wrong labels however long that takes, even where the failure is proved at once."""
        self.given, self.answer, self.spreading, self.tolerance = given, answer, spreading, tolerance
        system = system_for(given, spreading)
        self._scores = None if isinstance(answer, Predictions) else answer
        guess = _guess(system, self._scores) if self._scores is not None and system.is_a_walk else None
        self._least_error = 0.0 if guess is None else least_error(system, guess[:, :_COLUMNS_TRIED_AT_ONCE])
        self.truth = Truth(system, progress, guess, math.inf if guess is None else self._least_error)
        if self._least_error > tolerance:
            progress("proved wrong; finding the wrong vertices")
            if not thorough:
                self.truth.most_dense = MOST_DENSE_UNKNOWNS_AFTER_A_FAILURE
        self._settle()

    def _compare(self) -> None:
        if isinstance(self.answer, Predictions):
            self.findings = compare_labels(self.truth, self.answer.codes, self.tolerance)
        else:
            self.findings = compare_scores(self.truth, self.answer)
        self.low = max(float(self.findings.below.max()), self._least_error, self._least_error_of_sums())
        self.high = float(self.findings.above.max())

    def _least_error_of_sums(self) -> float:
        """Rescaled rows sum to 1, even where they are too far from a label to be enclosed."""
        system = self.truth.system
        if self._scores is None or not self.spreading or self.spreading.form == "plain":
            return 0.0
        largest = largest_in_rows(self._scores[system.order])
        return float(np.nan_to_num((1 - 4 * EPS) / system.columns - largest).max(initial=0) * (1 - 4 * EPS))

    def _settle(self) -> None:
        truth, tolerance = self.truth, self.tolerance
        target = min(max(tolerance / 2, _TIGHT), _LOOSEST_START)
        while True:
            reached = truth.tighten(target)
            self._compare()
            if is_settled(self.low, self.high, tolerance) or not reached or not truth.radius:
                break
            target = truth.radius / 1000 if self.low <= tolerance else min(truth.radius / 2, self.low / 500)
        if self._scores is not None and truth.system.is_a_walk and self.low <= tolerance < self.high:
            self._least_error = least_error(truth.system, _guess(truth.system, self._scores))
            self._compare()
        counts = self.label_counts()
        if counts and counts.too_close and truth.system.unknowns <= MOST_UNKNOWNS_POLISHED:
            truth.polish(_TIGHT)
            self._compare()

    @property
    def passes(self) -> bool:
        return self.high <= self.tolerance

    def label_counts(self) -> LabelCounts | None:
        system = self.truth.system
        if not system.has_classes:
            return None
        right, wrong = (int(mask[system.order].sum()) for mask in (self.findings.is_right, self.findings.is_wrong))
        return LabelCounts(right, wrong, system.unknowns - right - wrong)

    def _true_row(self, vertex: int) -> Enclosure:
        system = self.truth.system
        vertices, rows = system.order, self.truth.scores
        if vertex in system.fixed:
            vertices, rows = system.fixed, Enclosure.exactly(system.fixed_scores())
        (place,) = np.flatnonzero(vertices == vertex)
        return rows[place : place + 1]

    def _error_at(self, vertex: int, scores: Array) -> VertexError:
        findings, row = self.findings, self._true_row(vertex)
        with np.errstate(all="ignore"):
            column = int(np.argmax(abs(scores[vertex] - row.high[0])))
        low, high = (float(end[0]) for end in widened(row.high[:, column], row.radius_of_high()))
        if self.truth.system.is_a_walk:
            boundary = self.truth.system.boundary[:, column]
            low, high = max(low, float(boundary.min())), min(high, float(boundary.max()))
        score = float(scores[vertex, column])
        return VertexError(
            vertex=json_name(self.given.graph.names[vertex]),
            column=json_name(self.given.labels.classes[column]),
            score=score if math.isfinite(score) else str(score),
            truth=(max(low, -LARGEST_DOUBLE), min(high, LARGEST_DOUBLE)),
            error=_finite(findings.below[vertex], findings.above[vertex]),
        )

    def _worst(self) -> list[VertexError]:
        if self._scores is None:
            return []
        below, above = self.findings.below, self.findings.above
        rank = below / 2 + above / 2 if np.isfinite(self.truth.radius) else below
        vertices = np.argpartition(-rank, min(_WORST_SHOWN, len(rank)) - 1)[:_WORST_SHOWN]
        vertices = vertices[np.lexsort((vertices, -rank[vertices]))]
        return [self._error_at(vertex, self._scores) for vertex in vertices[rank[vertices] > 0].tolist()]

    def verification(self, cause: str | None = None) -> Verification:
        graph, labels, system = self.given.graph, self.given.labels, self.truth.system
        verdict, counts = verdict_of(self.low, self.high, self.tolerance), self.label_counts()
        wrong, unreached = np.flatnonzero(self.findings.is_wrong), int(system.unreached.sum())
        underflow = underflow_remark(graph, graph.weights.tocsr().data) if unreached or graph.underflowed else ""
        sentences = [
            left_out_in_words(unreached, len(graph.names), is_spreading=bool(self.spreading)),
            underflow if unreached else "",
            labels_in_words(counts, len(wrong) - counts.wrong, verdict) if counts else "",
            verdict_in_words(self.low, self.high, self.tolerance, self.truth.limits, of_labels=self._scores is None),
            f"The truth is {in_words(self.spreading)}." if self.spreading else "",
            f"Cause: {cause}." if cause else "",
        ]
        walk_scores = self._scores if system.is_a_walk else None
        result = Verification(
            verdict=verdict,
            summary=" ".join(filter(None, sentences)),
            definition=in_words(self.spreading),
            tolerance=self.tolerance,
            error=_finite(self.low, self.high),
            vertices=len(graph.names),
            unlabeled=int((labels.codes == UNLABELED).sum()),
            reach_no_label=unreached,
            classes=list(map(json_name, labels.classes)),
            worst=self._worst(),
            labels=counts,
            wrong=[json_name(graph.names[vertex]) for vertex in wrong.tolist()],
            cause=cause,
            properties=None if walk_scores is None else properties(self.truth, walk_scores, self.tolerance),
            method=self.truth.scores.method if np.isfinite(self.truth.radius) else "the residual alone",
            notes=[underflow] if underflow and not unreached else [],
        )
        result.unreached, result.errors = system.unreached, vertex_errors(self.findings, system)
        return result


def vertex_errors(findings: Findings, system: System) -> Array:
    """An error is NaN where the vertex was left out, or the truth is not known."""
    errors = np.where(
        np.isfinite(findings.above) | np.isinf(findings.below), findings.below / 2 + findings.above / 2, np.nan
    )
    if system.is_a_walk:
        errors[system.unreached] = np.nan
    return errors
