"""Data frames, Parquet, packed files, and the lists in which public graphs come."""

import gzip
from fractions import Fraction

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import io, sparse

import labelspec
from tests.certify.support import BY_NAME, BY_NUMBER, QUARTER, cat_score, refused
from tests.support import path_graph

EDGES = {"source": ["a", "b"], "target": ["b", "c"], "weight": [1.0, 3.0]}
LIBRARIES = pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])


@LIBRARIES
def test_tables_of_edges_labels_and_scores(frame):
    labels = frame({"vertex": ["a", "b", "c"], "label": ["cat", None, "dog"]})
    assert cat_score(frame(EDGES), labels) == QUARTER
    scores = frame({"dog": [1.0, 0.75, 0.0], "vertex": ["c", "b", "a"], "cat": [0.0, 0.25, 1.0]})
    assert labelspec.verify(frame(EDGES), labels, scores).verdict == "pass"
    by_position = frame({"dog": [0.0, 0.75, 1.0], "cat": [1.0, 0.25, 0.0]})
    assert labelspec.verify(path_graph(1, 3), BY_NUMBER, by_position).verdict == "pass"


@LIBRARIES
def test_numbers_keep_their_type_and_value(frame):
    edges = frame({"source": [10, 20], "target": [20, 30], "weight": [0.1, 0.3]})
    solution = labelspec.solve(edges, frame({"vertex": [10, 20, 30], "label": [10, None, 2]}), exact=True)
    assert (solution.vertices, solution.classes) == ([10, 20, 30], [2, 10])
    assert solution.scores[1, 1] == Fraction(0.1) / (Fraction(0.1) + Fraction(0.3))


@LIBRARIES
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"weight": [1.0, None]}, "row 1: the weight is missing"),
        ({"target": ["b", None]}, "row 1: the target is empty"),
        ({"source": ["a", "a"], "target": ["b", "b"]}, "listed again, after row 0"),
    ],
)
def test_gaps_in_a_table_of_edges(frame, change, cause):
    with refused(cause):
        labelspec.solve(frame(EDGES | change), BY_NAME)


@pytest.mark.parametrize(
    "labels",
    [
        np.array(["cat", "", "dog"]),
        pl.Series(["cat", None, "dog"]),
        pa.array(["cat", None, "dog"]),
        pd.Series(["cat", None, "dog"], dtype="category"),
        pd.array([0, None, 1]),
        pl.Series([0, None, 1]),
    ],
)
def test_series_with_missing_values(labels):
    assert cat_score(path_graph(1, 3), labels, vertex=1) == QUARTER


def test_parquet(tmp_path, file):
    pd.DataFrame(EDGES, index=[7, 3]).astype({"source": "category"}).to_parquet(tmp_path / "g.parquet")
    pl.DataFrame({"vertex": ["a", "c"], "label": ["cat", "dog"]}).write_parquet(tmp_path / "y.parquet")
    assert cat_score(tmp_path / "g.parquet", tmp_path / "y.parquet") == QUARTER
    with refused("not a readable .parquet file"):
        labelspec.solve(file("bad.parquet", "source,target\n"), BY_NAME)


def test_packed_files(tmp_path, file, monkeypatch):
    G = nx.from_pandas_edgelist(pd.DataFrame(EDGES), edge_attr=True)
    pd.DataFrame(EDGES).to_csv(tmp_path / "g.csv.gz", index=False)
    nx.write_graphml(G, tmp_path / "g.graphml.gz")
    nx.write_edgelist(G, tmp_path / "g.edgelist.gz")
    nx.write_weighted_edgelist(G, tmp_path / "g.txt.gz")
    labels = file("y.txt.gz", gzip.compress(b"a cat\nc dog\n"))
    assert [cat_score(path, labels) for path in tmp_path.glob("g.*")] == [QUARTER] * 4
    with gzip.open(tmp_path / "m.mtx.gz", "wb") as packed:
        io.mmwrite(packed, sparse.coo_array(path_graph(1, 3)))
    assert cat_score(tmp_path / "m.mtx.gz", BY_NUMBER, vertex=1) == QUARTER
    with refused("not a readable"):
        labelspec.solve(file("cut.csv.gz", (tmp_path / "g.csv.gz").read_bytes()[:-9]), BY_NAME)
    monkeypatch.setattr("labelspec.certify.readers.paths.MOST_UNPACKED_BYTES", 10)
    with refused("unpacks to more than"):
        labelspec.solve(tmp_path / "g.csv.gz", BY_NAME)


@pytest.mark.parametrize(
    "text",
    [
        "a b 1\nb c 3",
        "\ufeff# Undirected graph\r\n# FromNodeId\tToNodeId\tWeight\r\na\tb\t1\r\n\r\n  b   c  3  # heavy\r\n",
        "% sym positive\na b 0.5\nb a 0.5\nb c 1.5\nc b 1.5\n",
        "weight source target\n1 a b\n3 b c\n",
    ],
)
def test_plain_lists(text, file):
    assert cat_score(file("g.txt", text)) == QUARTER


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# Directed graph (each unordered pair of nodes is saved once)\na b\nb c\n", "calls the graph directed"),
        ("# Source Target Time\na b 1082040961\nb c 1082155839\n", "numbers under 'Time'"),
        ("a b 1 1082040961\nb c 3 1082155839\n", "numbers under '3', '4'"),
        ("# note\na b 1\nb c\n", "line 3: it has 2 cells"),
        ("a, b\nb, c\n", "name the file .csv"),
        ("from to\n0 1\n1 2\n", "may be a header"),
        ("# nothing\n", "no rows"),
    ],
)
def test_plain_lists_that_need_an_answer(text, cause, file):
    with refused(cause):
        labelspec.solve(file("g.txt", text), BY_NAME)
