"""Faulty rbf and nearest-neighbour graphs."""

import numpy as np
from scipy.spatial.distance import cdist


class _Affinity:
    def affinity(self, points, kernel, gamma=None, k=None):
        return {"W": self._rbf(points, gamma) if kernel == "rbf" else self._knn(points, k)}

    def _squared_distances(self, points):
        return cdist(points, points, "sqeuclidean")

    def _rbf(self, points, gamma):
        return np.exp(-gamma * self._squared_distances(points))

    def _nearest(self, points, k):
        return np.argsort(self._squared_distances(points), axis=1, kind="stable")[:, :k]

    def _knn(self, points, k):
        W = np.zeros((len(points), len(points)))
        np.put_along_axis(W, self._nearest(points, k), 1, axis=1)
        return W


class GammaTakenAsBandwidth(_Affinity):
    """Gamma is taken as the standard deviation, so a weight is exp(-d^2 / (2 gamma^2))."""

    def _rbf(self, points, gamma):
        return super()._rbf(points, 1 / (2 * gamma**2))


class SmallWeightsPruned(_Affinity):
    """The rbf weights below 1e-5 are set to zero."""

    def _rbf(self, points, gamma):
        W = super()._rbf(points, gamma)
        return np.where(W < 1e-5, 0, W)


class NeighboursByManhattanDistance(_Affinity):
    """The nearest neighbours are ranked by Manhattan distance instead of Euclidean distance."""

    def _nearest(self, points, k):
        return np.argsort(cdist(points, points, "cityblock"), axis=1, kind="stable")[:, :k]


class DistanceNotSquared(_Affinity):
    """The rbf kernel uses the distance instead of its square."""

    # On two points this looks like a wrong gamma.
    def _rbf(self, points, gamma):
        return np.exp(-gamma * cdist(points, points))


class SquaresAveragedOverCoordinates(_Affinity):
    """The squared distance is the mean over the coordinates instead of their sum."""

    # In the plane this looks like a stray factor of one half in the exponent.
    def _squared_distances(self, points):
        return super()._squared_distances(points) / points.shape[1]


class KeepsEveryTiedNeighbour(_Affinity):
    """Every point no farther than the k-th nearest is a neighbour, so ties give a row more than k ones."""

    # On two coinciding points this looks like one neighbour too many.
    def _knn(self, points, k):
        distances = self._squared_distances(points)
        return (distances <= np.sort(distances, axis=1)[:, [k - 1]]).astype(float)
