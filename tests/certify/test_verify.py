"""`solve` and `verify` as Python functions."""

import importlib.util
from fractions import Fraction
from importlib.metadata import version

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import spsolve

import labelspec
from tests.benchmarks.graphs import directed_ring, grid, knn, picture, some_labels, volume
from tests.support import ROOT, path_graph

W, LABELS = np.array(path_graph(1.0, 1.0)), [0, -1, 1]
SCORES = np.array([[1, 0], [0.5, 0.5], [0, 1]])


def by_spsolve(G, labels):
    U, P, scores = labels < 0, sparse.diags_array(1 / G.sum(axis=1)) @ G, np.eye(3)[labels]
    scores[U] = spsolve((sparse.eye_array(U.sum()) - P[U][:, U]).tocsc(), P[U][:, ~U] @ scores[~U])
    return scores


@pytest.mark.parametrize(
    ("graph", "method"),
    [
        (lambda: knn(300), "dense LU"),
        (lambda: sparse.diags_array([np.ones(4999)] * 2, offsets=[1, -1]), "sparse LU"),
        (lambda: knn(2800, 12), "Krylov iteration"),
        (lambda: grid(10_000), "multigrid"),
        (lambda: grid(10_000) * 1e-300, "multigrid"),
        (lambda: knn(8000, directed=True), "multigrid"),
        (lambda: picture(10_000, 3)[0], "sparse Cholesky"),
        (lambda: knn(3000, 5) ** 12, "approximate Cholesky"),
        (lambda: directed_ring(3000), "Krylov iteration along heavy arcs"),
    ],
)
def test_each_solver_is_within_its_bound(graph, method):
    G = sparse.csr_array(graph())
    labels = some_labels(G.shape[0])
    before, solution = G.copy(), labelspec.solve(G, labels)
    U = labels < 0
    assert solution.method == method
    assert abs(solution.scores - by_spsolve(G, labels)).max() <= solution.bound + 1e-11 <= 1e-6
    assert labelspec.verify(G, labels, solution.scores).verdict == "pass"
    solution.scores[np.flatnonzero(U)[7], 1] += 3e-6
    wrong = labelspec.verify(G, labels, solution.scores)
    assert (wrong.verdict, wrong.worst[0].vertex, wrong.worst[0].column) == ("fail", np.flatnonzero(U)[7], 1)
    assert wrong.error[1] <= 1.01 * wrong.error[0]
    assert (before != G).nnz == 0


def test_a_solid_is_not_factored():
    assert labelspec.solve(volume(40**3), some_labels(40**3, classes=6)).method == "approximate Cholesky"


def test_a_directed_solid_is_not_factored():
    G = volume(36**3)
    G.data = np.where(G.data < 1e-6, 1e-8, 1)
    assert labelspec.solve(G / G.sum(axis=1)[:, None], some_labels(36**3)).method == "Krylov iteration"


def test_a_labeled_hub_does_not_hide_a_surface():
    G, labels = picture(6400, 3)
    spokes = sparse.csr_array(np.full((1, 6400), 1e-9))
    G = sparse.block_array([[G, spokes.T], [spokes, None]])
    assert labelspec.solve(G, np.append(labels, 0)).method == "sparse Cholesky"


def test_a_chain_of_cliques_is_factored():
    G = sparse.block_diag([np.ones((120, 120))] * 40, format="csr")
    G += sparse.diags_array([np.full(4799, 1e-3)] * 2, offsets=[1, -1])
    assert labelspec.solve(G, some_labels(4800, 3)).method == "sparse Cholesky"


def test_a_long_path_needs_more_than_one_double_for_each_score():
    n = 200_000
    labels = np.array([0, *[-1] * (n - 2), 1])
    solution = labelspec.solve(sparse.diags_array([np.ones(n - 1)] * 2, offsets=[1, -1]), labels, tolerance=1e-9)
    assert abs(solution.scores[:, 1] - np.arange(n) / (n - 1)).max() <= 1e-9


