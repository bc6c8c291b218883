"""Affinity matrices with one mistake each."""

import numpy as np

from tests.candidates.base.affinity import ExactAffinity, FloatAffinity


def _expanded(points):
    norms = np.square(points).sum(axis=1)
    squared = np.maximum(norms[:, None] + norms[None] - 2 * points @ points.T, 0)
    np.fill_diagonal(squared, 0)
    return squared


class RbfExpandsTheSquare(FloatAffinity):
    """Claims rbf only, and forms ‖x‖² + ‖y‖² − 2x·y, which cancels far from the origin."""

    claims = {"affinity": {"kernels": "rbf"}}

    def squared_distances(self, points):
        return _expanded(points)


class Binary32ShiftsThenExpands(FloatAffinity):
    """Moves one point to the origin before expanding the square, which still cancels in a far cluster."""

    arithmetic = "binary32"

    def squared_distances(self, points):
        return _expanded(points - points[0])


class RbfExponentInBinary32(FloatAffinity):
    """Declares binary64 and takes the exponential in binary32."""

    def rbf(self, squared, gamma):
        return np.exp(-np.minimum(gamma * squared, 200).astype(np.float32)).astype(np.float64)


class RbfDropsSmallEntries(FloatAffinity):
    """Sets affinities below 1e-7 to zero to keep the graph sparse."""

    def rbf(self, squared, gamma):
        W = super().rbf(squared, gamma)
        return np.where(W < 1e-7, 0, W)


class RbfDisconnectsCoincidingPoints(FloatAffinity):
    """Reads a zero distance off the diagonal as a missing edge."""

    def rbf(self, squared, gamma):
        return np.where(squared > 0, super().rbf(squared, gamma), np.eye(len(squared)))


class RbfKeepsGammaOfEarlierCall(FloatAffinity):
    """Takes a new gamma only when the number of points changes."""

    size = None

    def rbf(self, squared, gamma):
        if self.size != len(squared):
            self.size, self.gamma = len(squared), gamma
        return super().rbf(squared, self.gamma)


class SnapsTinyDistancesToZero(FloatAffinity):
    """Treats squared distances below 1e-12 as rounding noise, whatever the scale of the points."""

    def squared_distances(self, points):
        squared = super().squared_distances(points)
        return np.where(squared < 1e-12, 0, squared)


class EightCoordinatesAtMost(FloatAffinity):
    """Measures distances in the first 8 coordinates alone."""

    def squared_distances(self, points):
        return super().squared_distances(points[:, :8])


class KnnLeavesThePointOut(ExactAffinity):
    """Does not count a point among its own neighbours when there are enough others."""

    def nearest(self, i, row, k):
        return sorted(range(len(row)), key=lambda j: (j == i, row[j]))[:k]


class KnnKeepsEveryTie(ExactAffinity):
    """Links every point as near as the k-th one."""

    def nearest(self, i, row, k):
        radius = sorted(row)[k - 1]
        return [j for j, squared in enumerate(row) if squared <= radius]


class KnnForcesTheDiagonal(FloatAffinity):
    """Sets the diagonal afterwards, which adds a neighbour where coinciding points had displaced it."""

    def nearest(self, i, row, k):
        return [*super().nearest(i, row, k), i]


class KnnTransposed(FloatAffinity):
    """Claims knn only, and writes each point's neighbours into its column."""

    claims = {"affinity": {"kernels": "knn"}}

    def knn(self, squared, k):
        return np.transpose(super().knn(squared, k))


class KnnByCityBlocks(ExactAffinity):
    """Ranks neighbours by the sum of absolute differences."""

    def separation(self, x, y):
        return sum(abs(a - b) for a, b in zip(x, y, strict=True))


class KnnRankedAsFloats(ExactAffinity):
    """Ranks exact squared distances by their nearest doubles."""

    def separation(self, x, y):
        return float(min(super().separation(x, y), 10**308))


class KnnSearchesOwnBlockOfSixteen(FloatAffinity):
    """Works in blocks of 16 points, and looks outside a block only when it runs out."""

    def nearest(self, i, row, k):
        return sorted(range(len(row)), key=lambda j: (j // 16 != i // 16, row[j]))[:k]


class RbfHasNoSelfLoops(FloatAffinity):
    """Zeroes the diagonal of the rbf graph, as a graph Laplacian would want it."""

    def rbf(self, squared, gamma):
        return super().rbf(squared, gamma) * (1 - np.eye(len(squared)))
