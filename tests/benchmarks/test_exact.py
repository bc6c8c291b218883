"""Exact arithmetic, against SymPy and FLINT."""

from dataclasses import replace

import numpy as np
import pytest
import sympy
from flint import fmpq, fmpq_mat
from scipy import sparse

import labelspec
import labelspec_reference as reference
from labelspec_reference import inputs
from labelspec_reference.arithmetic import EXACT
from labelspec_reference.solver import budgeted
from labelspec_tables.counts import DEFAULT_COUNTING
from tests.benchmarks.graphs import knn, some_labels, whole_weights


def problem(u, *, dense=False):
    n = u + max(3, u // 20)
    W = whole_weights(sparse.csr_array(np.ones((n, n))) if dense else knn(n)).toarray().astype(int)
    labels = some_labels(n, n - u)
    U, B = np.flatnonzero(labels < 0), np.flatnonzero(labels >= 0)
    Y = np.eye(3, dtype=int)[labels[B]]
    return (W, labels, U, B, Y, (np.diag(W.sum(axis=1)) - W)[np.ix_(U, U)].tolist(), (W[np.ix_(U, B)] @ Y).tolist())


@pytest.mark.parametrize("interface", ["labelspec.solve", "reference.harmonic"])
def test_100_unknowns_against_cholesky_solve(interface, race, sized):
    W, labels, U, B, Y, M, right = problem(sized(100, 12))
    ours = {
        "labelspec.solve": lambda: labelspec.solve(W, labels, exact=True).scores,
        "reference.harmonic": lambda: reference.harmonic(W, B, Y),
    }[interface]
    ours()
    scores, theirs = race(ours, lambda: sympy.Matrix(M).cholesky_solve(sympy.Matrix(right)))
    assert [str(scores[i, 0]) for i in U] == list(map(str, theirs[:, 0]))


@pytest.mark.parametrize(("u", "dense"), [(1000, False), (300, True)], ids=["sparse-1000", "dense-300"])
def test_against_flint(u, dense, race, sized):
    W, labels, U, _, _, M, right = problem(sized(u, 120), dense=dense)
    given, M, right = sparse.csr_array(W), fmpq_mat(M), fmpq_mat(right)
    labelspec.solve(given, labels, exact=True)
    ours, theirs = race(lambda: labelspec.solve(given, labels, exact=True), lambda: M.solve(right))
    assert [[fmpq(*x.as_integer_ratio()) for x in row] for row in ours.scores[U]] == theirs.tolist()


def test_the_metered_recurrence_against_sqrt_objects(race, sized):
    W, _, _, B, Y, _, _ = problem(sized(40, 10))
    given = inputs.matrix(W, "W"), B.tolist(), inputs.matrix(Y, "Y"), 10**9, inputs.ZERO
    with_objects = replace(EXACT, zero=sympy.Integer(0), from_rational=inputs.to_sympy, sqrt=sympy.sqrt)

    def baseline():
        sympy.core.cache.clear_cache()
        return budgeted(*given, with_objects, DEFAULT_COUNTING)

    ours, theirs = race(lambda: budgeted(*given, EXACT, DEFAULT_COUNTING), baseline)
    assert (str(ours.columns), ours.operations) == (str(theirs.columns), theirs.operations)


@pytest.mark.parametrize("n", [200, 2000])
def test_pseudo_labeling(n, race, sized):
    points = np.random.default_rng(5).permutation(10**6)[: sized(n, 60)]
    points = np.column_stack(np.divmod(points, 1000))
    distances, m = abs(points[:, None] - points).sum(axis=2), len(points) // 10
    labeled = [(i, int(points[i, 0] > 500)) for i in range(m)]
    options = {"classes": 2, "k": 5, "threshold": 0.875, "weight": 0.5, "rounds": 10}
    result, _ = race(lambda: reference.pseudo_label(distances, labeled, range(m, len(points)), **options), rounds=1)
    assert len(result.log) + len(result.remaining) == len(points) - m
