"""Vertices that reach no label, real boundary values, label spreading and hard labels."""

import csv
import json
from fractions import Fraction

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from flint import arb, arb_mat, ctx
from hypothesis import assume, given
from hypothesis import strategies as st
from networkx.algorithms import node_classification
from scipy import sparse

import labelspec
import labelspec_reference as reference
from tests.benchmarks.graphs import knn, some_labels
from tests.certify.support import BY_NAME, refused
from tests.certify.test_commands import command
from tests.support import path_graph

ISLAND = "source,target,weight\na,b,1\nb,c,2\nx,y,1\n"
LABELS = "vertex,label\na,cat\nc,dog\n"
CLAIMS = {
    "plain": {},
    "rescaled": {"rescale": "end"},
    "sklearn": {"loops": "dropped", "degrees": "column", "zero_degree": "one", "rescale": "end"},
}


def rows_of(path):
    return {row["vertex"]: row for row in csv.DictReader(path.read_text().splitlines())}


@st.composite
def loose_graphs(draw, span=3):
    """Directed graphs with loops, in which some unlabeled vertex reaches a label and others may not."""
    n = draw(st.integers(3, 5))
    weight = st.just(0.0) | st.builds(lambda m, e: m * 4.0**e, st.sampled_from([1, 3]), st.integers(-span, 0))
    W = np.array([[draw(weight) for _ in range(n)] for _ in range(n)])
    W[1, 0] = W[0, 1] = 1
    return W, [0, *[-1] * (n - 2), 1]


@given(loose_graphs())
def test_the_rest_is_the_limit_from_a_zero_start(case):
    W, labels = case
    truth = np.array(reference.propagate(W, labels, classes=2, allow_unanchored=True, start="zero"), dtype=float)
    solution, unreached = labelspec.solve(W, labels), truth.sum(axis=1) == 0
    assert solution.unreached.tolist() == np.isnan(solution.scores).all(axis=1).tolist() == unreached.tolist()
    assert abs(solution.scores - truth)[~unreached].max() <= 1e-6
    for scores in (truth, solution.scores):
        result = labelspec.verify(W, labels, scores)
        assert (result.verdict, result.unreached.tolist()) == ("pass", unreached.tolist())


@pytest.mark.parametrize("exact", [(), ("--exact",)])
def test_an_island_is_left_out_by_the_commands(exact, file, tmp_path):
    inputs, scores = ("--graph", file("g.csv", ISLAND), "--labels", file("y.csv", LABELS)), tmp_path / "s.csv"
    for _ in range(2):
        assert command("solve", *inputs, *exact, "--out", scores, "--details", tmp_path / "labels.csv") == 0
    assert (float(Fraction(rows_of(scores)["b"]["cat"])), rows_of(scores)["x"]["cat"]) == (pytest.approx(1 / 3), "")
    assert [row["label"] for row in rows_of(tmp_path / "labels.csv").values()] == ["cat", "dog", "", "dog", ""]
    assert (
        command("verify", *inputs, "--scores", scores, "--details", tmp_path / "d.csv", "--json", tmp_path / "r.json")
        == 0
    )
    assert json.loads((tmp_path / "r.json").read_text())["summary"].startswith(
        "2 of 5 vertices reach no label, and were left out."
    )
    details = rows_of(tmp_path / "d.csv")
    assert [name for name, row in details.items() if row["reaches_label"] == "false"] == ["x", "y"]
    assert (details["b"]["true_class"], details["b"]["label_is"], details["x"]["error"]) == ("dog", "right", "")
    assert command("verify", *inputs, "--predictions", tmp_path / "labels.csv") == 0
    with refused("not a file of details"):
        command("verify", *inputs, "--scores", scores, "--details", file("other.csv", LABELS))


def test_nothing_to_judge():
    with refused("nothing to judge.*reached from 1. The least weight is 1e-320, so a kernel may have underflowed"):
        labelspec.verify([[0, 0, 1e-320], [0, 1, 0], [1e-320, 0, 0]], [0, -1, 1], np.eye(3)[:, :2])


def spread_in_balls(W, alpha, form):
    """The first and last vertices are labeled. SymPy's roots are too slow for such weights."""
    n = len(W)
    with ctx.workprec(6000):
        weights = np.frompyfunc(arb, 1, 1)(W * (1 - np.eye(n)) if form == "sklearn" else W)
        scale = [1 / d.sqrt() if d > 0 else int(form == "sklearn") for d in weights.sum(axis=int(form != "sklearn"))]
        M = np.eye(n, dtype=int) - alpha * np.outer(scale, scale) * weights
        F = np.array(arb_mat(M.tolist()).solve(arb_mat(((1 - alpha) * np.eye(n)[:, [0, -1]]).tolist())).tolist())
        if form != "plain":
            F = np.array([row / sum(row) if sum(row) > 0 else row for row in F])
        return np.array([[Fraction(str(x.mid().fmpq())) for x in row] for row in (F + 1) - 1])


