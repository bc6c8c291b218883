"""Graphs for the benchmarks and the certificate's tests."""

from math import isqrt

import numpy as np
from scipy import ndimage, sparse
from sklearn.datasets import load_sample_image
from sklearn.neighbors import kneighbors_graph


def _gaussian_neighbours(points):
    W = sparse.csr_array(kneighbors_graph(points, 10, mode="distance"))
    W.data = np.exp(-((W.data / W.data.mean()) ** 2))
    return W


def knn(n, dimensions=2, *, seed=11, directed=False):
    """Ten neighbours each, with Gaussian weights."""
    W = _gaussian_neighbours(np.random.default_rng(seed).random((n, dimensions)))
    return W if directed else W.maximum(W.T)


def whole_weights(W, *, seed=11):
    upper = sparse.csr_array(sparse.triu(W, 1))
    upper.data = np.random.default_rng(seed).integers(1, 10, upper.nnz).astype(float)
    return upper + upper.T


def _path(n):
    return sparse.diags_array([np.ones(n - 1)] * 2, offsets=[1, -1])


def grid(n):
    path = _path(isqrt(n))
    return sparse.csr_array(sparse.kronsum(path, path))


def some_labels(n, count=None, *, classes=3, seed=12):
    """One vertex in a hundred by default."""
    chosen = np.random.default_rng(seed).choice(n, count or max(classes, n // 100), replace=False)
    labels = np.full(n, -1)
    labels[chosen] = np.arange(len(chosen)) % classes
    return labels


def clusters(n, classes, *, seed=11):
    """Overlapping Gaussian clusters in six dimensions, with five labels in each."""
    random = np.random.default_rng(seed)
    members = np.arange(n) % classes
    points = 2 * random.normal(size=(classes, 6))[members] + random.normal(size=(n, 6))
    W = _gaussian_neighbours(points)
    return W.maximum(W.T), np.where(np.arange(n) < 5 * classes, members, -1)


def picture(n, classes, *, seed=11):
    """A noisy picture of smooth regions, as the random walker segments it. Weights go from 1 down to 1e-10."""
    random, side = np.random.default_rng(seed), isqrt(n)
    field = ndimage.gaussian_filter(random.normal(size=(side, side)), side / 20)
    regions = np.digitize(field, np.quantile(field, np.arange(1, classes) / classes)).ravel()
    shades = regions / classes + 0.1 * random.normal(size=regions.shape)
    W = grid(n).tocoo()
    W.data = np.exp(-500 * (shades[W.row] - shades[W.col]) ** 2 / (10 * shades.std())) + 1e-10
    labels = np.full(len(regions), -1)
    for region in range(classes):
        labels[random.choice(np.flatnonzero(regions == region), max(1, 90 // classes))] = region
    return W.tocsr(), labels


def photograph(n):
    """The first pixels of scikit-learn's flower, row by row, joined as the random walker joins them."""
    width = min(640, isqrt(2 * n))
    colours = load_sample_image("flower.jpg")[: n // width, :width].reshape(-1, 3) / 255
    W = sparse.kronsum(_path(width), _path(n // width), format="csr").tocoo()
    W.eliminate_zeros()
    W.data = np.exp(-13 * ((colours[W.row] - colours[W.col]) ** 2).sum(axis=1) / colours.std()) + 1e-10
    return W.tocsr()


def volume(n, *, seed=11):
    """A cube of noisy voxels has a narrow band, but its exact factor is large."""
    side = round(n ** (1 / 3))
    shades = np.random.default_rng(seed).normal(size=side**3)
    W = sparse.kronsum(grid(side**2), _path(side), format="csr").tocoo()
    W.eliminate_zeros()
    W.data = np.exp(-2 * (shades[W.row] - shades[W.col]) ** 2) + 1e-10
    return W.tocsr()


def _joined(n, tails, heads, weights=None):
    W = sparse.csr_array((np.ones(len(tails)) if weights is None else weights, (tails, heads)), shape=(n, n))
    W.setdiag(0)
    W.eliminate_zeros()
    return sparse.csr_array((W.data, W.indices.astype(np.int32), W.indptr.astype(np.int32)), shape=W.shape)


def _on_a_random_tree(n, tails, heads, random):
    later = np.arange(1, n)
    W = _joined(n, np.append(tails, later), np.append(heads, random.integers(later)))
    return W.maximum(W.T)


def heavy_tailed(n, *, seed=11):
    """Degrees follow a power law, with a mean near 12."""
    random = np.random.default_rng(seed)
    shares = np.arange(1, n + 1) ** -0.7
    tails, heads = random.permutation(n)[random.choice(n, (2, 5 * n), p=shares / shares.sum())]
    return _on_a_random_tree(n, tails, heads, random)


def sparse_random(n, *, seed=11):
    """The mean degree is 2.4, and elimination fills it in."""
    random = np.random.default_rng(seed)
    return _on_a_random_tree(n, *random.integers(n, size=(2, n // 5)), random)


def hubs(n, count=5, *, seed=11):
    """Each other vertex hangs on one or two of the first few."""
    random, leaves = np.random.default_rng(seed), np.arange(count, n)
    W = _joined(n, np.append(leaves, leaves[::5]), random.integers(count, size=len(leaves) + len(leaves[::5])))
    return W.maximum(W.T)


def directed_ring(n, shortcut=1e-3, *, seed=11):
    """Each vertex has an arc to the next, and one of that weight to a random vertex."""
    vertices = np.arange(n)
    heads = np.append(np.roll(vertices, -1), np.random.default_rng(seed).integers(n, size=n))
    return _joined(n, np.tile(vertices, 2), heads, np.repeat([1, shortcut], n))