def test_precision_is_raised_and_past_the_limit_nothing_is_claimed():
    G, labels = knn(100) ** 200, some_labels(100)
    assert "ball arithmetic" in labelspec.solve(G, labels, tolerance=1e-15).method
    G, labels = knn(5100) ** 100, some_labels(5100)
    result = labelspec.verify(G, labels, labelspec.solve(G, labels).scores, tolerance=1e-13)
    assert (result.verdict, result.exit_status) == ("error", 2)
    assert "elimination reached a bound of" in result.summary


@pytest.mark.parametrize("option", ["tolerance", "alpha"])
def test_a_number_given_as_text_is_refused(option):
    with pytest.raises(labelspec.LabelspecError, match=r"must be a.* number.* not '0.5'"):
        labelspec.solve(W, LABELS, **{option: "0.5"})


def test_a_direct_solvers_scores_are_proved_with_no_solve():
    G, labels = picture(12_100, 3)
    result = labelspec.verify(G, labels, by_spsolve(G, labels))
    assert (result.verdict, result.method) == ("pass", "the resistances of paths")


def test_an_error_that_leaves_almost_no_residual_is_found():
    """A pair hangs on to a grid by 1e-13, so its scores can be moved together unseen."""
    n = 12_100
    G = sparse.block_diag([grid(n), np.array([[0, 1], [1, 0]])], format="lil")
    G[7, n] = G[n, 7] = 1e-13
    labels, scores = np.append(some_labels(n), [-1, -1]), by_spsolve(grid(n), some_labels(n))
    scores = np.vstack([scores, scores[[7, 7]] + [3e-6, -3e-6, 0]])
    result = labelspec.verify(G, labels, scores)
    assert result.verdict == "fail"
    assert {worst.vertex for worst in result.worst[:2]} == {n, n + 1}


def test_only_a_pass_is_true():
    assert labelspec.verify(W, LABELS, SCORES)
    assert not labelspec.verify(W, LABELS, SCORES[::-1])


def test_a_label_for_every_vertex_leaves_nothing_to_judge():
    with pytest.raises(labelspec.LabelspecError, match="nothing to judge: every vertex is labeled"):
        labelspec.verify(W, [0, 0, 1], predictions=[0, 0, 1])
    spread = labelspec.solve(W, LABELS, alpha=0.2).scores
    assert (
        "are these the labels that the program was given?" in labelspec.verify(W, [0, 0, 1], spread, alpha=0.2).summary
    )


def test_an_error_equal_to_the_tolerance_passes():
    off = SCORES + np.array([[0, 0], [0.25, -0.25], [0, 0]])
    assert labelspec.verify(W, LABELS, off, tolerance=0.25).verdict == "pass"
    assert labelspec.verify(W, LABELS, off, tolerance=np.nextafter(0.25, 0)).verdict == "fail"
    assert labelspec.verify(W, LABELS, SCORES, tolerance=0).error == (0, 0)


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e308])
def test_wild_scores_fail(value):
    result = labelspec.verify(W, LABELS, [[1, 0], [value, 0.5], [0, 1]])
    assert (result.verdict, result.worst[0].vertex, result.properties.maximum_principle) == ("fail", 1, False)
    assert 1e307 < result.error[0] <= result.error[1] < np.inf


def test_labels_and_properties():
    G = nx.Graph([("a", "x"), ("x", "y"), ("y", "z"), ("z", "b")])
    scores = [[1, 0], [0.4, 0.6], [0.5, 0.6], [0.25, 0.75], [0, 1]]
    result = labelspec.verify(G, {"a": "cat", "b": "dog"}, scores)
    assert (result.labels.right, result.labels.wrong, result.labels.too_close) == (1, 1, 1)
    assert [worst.vertex for worst in result.worst[:2]] == ["x", "y"]
    held = result.properties
    assert (held.nonsingular, held.positive_definite, held.maximum_principle, held.simplex_rows) == (
        True,
        True,
        True,
        False,
    )


