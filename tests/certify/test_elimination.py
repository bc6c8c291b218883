"""Elimination with no subtraction, against exact arithmetic."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import labelspec
from labelspec.certify.proof import elimination
from labelspec.certify.proof.system import system_of
from labelspec.certify.readers.inputs import read_labeled_graph
from labelspec.certify.readers.options import ReadOptions
from tests.benchmarks.graphs import grid, knn, some_labels
from tests.certify.test_enclosure import assert_holds, graphs_with_repeated_entries

LEAST_DOUBLE = 5e-324


@st.composite
def harsh_graphs(draw):
    """Weights go down to the least double, and some graphs nest their traps deeply enough to underflow."""
    random, n = np.random.default_rng(draw(st.integers(0, 2**32))), draw(st.integers(3, 18))
    low, high = draw(st.sampled_from([(0, 1), (-60, 0), (-1074, 0), (-1074, -1040), (-1074, 1020)]))
    exponents = random.choice([low, high, *random.integers(low, high, 3)], (n, n))
    W = np.maximum(np.ldexp(random.uniform(0.5, 1, (n, n)), exponents), LEAST_DOUBLE)
    W *= (
        (random.random((n, n)) < draw(st.sampled_from([0, 0.15, 0.7])))
        | np.eye(n, k=-1, dtype=bool)
        | np.eye(n, k=1, dtype=bool)
    )
    if is_symmetric := draw(st.booleans()):
        W = np.tril(W) + np.tril(W, -1).T
    labels = np.where(random.random(n) < 0.1, 2, -1)
    labels[[0, 1, -1]] = 0, -1, 1
    return W, labels, is_symmetric and high - low < 1200


def eliminated(W, labels, *, in_rounds, real=False):
    system = system_of(read_labeled_graph(W, labels, ReadOptions(), real=real))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(elimination, "_DENSE_OPERATIONS_FOR_A_SPARSE_ENTRY", 0 if in_rounds else 10**9)
        return elimination.enclosure_by_elimination(system, 100, lambda message: None), system


@given(harsh_graphs(), st.booleans())
def test_the_enclosure_holds_and_is_narrow_on_an_undirected_graph(case, in_rounds):
    W, labels, must_be_narrow = case
    enclosure, system = eliminated(W, labels, in_rounds=in_rounds)
    assert_holds(enclosure, system, labelspec.solve(W, labels, exact=True).scores)
    assert not must_be_narrow or enclosure.radius.max() < 1e-11


@given(harsh_graphs(), st.booleans(), st.lists(st.floats(-1e30, 1e30), min_size=6, max_size=6))
def test_the_enclosure_holds_for_real_values(case, in_rounds, numbers):
    W, labels, _ = case
    values = np.reshape([*numbers, np.nan, np.nan], (4, 2))[labels]
    assert_holds(
        *eliminated(W, values, in_rounds=in_rounds, real=True), labelspec.solve(W, values=values, exact=True).scores
    )


@given(graphs_with_repeated_entries(), st.booleans())
def test_the_enclosure_holds_with_repeated_entries(case, in_rounds):
    W, labels, truth = case
    if -1 in labels:
        assert_holds(*eliminated(W, labels, in_rounds=in_rounds), truth)


@pytest.mark.parametrize("in_rounds", [False, True])
def test_what_underflows_joins_the_radius(in_rounds):
    """A walk must take ten light arcs in a row to meet a label."""
    W = np.eye(13, k=1) * 1e-200
    W[1:11, 0], W[10, 12] = 1, 3e-200
    W[11:] = 0
    labels = [-1] * 11 + [0, 1]
    enclosure, system = eliminated(W, labels, in_rounds=in_rounds)
    assert_holds(enclosure, system, labelspec.solve(W, labels, exact=True).scores)
    assert enclosure.radius.max() > 0.1
    assert labelspec.solve(W, labels).scores[0] == pytest.approx([0.25, 0.75])


def test_a_pair_that_hangs_on_by_the_least_double():
    G = sparse.lil_array(sparse.block_diag([grid(6400), np.array([[0, 1], [1, 0]])]))
    labels = np.append(some_labels(6400), [-1, -1])
    first, second = (np.flatnonzero(labels == label)[0] for label in (0, 1))
    G[first, -1] = G[-1, first] = LEAST_DOUBLE
    G[second, -2] = G[-2, second] = 3 * LEAST_DOUBLE
    solution = labelspec.solve(G, labels)
    assert solution.method == "elimination with no subtraction"
    assert abs(solution.scores[-1] - [0.25, 0.75, 0]).max() <= solution.bound < 1e-7
    assert labelspec.verify(G, labels, solution.scores).verdict == "pass"
    solution.scores[-2:] = 0.75, 0.25, 0
    assert labelspec.verify(G, labels, solution.scores).wrong == [6400, 6401]


def test_a_failure_is_proved_by_the_residual_where_there_is_no_answer(monkeypatch):
    for module in ("truth.MOST_DENSE_UNKNOWNS", "verification.MOST_DENSE_UNKNOWNS_AFTER_A_FAILURE"):
        monkeypatch.setattr(f"labelspec.certify.{module}", 10)
    monkeypatch.setattr(elimination, "_MOST_SPARSE_ENTRIES_TOUCHED", 10)
    W, labels = knn(700) ** 400, some_labels(700)
    result = labelspec.verify(W, labels, np.where(labels[:, None] < 0, 1 / 3, np.eye(3)[labels]))
    assert (result.verdict, result.method) == ("fail", "the residual alone")
    assert 0.2 < Fraction(result.error[0]) <= Fraction(2, 3)
    assert "at least" in result.summary
    with pytest.raises(
        labelspec.LabelspecError, match=r"elimination left \d+ vertices, and takes a dense rest of at most 10"
    ):
        labelspec.solve(W, labels)
