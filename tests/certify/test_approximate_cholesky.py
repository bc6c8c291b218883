"""The compiled preconditioner. A fault in it would cost only speed, so the tests of verdicts would not show one."""

import numba
import numpy as np
import pytest
from scipy import sparse

from labelspec.certify.solvers.approximate_cholesky import ApproximateCholesky
from labelspec.certify.solvers.compiled_rows import Entries
from labelspec.certify.solvers.compiling import compiled
from tests.benchmarks.graphs import heavy_tailed, knn, picture, some_labels
from tests.certify.test_enclosure import system


def factor_and_matrix(W, labels):
    given = system(W, labels)
    scale = 1 / np.sqrt(given.degrees)
    return ApproximateCholesky(given, scale, np.float64), scale[:, None] * given.block().toarray() * scale


def by_columns(operator, n):
    return np.hstack([operator(column[:, None].copy()) for column in np.eye(n)])


@pytest.mark.parametrize(("width", "dtype"), [(1, np.float64), (3, np.float64), (8, np.float32)])
def test_the_compiled_product_is_the_sparse_one(width, dtype):
    random = np.random.default_rng(0)
    rows, columns = random.integers(20, size=(2, 90), dtype=np.int32)
    factors, block = random.integers(9, size=90).astype(dtype), random.integers(9, size=(20, width)).astype(dtype)
    total = np.ones_like(block)
    Entries(rows, columns, factors).add(total, block)
    assert np.array_equal(total, 1 + sparse.coo_array((factors, (rows, columns)), shape=(20, 20)) @ block)


def test_the_factor_of_a_ring_is_exact():
    W = np.roll(np.diag(10.0 ** np.random.default_rng(1).integers(-3, 3, 40)), 1, axis=1)
    factor, M = factor_and_matrix(W + W.T, some_labels(40))
    assert by_columns(factor.multiply, len(M)) == pytest.approx(M)
    assert by_columns(factor.precondition, len(M)) @ M == pytest.approx(np.eye(len(M)), abs=1e-8)


@pytest.mark.parametrize("graph", [lambda: knn(400, 3), lambda: heavy_tailed(400), lambda: picture(400, 3)[0]])
def test_the_factor_is_near_the_matrix(graph):
    factor, M = factor_and_matrix(graph(), some_labels(400))
    inverse = by_columns(factor.precondition, len(M))
    assert inverse == pytest.approx(inverse.T)
    spectrum = np.linalg.eigvals(inverse @ M).real
    assert 0.25 < spectrum.min() < spectrum.max() < 4


@pytest.mark.parametrize("trouble", ["damaged", "nowhere"])
def test_trouble_with_the_cache_costs_only_time(trouble, tmp_path, monkeypatch):
    def double(x):
        return 2 * x

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert compiled(double)(2) == 4
    (index,) = tmp_path.rglob("*.nbi")
    if trouble == "damaged":
        index.write_bytes(b"")
    else:
        # A function with no file has no place for a cache, as on a read-only disk.
        double.__code__ = double.__code__.replace(co_filename=str(tmp_path / "gone.py"))
    assert compiled(double)(3) == 6
