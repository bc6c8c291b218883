"""A graph with its labels, from whatever the caller has."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from labelspec._support.errors import LabelspecError
from labelspec.certify.graph import Graph, LabeledGraph
from labelspec.certify.limits import MOST_ENTRIES
from labelspec.certify.proof.weights import checked_weights, is_symmetric
from labelspec.certify.readers.labels import read_labels
from labelspec.certify.readers.matrices import from_matrix
from labelspec.certify.readers.networkx_graphs import from_networkx, is_networkx_graph
from labelspec.certify.readers.numpy_files import array_or_table, read_npy, read_npz
from labelspec.certify.readers.options import ReadOptions, Unstated
from labelspec.certify.readers.pandas_objects import graph_from_frame, is_data_frame, is_default_axis, is_series
from labelspec.certify.readers.paths import ARRAY_OR_TABLE, TABLES, as_path, extension, reading
from labelspec.certify.readers.tables import is_frame
from labelspec.certify.readers.values import read_values

_GRAPH_FILES = (".npz", *ARRAY_OR_TABLE, ".mtx", ".graphml")


def _require_no_weight_choice(options: ReadOptions) -> None:
    if options.weight is not Unstated.WEIGHT:
        raise LabelspecError(
            "The entries of a matrix are its weights, so there is no weight to choose.",
            "Leave out --weight and --unweighted, or weight= in Python.",
        )


def _require_undirected(graph: Graph) -> None:
    W = checked_weights(graph)
    if not is_symmetric(W, sparse.csr_array(W.T)):
        raise LabelspecError(
            "The graph was said to be undirected, but its own weights differ between the two directions.",
            "Leave out --undirected, or directed=False in Python, to take it as given. Or make it symmetric first.",
        )


def _from_file(path: Path, options: ReadOptions, vertex_count: int | None) -> Graph:
    kind = extension(path, "graph", _GRAPH_FILES)
    if kind in TABLES:
        from labelspec.certify.readers.edge_list import read_edge_list

        return read_edge_list(path, options, vertex_count)
    if kind == ".graphml":
        from labelspec.certify.readers.graphml import read_graphml

        return read_graphml(path, options)
    _require_no_weight_choice(options)
    if kind == ".mtx":
        from labelspec.certify.readers.matrix_market import read_matrix_market

        return read_matrix_market(path, exact=options.exact)
    if kind == ".npz":
        return read_npz(path, exact=options.exact)
    return from_matrix(read_npy(path), exact=options.exact)


def _is_an_edge_table(given: Any) -> bool:
    """A square pandas frame may have vertices named source and target."""
    if not is_data_frame(given):
        return is_frame(given)
    return {"source", "target"} <= {str(name).casefold() for name in given.columns if name not in given.index}


def read_graph(given: Any, options: ReadOptions, vertex_count: int | None = None) -> Graph:
    path = as_path(given)
    if path:
        with reading(path):
            return _from_file(path, options, vertex_count)
    if is_networkx_graph(given):
        return from_networkx(given, options)
    if _is_an_edge_table(given):
        from labelspec.certify.readers.edge_list import read_edge_list

        return read_edge_list(given, options, vertex_count)
    _require_no_weight_choice(options)
    if is_data_frame(given):
        return graph_from_frame(given, exact=options.exact)
    return from_matrix(given, exact=options.exact)


def _vertex_count(labels: Any) -> int | None:
    """Labels that come by position tell how many vertices there are."""
    if isinstance(labels, np.ndarray):
        return len(labels) if labels.ndim else None
    if isinstance(labels, list | tuple) or (is_series(labels) and is_default_axis(labels.index)):
        return len(labels)
    return None


def read_labeled_graph(
    given_graph: Any, given_labels: Any, options: ReadOptions, *, real: bool = False
) -> LabeledGraph:
    """`real` says that the labels are real boundary values."""
    given_labels = array_or_table(given_labels, "values" if real else "labels")
    graph = read_graph(given_graph, options, _vertex_count(given_labels))
    if options.directed is not None and not options.directed:
        _require_undirected(graph)
    if real:
        labels = read_values(given_labels, graph, exact=options.exact)
    else:
        labels = read_labels(given_labels, graph, options.unlabeled)
    n, columns = len(graph.names), len(labels.classes)
    if not len(labels.positions):
        raise LabelspecError("No vertex has a value." if real else "No vertex is labeled.")
    if n * columns > MOST_ENTRIES:
        raise LabelspecError(f"{n:,} × {columns:,} scores are past the limit of {MOST_ENTRIES:,}.")
    return LabeledGraph(graph, labels)
