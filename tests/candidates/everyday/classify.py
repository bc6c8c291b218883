"""Faulty classifiers that go from points to scores by clamped propagation."""

import numpy as np
from scipy.spatial.distance import cdist


class _Classify:
    def classify(self, points, labels, classes, kernel, alpha, queries, gamma=None, k=None):
        distances = cdist(points, points, "sqeuclidean")
        W = self._graph_rbf(distances, gamma) if kernel == "rbf" else self._nearest(distances, k)
        seeds = (labels[:, None] == np.arange(classes)).astype(float)
        scores = self._limit(W, seeds, labels < 0)
        distances = cdist(np.reshape(queries, (-1, points.shape[1])), points, "sqeuclidean")
        weights = self._query_rbf(distances, gamma) if kernel == "rbf" else self._query_knn(distances, k)
        return {"scores": scores, "query_scores": self._unit_rows(self._gather(weights, scores, seeds))}

    def _graph_rbf(self, distances, gamma):
        return np.exp(-gamma * distances)

    def _nearest(self, distances, k):
        weights = np.zeros_like(distances)
        np.put_along_axis(weights, np.argsort(distances, axis=1, kind="stable")[:, :k], 1, axis=1)
        return weights

    def _limit(self, W, seeds, free):
        # Loops do not change the limit, and leaving them out avoids cancellation.
        P = self._unit_rows(W - np.diag(np.diag(W)))
        scores = seeds.copy()
        scores[free] = np.linalg.solve(np.eye(free.sum()) - P[np.ix_(free, free)], P[free] @ seeds)
        return scores

    def _query_rbf(self, distances, gamma):
        # The shift cancels when the row is rescaled, and keeps a far query from underflowing.
        return np.exp(-gamma * (distances - distances.min(axis=1, keepdims=True)))

    def _query_knn(self, distances, k):
        return self._nearest(distances, k)

    def _gather(self, weights, scores, seeds):
        return weights @ scores

    def _unit_rows(self, matrix):
        sums = matrix.sum(axis=1, keepdims=True)
        return matrix / np.where(sums == 0, 1, sums)


class FarQueryUnderflows(_Classify):
    """A query's rbf weights are not shifted, so a far query underflows and gets a zero row."""

    def _query_rbf(self, distances, gamma):
        return np.exp(-gamma * distances)


class QueriesIgnoreGamma(_Classify):
    """Queries use a default gamma of 20 instead of the one that built the graph."""

    # This looks like a query that copies its nearest point.
    def _query_rbf(self, distances, gamma):
        return super()._query_rbf(distances, 20)


class GraphHalvesGamma(_Classify):
    """The rbf graph has a stray factor of one half in its exponent, while the queries do not."""

    def _graph_rbf(self, distances, gamma):
        return np.exp(-0.5 * gamma * distances)


class QueriesSeeOnlyGivenLabels(_Classify):
    """A query averages the given one-hot labels instead of the propagated scores."""

    def _gather(self, weights, scores, seeds):
        return weights @ seeds


class QueriesAverageHardLabels(_Classify):
    """A query averages each point's winning class instead of its scores."""

    # With one neighbour this looks like query scores rounded to whole numbers.
    def _gather(self, weights, scores, seeds):
        return weights @ np.eye(scores.shape[1])[scores.argmax(axis=1)]