@pytest.mark.parametrize("form", CLAIMS)
def test_each_form_of_spreading_is_the_references(form):
    W, labels = [[2, 1, 1, 0], [1, 0, 0, 0], [0, 3, 1, 0], [0, 4, 0, 0]], [0, -1, -1, 1]
    truth = np.array(reference.spread(W, labels, classes=2, alpha=0.5, **CLAIMS[form]), dtype=float)
    assert labelspec.solve(W, labels, alpha=0.5, spreading=form).scores == pytest.approx(truth, abs=1e-6)


@given(loose_graphs(span=200), st.sampled_from(list(CLAIMS)), st.sampled_from([2.0**-30, 0.25, 0.5, 1 - 2.0**-7]))
def test_spreading_is_within_its_bound(case, form, alpha):
    W, labels = case
    assume(form != "plain" or (W == W.T).all() or W[W > 0].min() > 1e-6)
    truth = spread_in_balls(W, alpha, form)
    solution = labelspec.solve(W, labels, alpha=alpha, spreading=form, tolerance=1e-8)
    assert abs(truth - np.vectorize(Fraction)(solution.scores)).max() <= solution.bound <= 1e-8
    scores = truth.astype(float)
    assert labelspec.verify(W, labels, scores, alpha=alpha, spreading=form).verdict == "pass"
    scores[1, 0] += 2e-6
    assert labelspec.verify(W, labels, scores, alpha=alpha, spreading=form).verdict == "fail"


@pytest.mark.parametrize("alpha", [0.2, 0.99])
def test_spreading_finds_labels_far_from_every_seed(alpha):
    labels = [0, *[-1] * 699, 1]
    solution = labelspec.solve(sparse.diags_array([np.ones(700)] * 2, offsets=[1, -1]), labels, alpha=alpha)
    assert solution.labels[:350] + solution.labels[351:] == [0] * 350 + [1] * 350
    assert np.flatnonzero(solution.too_close).tolist() == [350]


def test_scores_of_another_definition_are_named():
    W, labels = path_graph(1, 3), [0, -1, 1]
    scores = np.array(reference.spread(W, labels, classes=2, alpha=Fraction(1, 5), rescale="end"), dtype=float)
    assert "label spreading, α = 0.2, rows scaled to sum 1" in labelspec.verify(W, labels, scores).cause
    assert labelspec.verify(W, labels, scores, alpha=0.2).verdict == "pass"
    assert "--spreading rescaled" in labelspec.verify(W, labels, scores, alpha=0.2, spreading="plain").cause
    assert "clamped" in labelspec.verify(W, labels, labelspec.solve(W, labels).scores, alpha=0.2).cause


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda W, y: labelspec.solve(W > 0, y).scores, "the weights are ignored"),
        (lambda W, y: labelspec.solve(W.T, y).scores, "the arcs are reversed"),
        (lambda W, y: labelspec.solve(W + W.T, y).scores, "the graph is made symmetric, by adding its transpose"),
        (lambda W, y: labelspec.solve(W, y).scores[:, [1, 2, 0]], "the columns are in the order 1, 2, 0"),
        (lambda W, y: labelspec.solve(W, y).scores.round(3), "the scores are rounded to 3 decimals"),
        (
            lambda W, y: labelspec.solve(W, y, alpha=0.85).scores,
            "the scores fit label spreading, α = 0.85 (--alpha 0.85 --spreading plain)",
        ),
        (
            lambda W, y: np.array(reference.propagate(W.toarray(), y, classes=3, steps=4), dtype=float),
            "it stopped early: these are the scores after 4 steps",
        ),
        (lambda W, y: labelspec.solve(W.power(2), y).scores, None),
    ],
)
def test_a_cause_is_named_only_if_it_gives_the_scores(make, cause):
    W, labels = knn(40, directed=True), some_labels(40, 6)
    result = labelspec.verify(W, labels, make(W, labels))
    assert (result.verdict, result.cause) == ("fail", cause)


def test_real_values(file, tmp_path):
    graph, values = file("g.csv", ISLAND), file("v.csv", "vertex,heat,depth\na,0.1,-300\nb,,\nc,0.4,600\n")
    assert labelspec.solve(graph, values=values, exact=True).scores[1].tolist() == [Fraction(3, 10), 300]
    inputs = "--graph", graph, "--values", values
    for _ in range(2):
        assert command("solve", *inputs, "--out", tmp_path / "s.csv") == 0
    assert command("verify", *inputs, "--scores", tmp_path / "s.csv") == 0
    wrong = file("w.csv", "vertex,depth,heat\na,-300,0.1\nb,301,0.3\nc,600,0.4\nx,,\ny,,\n")
    result = labelspec.verify(graph, values=values, scores=wrong)
    assert (result.verdict, result.worst[0].column, result.labels) == ("fail", "depth", None)
    with pytest.warns(UserWarning, match="pass --values"):
        labelspec.solve(graph, {"a": 0.1, "c": 0.4})


