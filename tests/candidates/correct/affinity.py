"""Affinity matrices that conform, by different routes."""

import heapq
import math

import numpy as np

from tests.candidates.base.affinity import ExactAffinity, FloatAffinity


class ExactTiesToLastPoint(ExactAffinity):
    """Expands the square, which is safe on fractions, and prefers later points even to the point itself."""

    claims = {"affinity": {"kernels": "knn"}}

    def separation(self, x, y):
        return sum(a * a + b * b - 2 * a * b for a, b in zip(x, y, strict=True))

    def nearest(self, i, row, k):
        return heapq.nsmallest(k, reversed(range(len(row))), key=row.__getitem__)


class PartitionedNeighbours(FloatAffinity):
    """Leaves ties to a partial sort, sums the coordinates backwards, and takes powers of two."""

    def squared_distances(self, points):
        return sum(np.square(np.subtract.outer(axis, axis)) for axis in points.T[::-1])

    def rbf(self, squared, gamma):
        return np.exp2(squared * (-gamma / math.log(2)))

    def nearest(self, i, row, k):
        return np.argpartition(row, k - 1)[:k].tolist()


class Binary32TiesRotateByRow(FloatAffinity):
    """Works in binary32, and breaks ties differently in each row, with the point itself last."""

    arithmetic = "binary32"

    def nearest(self, i, row, k):
        return sorted(range(len(row)), key=lambda j: (row[j], (j - i - 1) % len(row)))[:k]


class RbfAsProductOverCoordinates:
    """Claims rbf only, and multiplies one Gaussian for each coordinate."""

    claims = {"affinity": {"kernels": "rbf"}}

    def affinity(self, points, kernel, gamma):
        gaps = points[:, None] - points[None]
        return {"W": np.exp(-gamma * gaps * gaps).prod(axis=2)}
