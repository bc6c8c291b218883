"""Faulty propagation by a transition matrix."""

import numpy as np


def _unit_rows(matrix):
    sums = matrix.sum(axis=1, keepdims=True)
    return matrix / np.where(sums == 0, 1, sums)


class _Propagate:
    def propagate(self, W, labels, classes, steps):
        known = self._known(labels)
        seeds = np.eye(classes)[labels[known]]
        P = self._transition(W)
        scores = self._start(len(W), classes, seeds)
        scores[known] = seeds
        if self._wants_limit(steps):
            scores = self._limit(P, scores, known, seeds)
        else:
            scores = self._iterate(P, scores, known, seeds, steps)
        return {"scores": self._finish(scores)}

    def _known(self, labels):
        return labels >= 0

    def _transition(self, W):
        return _unit_rows(W)

    def _start(self, size, classes, seeds):
        return np.full((size, classes), 1 / classes)

    def _wants_limit(self, steps):
        return steps is None

    def _limit(self, P, scores, known, seeds):
        free = ~known
        scores[free] = np.linalg.solve(np.eye(free.sum()) - P[np.ix_(free, free)], P[np.ix_(free, known)] @ seeds)
        return scores

    def _iterate(self, P, scores, known, seeds, steps):
        for _ in range(steps):
            scores = self._step(P, scores, known, seeds)
        return scores

    def _step(self, P, scores, known, seeds):
        scores = _unit_rows(P @ scores)
        scores[known] = seeds
        return scores

    def _finish(self, scores):
        return scores


class OneStepShort(_Propagate):
    """The loop counts from 1, so it takes one step fewer than was asked for."""

    def _iterate(self, P, scores, known, seeds, steps):
        return super()._iterate(P, scores, known, seeds, steps - 1)


class ArcsReversed(_Propagate):
    """The entry w_ij is read as the arc from j to i."""

    def _transition(self, W):
        return _unit_rows(W.T)


class RowSumsBroadcastAlongColumns(_Propagate):
    """The row sums lose their axis, so w_ij is divided by the sum of row j instead of row i."""

    def _transition(self, W):
        sums = W.sum(axis=1)
        return W / np.where(sums == 0, 1, sums)


class ResetsLabelsOnlyAtTheEnd(_Propagate):
    """The labeled rows are reset once after the loop instead of after each step."""

    def _iterate(self, P, scores, known, seeds, steps):
        for _ in range(steps):
            scores = _unit_rows(P @ scores)
        scores[known] = seeds
        return scores


class EpsilonInRowSums(_Propagate):
    """The transition matrix divides by each row sum plus 1e-8."""

    def _transition(self, W):
        return W / (W.sum(axis=1, keepdims=True) + 1e-8)


class TransitionInSinglePrecision(_Propagate):
    """The transition matrix is stored in binary32."""

    def _transition(self, W):
        return _unit_rows(W).astype(np.float32)


class LimitStopsOnSmallChange(_Propagate):
    """The limit is found by iteration that stops once no score moves by 1e-4 in a step."""

    def _limit(self, P, scores, known, seeds):
        while True:
            previous, scores = scores, self._step(P, scores, known, seeds)
            if np.abs(scores - previous).max() < 1e-4:
                return scores


class SmallScoresZeroed(_Propagate):
    """Scores below 1e-3 are set to zero in the output."""

    def _finish(self, scores):
        return np.where(scores < 1e-3, 0, scores)


class StepsCappedAtThirty(_Propagate):
    """A finite number of steps is silently capped at 30."""

    def _iterate(self, P, scores, known, seeds, steps):
        return super()._iterate(P, scores, known, seeds, min(steps, 30))


class UpdatesRowsInPlace(_Propagate):
    """A step overwrites the rows one by one, so later vertices see the new scores of earlier ones."""

    # On a short path this looks like one step too many.
    def _step(self, P, scores, known, seeds):
        for vertex in np.flatnonzero(~known):
            scores[vertex] = _unit_rows(P[[vertex]] @ scores)[0]
        return scores


class ZeroStepsMeansTheLimit(_Propagate):
    """The test for the limit is `not steps`, so zero steps returns the limit."""

    # With one unlabeled vertex this looks like one step too many.
    def _wants_limit(self, steps):
        return not steps


class ClassZeroTakenAsUnlabeled(_Propagate):
    """The mask of labeled vertices is `labels > 0`, so the vertices of class 0 count as unlabeled."""

    # On a tiny graph this looks like labeled rows that are not reset.
    def _known(self, labels):
        return labels > 0


class StartDividedByVertexCount(_Propagate):
    """Unlabeled rows start at one over the number of vertices instead of one over the number of classes."""

    # With few vertices and more classes this looks like a start that was merely left unscaled.
    def _start(self, size, classes, seeds):
        return np.full((size, classes), 1 / size)


class StartsFromLabelFrequencies(_Propagate):
    """Unlabeled rows start at the class frequencies among the labels instead of the uniform row."""

    # With one label this looks like a run that has already reached the limit.
    def _start(self, size, classes, seeds):
        return np.tile(seeds.mean(axis=0), (size, 1))


class AddsUnitLoops(_Propagate):
    """The identity is added to W before its rows are normalised."""

    # On one unit edge this looks like a step damped by one half.
    def _transition(self, W):
        return _unit_rows(W + np.eye(len(W)))


class SymmetrizesTheGraph(_Propagate):
    """A directed W is replaced by the greater of itself and its transpose."""

    # With one unlabeled vertex and heavy arcs into it this looks like reversed arcs.
    def _transition(self, W):
        return _unit_rows(np.maximum(W, W.T))