@pytest.mark.parametrize(
    "values", [[3, None, 6], np.array([3, np.nan, 6]), {0: 3, 2: 6}, pd.Series([6, 3], index=[2, 0]), {0: [3], 2: [6]}]
)
def test_forms_of_values(values):
    assert labelspec.solve(path_graph(1, 2), values=values).scores[:, 0] == pytest.approx([3, 5, 6])
    assert labelspec.verify(path_graph(1, 2), values=values, scores=[3, 5, 6]).verdict == "pass"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"values": [[1, np.nan], [np.nan, np.nan], [1, 2]]}, "missing or infinite entry for 0"),
        ({"values": [1, 2]}, "has 3 vertices"),
        ({"values": [np.nan] * 3}, "No vertex has a value"),
        ({"values": [1e12, np.nan, 0]}, "cannot be promised"),
        ({"labels": [0, -1, 1], "values": [1, np.nan, 2]}, "either labels or"),
        ({"labels": [0, -1, 1], "alpha": 1}, "between 0 and 1"),
        ({"labels": [0, -1, 1], "alpha": 0.5, "exact": True}, "roots"),
        ({"labels": [0, -1, 1], "spreading": "sklearn"}, "needs --alpha"),
    ],
)
def test_bad_requests(options, cause):
    with refused(cause):
        labelspec.solve(path_graph(1, 2), **options)


def test_hard_labels_from_networkx():
    G = nx.path_graph(100)
    G.nodes[0]["label"], G.nodes[99]["label"] = "left", "right"
    labels = {0: "left", 99: "right"}
    early = labelspec.verify(G, labels, predictions=node_classification.harmonic_function(G))
    assert (early.verdict, early.wrong) == ("fail", list(range(50, 70)))
    assert early.summary.startswith("20 of 98 labels are wrong.")
    assert early.cause == "it stopped early: these are the labels after 29 steps"
    assert labelspec.verify(G, labels, predictions=node_classification.harmonic_function(G, 200)).verdict == "pass"
    spread = node_classification.local_and_global_consistency(G, max_iter=3000)
    assert labelspec.verify(G, labels, predictions=spread, alpha=0.99).verdict == "pass"


@pytest.mark.parametrize(
    ("predictions", "wrong"),
    [
        ({"b": "cat"}, []),
        ({"b": "dog"}, []),
        ({"a": "cat"}, ["b"]),
        ({"a": "dog", "b": "dog"}, ["a"]),
    ],
)
def test_a_tie_allows_either_class_and_nothing_else(predictions, wrong):
    G = nx.path_graph("abc")
    result = labelspec.verify(G, BY_NAME, predictions=predictions)
    assert (result.verdict, result.wrong) == ("fail" if wrong else "pass", wrong)
    solution = labelspec.solve(G, BY_NAME)
    assert (solution.labels[::2], solution.too_close.tolist()) == (["cat", "dog"], [False, True, False])


def test_a_predicted_class_that_no_vertex_has_is_refused():
    with refused("have 0, and no labeled vertex has that class"):
        labelspec.verify(path_graph(1, 2), [1, -1, 2], predictions=[0, 1, 1])


def test_no_cause_rests_on_leaving_the_wrong_vertices_out():
    assert (
        labelspec.verify(path_graph(1, 1, 1), [0, -1, -1, 1], predictions=[0, 0, -1, 1]).cause
        == "the predictions lack 1 label"
    )
    W = np.pad(path_graph(1, 1), (0, 1))
    W[3, 1] = 1
    assert labelspec.verify(W, [0, -1, 1, -1], [[1, 0], [0.5, 0.5], [0, 1], [42, -7]]).cause is None


def test_scores_that_underflow_have_no_wrong_label():
    W, labels = sparse.diags_array([np.ones(699)] * 2, offsets=[1, -1]), [0, *[-1] * 698, 1]
    result = labelspec.verify(W, labels, labelspec.solve(W, labels, alpha=0.2).scores, alpha=0.2)
    assert (result.verdict, result.wrong) == ("pass", [])


def test_no_other_file_is_replaced(file, tmp_path):
    values, other = file("v.csv", "vertex,heat\n0,1\n1,\n2,3\n"), file("mine.csv", "vertex,pay\nx,10\ny,3\nz,40\n")
    np.save(tmp_path / "counts.npy", np.arange(3).reshape(3, 1))
    for out, cause in ((values, "named twice"), (other, "left as it is"), (tmp_path / "counts.npy", "left as it is")):
        before = out.read_bytes()
        with refused(cause):
            labelspec.solve(path_graph(1, 1), values=values, out=out)
        assert out.read_bytes() == before
