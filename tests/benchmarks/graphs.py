"""Graphs for the benchmarks and the certificate's tests."""

from math import isqrt

import numpy as np
from scipy import sparse
from sklearn.neighbors import kneighbors_graph


def knn(n, dimensions=2, *, seed=11, directed=False):
    """Ten neighbours each, with Gaussian weights."""
    W = sparse.csr_array(kneighbors_graph(np.random.default_rng(seed).random((n, dimensions)), 10, mode="distance"))
    W.data = np.exp(-((W.data / W.data.mean()) ** 2))
    return W if directed else W.maximum(W.T)


def whole_weights(W, *, seed=11):
    upper = sparse.csr_array(sparse.triu(W, 1))
    upper.data = np.random.default_rng(seed).integers(1, 10, upper.nnz).astype(float)
    return upper + upper.T


def grid(n):
    path = sparse.diags_array([np.ones(isqrt(n) - 1)] * 2, offsets=[1, -1])
    return sparse.csr_array(sparse.kronsum(path, path))


def some_labels(n, count=None, *, classes=3, seed=12):
    """One vertex in a hundred by default."""
    chosen = np.random.default_rng(seed).choice(n, count or max(classes, n // 100), replace=False)
    labels = np.full(n, -1)
    labels[chosen] = np.arange(len(chosen)) % classes
    return labels