def test_a_directed_graph_is_judged_as_given():
    G = nx.DiGraph()
    G.add_weighted_edges_from([("x", "a", Fraction(1, 3)), ("x", "b", 1), ("b", "x", 9), ("x", "x", 50)])
    assert labelspec.solve(G, {"a": 0, "b": 1}, exact=True).scores[0].tolist() == [0.25, 0.75]
    assert labelspec.verify(G, [-1, 0, 1], [[0.25, 0.75], [1, 0], [0, 1]]).properties.positive_definite is None


@pytest.mark.parametrize(
    ("left", "right"),
    [(2**53 + 1, 2**53), (np.int64(300), 0.1), (np.float32(0.1), np.int8(2)), (np.longdouble(1) / 3, np.longdouble(1))],
)
def test_an_exact_solve_rounds_no_weight(left, right):
    a, b = (Fraction(*(int(w) if isinstance(w, np.integer) else w).as_integer_ratio()) for w in (left, right))
    assert labelspec.solve(nx.Graph([(0, 1, {"weight": left}), (1, 2, {"weight": right})]), LABELS, exact=True).scores[
        1, 0
    ] == a / (a + b)
    if type(left) is type(right):
        assert labelspec.solve(np.array(path_graph(left, right)), LABELS, exact=True).scores[1, 0] == a / (a + b)


def test_repeated_entries():
    def repeated(*weights):
        return sparse.coo_array(([*weights, 1], ([1] * (len(weights) + 1), [0] * len(weights) + [2])), shape=(3, 3))

    assert labelspec.solve(repeated(1, 2.0**-53), LABELS, exact=True).scores[1, 0] > Fraction(1, 2)
    with pytest.raises(labelspec.LabelspecError, match="negative"):
        labelspec.verify(repeated(1e16, 1, -1e16, 1), LABELS, SCORES)


@pytest.mark.parametrize(("labels", "scores"), [([0, 1, 1], [[1, 0], [0, 1], [0, 1]]), ([5, -1, -1], [[1], [1], [1]])])
def test_nothing_to_solve(labels, scores):
    assert (
        labelspec.solve(W, labels).scores.tolist() == labelspec.solve(W, labels, exact=True).scores.tolist() == scores
    )
    assert labelspec.verify(W, labels, scores, tolerance=0).verdict == "pass"
    assert labelspec.verify(W, labels, np.array(scores) / 2).verdict == "fail"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((path_graph(1, -2), LABELS, SCORES), r"negative: from 1 to 2 \(-2.0\)"),
        ((path_graph(np.nan, 1), LABELS, SCORES), "not finite: from 0 to 1"),
        ((sparse.csr_array(([0.0], ([1], [0])), shape=(3, 3)), LABELS, SCORES), "can be reached from 1"),
        (([[0, 1, 0], [0, 1, 0], [0, 1, 0]], LABELS, SCORES), "can be reached from 1"),
        ((W * 1j, LABELS, SCORES), "real numbers"),
        ((W[:2], LABELS, SCORES), "square"),
        ((W, [-1, -1, -1], np.zeros((3, 0))), "No vertex is labeled"),
        ((W, [0, 1], SCORES), "has 3 vertices"),
        ((W, [0, -2, 0.5], SCORES), "integers from 0 up"),
        ((W, {7: 0}, SCORES), "does not have: 7"),
        ((W, LABELS, SCORES.T), r"need \(3, 2\)"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(labelspec.LabelspecError, match=cause):
        labelspec.verify(*arguments)


def test_the_worked_example(tmp_path):
    spec = importlib.util.spec_from_file_location("example", ROOT / "conformance/examples/worked_example.py")
    spec.loader.exec_module(example := importlib.util.module_from_spec(spec))
    result, overturned = example.main(tmp_path / "picture.png")
    assert (tmp_path / "picture.png").read_bytes().startswith(b"\x89PNG")
    assert (result.unlabeled, result.properties.nonsingular) == (750, True)
    if version("scikit-learn") == "1.9.1":
        assert (result.verdict, result.worst[0].vertex, round(result.error[0], 3)) == ("fail", 772, 0.028)
        assert (result.labels.right, overturned) == (750, 10)
