"""Correct affinity matrices."""

import numpy as np


class ExactAffinity:
    """Nearest neighbours on fractions. An exact candidate is never asked for `rbf`."""

    arithmetic = "exact"

    def affinity(self, points, kernel, gamma=None, k=None):
        squared = self.squared_distances(points)
        return {"W": self.rbf(squared, gamma) if kernel == "rbf" else self.knn(squared, k)}

    def squared_distances(self, points):
        return [[self.separation(x, y) for y in points] for x in points]

    def separation(self, x, y):
        return sum((a - b) ** 2 for a, b in zip(x, y, strict=True))

    def knn(self, squared, k):
        chosen = [set(self.nearest(i, row, k)) for i, row in enumerate(squared)]
        return [[int(j in near) for j in range(len(squared))] for near in chosen]

    def nearest(self, i, row, k):
        return sorted(range(len(row)), key=lambda j: (row[j], j != i))[:k]


class FloatAffinity(ExactAffinity):
    """Both kernels on arrays. Subtracting before squaring keeps far-away clusters accurate."""

    arithmetic = "binary64"

    def squared_distances(self, points):
        return np.square(points[:, None] - points[None]).sum(axis=2)

    def rbf(self, squared, gamma):
        return np.exp(-gamma * squared)

    def nearest(self, i, row, k):
        return np.argsort(row, kind="stable")[:k].tolist()
