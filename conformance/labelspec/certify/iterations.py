"""The loops that people write, replayed in floats to see whether one gives an answer. Nothing here is proved."""

from collections.abc import Callable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from labelspec.certify.arrays import Array, Sparse, with_data
from labelspec.certify.definition import Form, Spreading
from labelspec.certify.graph import LabeledGraph
from labelspec.certify.proof.spreading import normalized
from labelspec.certify.proof.weights import checked_weights

_MOST_STEPS = 5000
_MOST_SPARSE_WORK, _MOST_DENSE_WORK = 10**9, 10**10
_DENSE_SHARE = 0.1
_PATIENCE = 12
_ROWS_SAMPLED = 100
_ALPHAS = np.concatenate([np.arange(1, 100) / 100, np.arange(1, 1000) / 1000])
"""Round values come first, so that they win a tie."""


class Stop(NamedTuple):
    steps: int
    distance: float
    scores: Array
    next_scores: Array


def with_rows_rescaled(scores: Array) -> Array:
    sums = scores.sum(axis=-1, keepdims=True)
    return np.asarray(scores / np.where(sums == 0, 1, sums))


class Iterations:
    def __init__(self, given: LabeledGraph):
        self._given, self._labeled = given, given.labels.positions
        self._seeds = np.zeros((len(given.graph.names), len(given.labels.classes)))
        self._seeds[self._labeled] = given.labels.rows()
        self._W = checked_weights(given.graph, loops=True)
        self._is_dense = self._W.nnz > _DENSE_SHARE * self._W.shape[0] ** 2
        work = (self._W.nnz + 4 * self._W.shape[0]) * self._seeds.shape[1]
        self.affordable_steps = min(_MOST_STEPS, (_MOST_DENSE_WORK if self._is_dense else _MOST_SPARSE_WORK) // work)

    def _for_products(self, matrix: Sparse) -> Array | Sparse:
        return matrix.toarray() if self._is_dense else matrix

    def _spreading_matrix(self, form: Form) -> Array | Sparse:
        mantissas, exponents = normalized(checked_weights(self._given.graph, loops=form != "sklearn"), form)
        return self._for_products(with_data(mantissas, np.ldexp(mantissas.data, exponents)))

    def _propagation(self, walk: Array | Sparse, start: float, *, rescales: bool) -> Iterator[Array]:
        scores = np.full_like(self._seeds, start)
        while True:
            scores[self._labeled] = self._seeds[self._labeled]
            yield scores
            scores = with_rows_rescaled(walk @ scores) if rescales else walk @ scores

    def _spreading(self, S: Array | Sparse, spreading: Spreading, start: Array) -> Iterator[Array]:
        scores = start
        while True:
            yield scores if spreading.form == "plain" else with_rows_rescaled(scores)
            scores = spreading.alpha * (S @ scores) + (1 - spreading.alpha) * self._seeds

    def loops(self, spreading: Spreading | None) -> Iterator[Iterator[Array]]:
        """Each loop gives its scores after 0, 1, 2, … steps. scikit-learn's comes first."""
        if spreading:
            S = self._spreading_matrix(spreading.form)
            yield from (self._spreading(S, spreading, start) for start in (self._seeds, 0 * self._seeds))
            return
        degrees = np.repeat(self._W.sum(axis=1), np.diff(self._W.indptr))
        walk = self._for_products(sparse.csr_array(with_data(self._W, self._W.data / degrees)))
        has_classes = self._given.labels.values is None
        if has_classes:
            yield self._propagation(walk, 0, rescales=True)
        yield self._propagation(walk, 0, rescales=False)
        if has_classes:
            yield map(with_rows_rescaled, self._propagation(walk, 0, rescales=False))
            yield self._propagation(walk, 1 / self._seeds.shape[1], rescales=False)

    def nearest_stop(self, loop: Iterator[Array], distance: Callable[[Array], float], known_steps: int | None) -> Stop:
        if known_steps is not None:
            scores, following = islice(loop, known_steps, known_steps + 2)
            return Stop(known_steps, distance(scores), scores, following)
        best = Stop(0, np.inf, self._seeds, self._seeds)
        for steps, (scores, following) in enumerate(islice(pairwise(loop), self.affordable_steps + 1)):
            if (gap := distance(scores)) < best.distance:
                best = Stop(steps, gap, scores, following)
            if not gap or steps > 1.2 * best.steps + _PATIENCE:
                break
        return best

    def nearest_spreading(self, scores: Array, steps: int) -> Spreading:
        """The limit is a power series in α, so one run of powers of S serves every α."""
        rows = np.unique(
            np.concatenate([self._labeled[:_ROWS_SAMPLED], np.linspace(0, len(scores) - 1, _ROWS_SAMPLED)])
        )
        rows, steps = rows.astype(int), min(steps, self.affordable_steps) + 1
        coefficients = (1 - _ALPHAS[:, None]) * _ALPHAS[:, None] ** np.arange(steps)
        sample, fits = np.nan_to_num(scores[rows]), {}
        families: list[list[Form]] = [["plain", "rescaled"], ["sklearn"]]
        for forms in families:
            S, power, terms = self._spreading_matrix(forms[0]), self._seeds, []
            for _ in range(steps):
                terms.append(power[rows])
                power = S @ power
            limits = np.tensordot(coefficients, terms, axes=1)
            for form in forms:
                gaps = abs((limits if form == "plain" else with_rows_rescaled(limits)) - sample).mean(axis=(1, 2))
                gaps = np.nan_to_num(gaps, nan=np.inf).round(12)
                fits[Spreading(float(_ALPHAS[gaps.argmin()]), form)] = gaps.min()
        return min(fits, key=fits.__getitem__)
