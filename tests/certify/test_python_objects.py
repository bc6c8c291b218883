"""Objects from networkx, pandas and NumPy keep their names and their weights."""

import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import labelspec
from tests.certify.support import BY_NAME, QUARTER, cat_score, refused
from tests.support import path_graph

W = np.array(path_graph(1.0, 3.0))
SCORES = np.array([[1, 0], [0.25, 0.75], [0, 1]])
FRAME = pd.DataFrame(W, index=list("abc"), columns=list("abc"))
SCORE_FRAME = pd.DataFrame(SCORES, index=list("abc"), columns=["cat", "dog"])


def path_with(first, second):
    return nx.Graph([("a", "b", first), ("b", "c", second)])


@pytest.mark.parametrize("name", [int, np.int64, float, str])
def test_numbered_nodes_are_matched_by_number(name):
    graph = nx.Graph([(name(0), name(2)), (name(2), name(1))])
    assert labelspec.verify(graph, [0, 1, -1], [[1, 0], [0, 1], [0.5, 0.5]]).verdict == "pass"
    assert labelspec.verify(graph, [0, 1, -1], [[1, 0], [0, 1], [0, 1]]).verdict == "fail"


def test_arrays_are_refused_where_two_orders_compete(file):
    graph, labels = nx.Graph([(1, 3), (3, 2)]), {1: 0, 2: 1}
    result = labelspec.solve(graph, labels)
    with refused("one order by number and another by insertion"):
        labelspec.verify(graph, labels, result.scores)
    assert labelspec.verify(graph, labels, {3: [0.5, 0.5], 2: [0, 1], 1: [1, 0]}).verdict == "pass"
    with refused("one order by number and another in its data frame"):
        labelspec.solve(pd.DataFrame(W).iloc[::-1, ::-1], [0, -1, 1])
    with refused("names and no order"):
        labelspec.verify(file("g.csv", "source,target\nb,a\nb,c\n"), BY_NAME, SCORES)
    with refused("as text and another as numbers"):
        labelspec.verify(W, file("y.csv", "vertex,label\n0,2\n2,10\n"), SCORES)


def test_the_text_of_a_name_finds_it(file):
    assert cat_score(nx.path_graph([10, 20, 30]), file("y.csv", "vertex,label\n10,x\n30,y\n"), 20) == 2 * QUARTER
    with refused("gives the vertex 0 two labels"):
        labelspec.solve(W, {0: "cat", "0": "dog"})


@pytest.mark.parametrize("weight", [int, np.float32, str])
def test_networkx_weights_under_another_name(weight):
    graph = path_with({"cost": weight(1)}, {"cost": weight(3)})
    with refused("numbers under 'cost'"):
        labelspec.solve(graph, BY_NAME)
    assert cat_score(graph, weight="cost") == QUARTER
    assert cat_score(graph, weight=None) == 2 * QUARTER


def test_networkx_edges_with_no_weight():
    assert cat_score(path_with({"Weight": 1}, {"Weight": 3})) == QUARTER
    assert cat_score(path_with({"colour": "red", "seen": True}, {"weight": 3})) == QUARTER
    misnamed = path_with({"wieght": 5}, {"weight": 3})
    with refused("not on the edge from 'a' to 'b'"):
        labelspec.solve(misnamed, BY_NAME)
    assert cat_score(misnamed, weight="weight") == QUARTER


@pytest.mark.parametrize(
    "frame", [FRAME, FRAME.iloc[[2, 0, 1]], FRAME[["b", "c", "a"]], FRAME.reset_index(drop=True), FRAME.astype("Int64")]
)
def test_a_data_frame_of_weights_is_matched_by_name(frame):
    assert cat_score(frame) == QUARTER


@pytest.mark.parametrize(
    "labels",
    [pd.Series({"c": "dog", "a": "cat"}), pd.Series({"b": -1, "c": 1, "a": 0}), pd.Series([0, -1, 1])],
)
def test_a_series_of_labels_is_matched_by_name(labels):
    assert cat_score(FRAME, labels) == QUARTER


def test_a_shuffled_series_names_the_vertices_of_a_matrix():
    assert cat_score(W, pd.Series([0, -1, 1]).iloc[[1, 2, 0]], 1) == QUARTER


@pytest.mark.parametrize(
    "scores",
    [
        SCORE_FRAME.iloc[[1, 2, 0], ::-1],
        SCORE_FRAME.iloc[::-1].rename_axis("vertex").reset_index(),
        pd.DataFrame(SCORES),
    ],
)
def test_a_data_frame_of_scores_is_matched_by_name(scores):
    assert labelspec.verify(FRAME, BY_NAME, scores).verdict == "pass"


def test_scores_that_are_right_only_by_position_fail():
    assert labelspec.verify(W, [0, -1, 1], pd.DataFrame(SCORES, columns=[1, 0])).verdict == "fail"
    assert labelspec.verify(W, [0, -1, 1], pd.DataFrame(SCORES, index=[2, 1, 0])).verdict == "fail"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((FRAME.rename(columns={"a": "z"}), BY_NAME, SCORES), "name each vertex once"),
        ((FRAME.set_axis(["source", "target", "weight"], axis=1), BY_NAME, SCORES), "The data frame of edges, row 1"),
        ((W, pd.Series([0, -1, 1], index=[5, 6, 7]), SCORES), "does not have: 5, 6, 7"),
        ((FRAME, BY_NAME, SCORE_FRAME.rename(columns={"dog": "cow"})), "one column for each class"),
        ((FRAME, BY_NAME, SCORE_FRAME.iloc[[0, 0, 1]]), "more than one row for 'a'"),
        ((FRAME, BY_NAME, pa.table({"cow": SCORES[:, 0], "cat": SCORES[:, 1]})), "one column for the class 'dog'"),
        ((np.ma.masked_equal(W, 3), [0, -1, 1], SCORES), "masked entries"),
        ((W, [0, -1, 1], np.ma.masked_equal(SCORES, 0.25)), "masked entries"),
        (([[0, 1, 0], [1, 0, None], [0, 3, 0]], [0, -1, 1], SCORES), "not finite"),
    ],
)
def test_what_does_not_match_gets_a_message(arguments, cause):
    with refused(cause):
        labelspec.verify(*arguments)


def test_arrays_need_no_optional_library():
    program = "import labelspec, sys; labelspec.solve([[0, 1], [1, 0]], [0, -1]); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pandas", "networkx", "pyarrow"}.intersection(modules)
