import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.semi_supervised import LabelPropagation

import labelspec_reference as reference
from tests.support import graphs, path_graph


@st.composite
def walks(draw, *, symmetric=False):
    W, labeled = draw(graphs())
    for i, row in enumerate(W):
        row[:] = row if symmetric else [w * draw(st.integers(1, 3)) for w in row]
        row[i] = draw(st.integers(0, 3))
    return W, [draw(st.integers(0, 2)) if i in labeled else -1 for i in range(len(W))]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@given(walks(), st.integers(1, 12))
def test_iterates_equal_scikit_learns(walk, steps):
    W, labels = walk
    model = LabelPropagation(kernel=lambda *_: np.array(W, dtype=float), max_iter=steps, tol=0)
    model.fit(np.arange(len(W))[:, None], labels)
    ours = np.array(reference.propagate(W, labels, classes=3, steps=steps, start="zero"), dtype=float)
    np.testing.assert_allclose(ours[:, model.classes_], model.label_distributions_, rtol=0, atol=1e-14)


def test_kernels_equal_scikit_learns():
    points = np.random.default_rng(0).normal(size=(6, 2))
    ours = np.array(reference.affinity(points, "rbf", gamma=0.5), dtype=float)
    np.testing.assert_allclose(ours, rbf_kernel(points, gamma=0.5), rtol=0, atol=1e-14)
    model = LabelPropagation(kernel="knn", n_neighbors=3).fit(points, [0, 1, 0, 1, 0, 1])
    assert (
        reference.affinity(points, "knn", k=3).tolist()
        == model.nn_fit.kneighbors_graph(points).toarray().astype(int).tolist()
    )


@pytest.mark.parametrize("start", ["uniform", "zero"])
@pytest.mark.parametrize("normalization", ["row", "column-row"])
def test_iterates_approach_the_closed_form(normalization, start):
    W, labels = [[0, 1, 0, 0], [1, 2, 3, 0], [0, 1, 0, 2], [1, 0, 1, 1]], [0, -1, -1, 1]
    P = sympy.Matrix(W)
    if normalization == "column-row":
        P *= sympy.diag(*(1 / sum(P.col(j)) for j in range(4)))
    P = sympy.diag(*(1 / sum(P.row(i)) for i in range(4))) * P
    limit = reference.propagate(W, labels, classes=2, normalization=normalization, start=start)
    assert limit[1:3, :] == (sympy.eye(2) - P[1:3, 1:3]).inv() * P.extract([1, 2], [0, 3])
    iterates = [
        reference.propagate(W, labels, classes=2, steps=s, normalization=normalization, start=start)
        for s in (5, 20, 80)
    ]
    errors = [max(map(abs, iterate - limit)) for iterate in iterates]
    assert errors[0] > errors[1] > errors[2] > 0
    assert errors[2] < 1e-12


@given(walks(symmetric=True))
def test_the_limit_of_a_symmetric_graph_is_the_harmonic_extension(walk):
    W, labels = walk
    labeled = [i for i, label in enumerate(labels) if label >= 0]
    loopless = [[w * (i != j) for j, w in enumerate(row)] for i, row in enumerate(W)]
    Y = [[int(labels[i] == c) for c in range(3)] for i in labeled]
    assert reference.propagate(W, labels, classes=3) == reference.harmonic(loopless, labeled, Y)


@pytest.mark.parametrize(
    ("normalization", "first"), [("row", sympy.Rational(1, 3)), ("column-row", sympy.Rational(1, 2))]
)
def test_the_normalizations_differ(normalization, first):
    assert reference.propagate(path_graph(1, 2), [0, -1, 1], classes=2, normalization=normalization)[1, 0] == first
