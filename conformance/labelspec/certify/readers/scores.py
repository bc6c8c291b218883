"""The scores to verify, from whatever the caller has, in the order of the graph's vertices and classes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from labelspec._support.errors import LabelspecError
from labelspec.certify.arrays import Array
from labelspec.certify.graph import Graph, LabeledGraph, Labels
from labelspec.certify.readers.matrices import as_doubles, plain_array
from labelspec.certify.readers.names import (
    require_class_order,
    require_each_vertex_once,
    require_vertex_order,
    vertex_positions,
)
from labelspec.certify.readers.numpy_files import read_npy
from labelspec.certify.readers.pandas_objects import is_data_frame, is_series, scores_from_frame
from labelspec.certify.readers.paths import ARRAY_OR_TABLE, as_path, extension, reading
from labelspec.certify.readers.tables import is_frame

_LEAST_TOLERANCE_FOR_ROUNDED_SCORES = 1e-15


def _from_file(path: Path, graph: Graph, labels: Labels) -> Array:
    if extension(path, "scores", ARRAY_OR_TABLE) == ".npy":
        require_vertex_order(graph, str(path))
        require_class_order(labels, str(path))
        return read_npy(path)
    from labelspec.certify.readers.score_table import read_score_table

    with reading(path):
        return read_score_table(path, graph, labels)


def _from_mapping(given: Mapping[Any, Any], graph: Graph) -> Array:
    source = "The mapping of scores"
    rows = vertex_positions(list(given), graph, source)
    require_each_vertex_once(rows, graph, source)
    return plain_array(list(given.values()), "The scores")[np.argsort(rows)]


def _in_order(given: Any, graph: Graph, labels: Labels) -> Array:
    path = as_path(given)
    if path:
        return _from_file(path, graph, labels)
    if is_data_frame(given):
        return scores_from_frame(given, graph, labels)
    if is_series(given) and labels.values is not None:
        return scores_from_frame(given.to_frame(labels.classes[0]), graph, labels)
    if is_frame(given):
        from labelspec.certify.readers.score_table import read_score_table

        return read_score_table(given, graph, labels)
    require_class_order(labels, "the scores")
    if isinstance(given, Mapping):
        return _from_mapping(given, graph)
    require_vertex_order(graph, "the scores")
    return plain_array(given, "The scores")


def read_scores(given: Any, labeled_graph: LabeledGraph, tolerance: float) -> Array:
    graph, labels = labeled_graph.graph, labeled_graph.labels
    values = _in_order(given, graph, labels)
    if values.ndim == 1 and labels.values is not None:
        values = values[:, None]
    scores = as_doubles(values, "The scores")
    if tolerance < _LEAST_TOLERANCE_FOR_ROUNDED_SCORES and np.isfinite(scores).all() and (scores != values).any():
        raise LabelspecError(
            f"The scores are finer than binary64, and rounding them to it could cost more than {tolerance:g}.",
            f"Give a tolerance of at least {_LEAST_TOLERANCE_FOR_ROUNDED_SCORES:g}.",
        )
    wanted = len(graph.names), len(labels.classes)
    if scores.shape != wanted:
        raise LabelspecError(
            f"The scores have the shape {scores.shape}, and need {wanted}.",
            "They need a row for each vertex, and a column for each class in use, in sorted order.",
        )
    return scores
