"""Faulty label spreading."""

import numpy as np


class _Spread:
    def spread(self, W, labels, classes, alpha, steps):
        S = self._normalize(W)
        Y = self._seeds(labels, classes)
        alpha = self._alpha(alpha)
        scores = self._limit(S, Y, alpha) if steps is None else self._iterate(S, Y, alpha, steps)
        return {"scores": self._finish(scores)}

    def _degrees(self, W):
        return W.sum(axis=1)

    def _inverse_roots(self, degrees):
        return np.divide(1, np.sqrt(degrees), out=np.zeros(len(degrees)), where=degrees > 0)

    def _normalize(self, W):
        scale = self._inverse_roots(self._degrees(W))
        return scale[:, None] * W * scale

    def _seeds(self, labels, classes):
        return (labels[:, None] == np.arange(classes)).astype(float)

    def _alpha(self, alpha):
        return alpha

    def _limit(self, S, Y, alpha):
        return np.linalg.solve(np.eye(len(S)) - alpha * S, (1 - alpha) * Y)

    def _iterate(self, S, Y, alpha, steps):
        scores = Y
        for _ in range(steps):
            scores = self._step(S, scores, Y, alpha)
        return scores

    def _step(self, S, scores, Y, alpha):
        return alpha * (S @ scores) + (1 - alpha) * Y

    def _finish(self, scores):
        return scores


class AlphaMeansItsComplement(_Spread):
    """The roles of alpha and 1 - alpha are swapped."""

    def _alpha(self, alpha):
        return 1 - alpha


class LimitLacksItsFactor(_Spread):
    """The closed form drops the factor 1 - alpha, while finite steps keep it."""

    def _limit(self, S, Y, alpha):
        return np.linalg.solve(np.eye(len(S)) - alpha * S, Y)


class OneStepTooMany(_Spread):
    """The loop includes its upper end, so it takes one step more than was asked for."""

    def _iterate(self, S, Y, alpha, steps):
        return super()._iterate(S, Y, alpha, steps + 1)


class UnlabeledSeededAsLastClass(_Spread):
    """The label -1 is used as an index, so every unlabeled vertex is seeded with the last class."""

    def _seeds(self, labels, classes):
        return np.eye(classes)[labels]


class IsolatedVertexDividesByZero(_Spread):
    """A degree of zero is inverted without a guard, so an isolated vertex produces NaN."""

    def _inverse_roots(self, degrees):
        return 1 / np.sqrt(degrees)


class EpsilonUnderTheRoot(_Spread):
    """Each degree has 1e-9 added to it before its root is inverted."""

    def _inverse_roots(self, degrees):
        return 1 / np.sqrt(degrees + 1e-9)


class ScoresRoundedToSixPlaces(_Spread):
    """The scores are rounded to six decimal places."""

    def _finish(self, scores):
        return np.round(scores, 6)


class LimitIsFiftySteps(_Spread):
    """The limit is taken to be the scores after 50 steps."""

    def _limit(self, S, Y, alpha):
        return self._iterate(S, Y, alpha, 50)


class StepBlendsWithCurrentScores(_Spread):
    """A step adds 1 - alpha times the current scores instead of the seeds."""

    # The first step is right, so on a short run this looks like a wrong count of steps.
    def _step(self, S, scores, Y, alpha):
        return alpha * (S @ scores) + (1 - alpha) * scores


class DegreesNotRooted(_Spread):
    """Each weight is divided by the product of the two degrees instead of by its root."""

    # On one edge this looks like a wrong alpha.
    def _inverse_roots(self, degrees):
        return super()._inverse_roots(degrees) ** 2


class DegreesCountNeighbours(_Spread):
    """A degree is the number of nonzero entries in the row instead of their sum."""

    # On one edge this looks like weights that were never normalised.
    def _degrees(self, W):
        return np.count_nonzero(W, axis=1)


class DegreesFlooredAtOne(_Spread):
    """The guard against a zero degree raises every degree below 1 to 1."""

    # With light weights this looks like weights that were never normalised.
    def _degrees(self, W):
        return np.maximum(W.sum(axis=1), 1)
