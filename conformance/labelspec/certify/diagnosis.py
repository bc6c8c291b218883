"""The cause of a failure. One is named only if it gives the user's answer back."""

from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np
from scipy import sparse

from labelspec._support.errors import LabelspecError
from labelspec._support.text import counted
from labelspec.certify.arrays import Array, Sparse, with_data
from labelspec.certify.definition import Spreading, in_words
from labelspec.certify.graph import UNLABELED, Graph, LabeledGraph, Predictions, listed
from labelspec.certify.iterations import Iterations, Stop
from labelspec.certify.proof.certificate import least_error
from labelspec.certify.proof.system import system_of
from labelspec.certify.proof.weights import checked_weights
from labelspec.certify.verification import Judgement

_NEARER_BY = 100
_LOOSEST_FIT = 1e-4
_MOST_DECIMALS = 6
_TERMS_OF_THE_SERIES = (60, 1500)
_TIED_WITHIN = 1e-12
_LEAST_MOVEMENT = 1e-12

_OTHER_GRAPHS: dict[str, Callable[[Sparse], Sparse]] = {
    "the weights are ignored": lambda W: with_data(W, np.ones(W.nnz)),
    "the arcs are reversed": lambda W: W.T,
    "the graph is made symmetric, by the greater weight of each pair": lambda W: W.maximum(W.T),
    "the graph is made symmetric, by adding its transpose": lambda W: W + W.T,
}


class _Diagnosis:
    def __init__(self, failed: Judgement, known_steps: int | None):
        self._failed, self._known_steps, self._given = failed, known_steps, failed.given
        self._iterations = Iterations(failed.given)
        self._judged = ~failed.truth.system.unreached
        self._fit = min(_LOOSEST_FIT, failed.low / _NEARER_BY)

    def _stopping(self, stop: Stop, what: str) -> str:
        """A vertex that the loop has not reached yet stands still too, so then any vertex's movement counts."""
        worst = int(self._failed.findings.below.argmax())
        rows = worst if stop.scores[worst].any() else slice(None)
        found = f"these are the {what} after {counted(stop.steps, 'step')}"
        if abs(stop.next_scores[rows] - stop.scores[rows]).max() > _LEAST_MOVEMENT:
            return f"it stopped early: {found}"
        return f"its iteration stalls, and more steps would hardly help: {found}"

    def _early_labels(self, answer: Predictions) -> Iterator[str]:
        if missing := int((self._failed.findings.is_wrong & (answer.codes == UNLABELED)).sum()):
            yield f"the predictions lack {counted(missing, 'label')}"
        vertices = np.flatnonzero(self._judged & (answer.codes != UNLABELED))
        codes = answer.codes[vertices]

        def mismatches(scores: Array) -> float:
            """A zero row is a tie that a loop breaks for its first class."""
            greatest = scores[vertices].max(axis=1)
            fits = np.where(greatest > 0, scores[vertices, codes] >= greatest * (1 - _TIED_WITHIN), codes == 0)
            return float((~fits).sum())

        for loop in self._iterations.loops(self._failed.spreading):
            if not (stop := self._iterations.nearest_stop(loop, mismatches, self._known_steps)).distance:
                yield self._stopping(stop, "labels") if stop.steps else "every label that it found is the first class"

    def _early_scores(self, scores: Array, spreading: Spreading | None) -> Iterator[str]:
        rows = slice(None) if self._judged.all() else self._judged
        given, other = scores[rows], f" of {in_words(spreading)}" if spreading != self._failed.spreading else ""
        for loop in self._iterations.loops(spreading):
            stop = self._iterations.nearest_stop(loop, lambda z: abs(z[rows] - given).sum(), self._known_steps)
            if abs(stop.scores[rows] - given).max() <= self._fit:
                yield self._stopping(stop, "scores") + other

    def _rounded(self, scores: Array) -> Iterator[str]:
        given = scores[self._judged]
        for decimals in range(_MOST_DECIMALS + 1):
            if self._failed.high <= 0.51 * 10.0**-decimals and (given.round(decimals) == given).all():
                yield f"the scores are rounded to {counted(decimals, 'decimal')}"

    def _fits(self, given: LabeledGraph, scores: Array, spreading: Spreading | None) -> bool:
        with suppress(LabelspecError):
            if not spreading:
                system = system_of(given)
                if (
                    system.unreached[self._judged].any()
                    or least_error(system, np.nan_to_num(scores[system.order])) > self._fit
                ):
                    return False
            return Judgement(given, scores, spreading, self._fit).passes
        return False

    def _other_columns(self, scores: Array) -> Iterator[str]:
        labels = self._given.labels
        if labels.values is not None:
            return
        columns = (labels.rows().T @ np.nan_to_num(scores[labels.positions])).argmax(axis=1)
        is_reordered = len(set(columns.tolist())) == len(columns) and (np.diff(columns) < 0).any()
        if is_reordered and self._fits(self._given, scores[:, columns], self._failed.spreading):
            yield f"the columns are in the order {listed([labels.classes[code] for code in np.argsort(columns)])}"

    def _other_graphs(self, scores: Array) -> Iterator[str]:
        W = checked_weights(self._given.graph, loops=True)
        for description, change in _OTHER_GRAPHS.items():
            other = Graph(sparse.csr_array(change(W)), self._given.graph.names)
            if self._fits(LabeledGraph(other, self._given.labels), scores, None):
                yield description

    def _other_definitions(self, scores: Array) -> Iterator[str]:
        labels, asked = self._given.labels, self._failed.spreading
        is_clamped = abs(scores[labels.positions] - labels.rows()).max() <= self._fit
        if asked and is_clamped and self._fits(self._given, scores, None):
            yield "the scores fit clamped propagation (no --alpha)"
        if labels.values is not None:
            return
        for terms in _TERMS_OF_THE_SERIES[: 1 if is_clamped else None]:
            other = self._iterations.nearest_spreading(scores, terms)
            if other != asked and self._fits(self._given, scores, other):
                options = f"--alpha {other.alpha:g} --spreading {other.form}"
                yield f"the scores fit {in_words(other)} ({options})"
            if other != asked:
                yield from self._early_scores(scores, other)

    def causes(self) -> Iterator[str]:
        answer, spreading = self._failed.answer, self._failed.spreading
        if isinstance(answer, Predictions):
            yield from self._early_labels(answer)
        elif self._known_steps is not None:
            yield from self._early_scores(answer, spreading)
        elif np.isfinite(self._failed.low):
            yield from self._rounded(answer)
            yield from self._other_columns(answer)
            yield from self._early_scores(answer, spreading)
            yield from () if spreading else self._other_graphs(answer)
            yield from self._other_definitions(answer)


@np.errstate(all="ignore")
def tested_cause(failed: Judgement, known_steps: int | None = None) -> str | None:
    """A fitted model knows how many steps it took, and its own definition."""
    with suppress(LabelspecError):
        return next(_Diagnosis(failed, known_steps).causes(), None)
    return None
